#pragma once

#include "analysis/search/bounds.h"
#include "analysis/search/trials.h"
#include "analysis/simulation/simulate.h"

namespace warpsafe {

/// A fault that a trial showed, with the inputs that it took.
struct Refutation {
  Hazard hazard;
  Scenario scenario;
  bool strays = false;  ///< In this trial an index left its row or its buffer.
};

/// What a fault needs besides the program and its data.
struct Precondition {
  std::string text;     ///< As in "when `n` is not a multiple of 256"; empty if it needs nothing.
  bool isLost = false;  ///< It is something that the host code settles in a way that was not followed.
};

/// Looks for faults by running the block on chosen inputs. What it finds has therefore happened.
class Refuter {
 public:
  Refuter(KernelModel& model, Solver& solver, Simulator& simulator, const Uniformity& blockUniformity, Bounds& bounds,
          llvm::ArrayRef<Shape> shapes)
      : model_(model),
        trials_(model, solver),
        simulator_(simulator),
        uniformity_(blockUniformity),
        bounds_(bounds),
        shapes_(shapes) {}

  void follow(const Lead& lead);
  /// Tries round and ragged sizes, the first block and the last, and several kinds of data, until `isDone`.
  void explore(std::optional<Shape> shape, llvm::function_ref<bool()> isDone);

  const std::vector<Refutation>& refutations() const { return refutations_; }
  bool hasRefuted(Subject subject) const;
  /// Whether it is refuted, and further trials are not likely to show a second fault in it.
  bool isExhausted(Subject subject) const;
  /// Why a fault that a trial showed does not count, or why the trials could not tell.
  std::string doubt(Subject subject) const { return doubts_.lookup(subject); }
  /// Tries the fault again on the sizes and shapes that its author is likely to have meant.
  Precondition preconditionOf(const Refutation& refutation);

 private:
  void attempt(const std::optional<Scenario>& scenario);
  bool isNew(const Hazard& hazard) const;
  bool counts(const Hazard& hazard, const Outcome& outcome);
  bool hasLoadedIndex(const llvm::Instruction& access) const;
  enum class Retry {
    Recurs,
    Escapes,  ///< The scenario reaches the hazard's place, and has no such fault there.
    Unclear,
  };

  Retry retry(const Hazard& hazard, const std::optional<Scenario>& scenario);
  bool escapes(const Hazard& hazard, const std::optional<Scenario>& scenario) {
    return retry(hazard, scenario) == Retry::Escapes;
  }
  std::vector<Shape> likelyShapes() const;
  std::optional<Scenario> fitOneSize(const Refutation& refutation, llvm::ArrayRef<uint64_t> values);
  Precondition needsItsShape(const Refutation& refutation) const;
  Precondition nameCulprit(const Refutation& refutation, const Scenario& harmless);

  KernelModel& model_;
  Trials trials_;
  Simulator& simulator_;
  const Uniformity& uniformity_;
  Bounds& bounds_;
  llvm::ArrayRef<Shape> shapes_;
  llvm::DenseSet<const llvm::Instruction*> reached_;
  bool anyStrayed_ = false;
  uint64_t spent_ = 0;
  uint64_t retried_ = 0;  ///< The work of trying faults again.
  std::vector<Refutation> refutations_;
  llvm::DenseMap<Subject, std::string> doubts_;
};

}  // namespace warpsafe
