#pragma once

#include "analysis/proof/sync_proof.h"
#include "analysis/simulation/simulate.h"

namespace warpsafe {

/// Proves what is in a simulator's focus by running the block on symbolic inputs, once for each shape that it can have.
class BlockProof {
 public:
  /// The inputs on which something goes wrong under one shape.
  struct Risk {
    Shape shape{};
    std::vector<Term> conditions;
    std::vector<Term> facts;
    std::vector<Term> unguarded;  ///< Of an overrun.
  };
  /// Those on which one instruction leaves its buffer.
  struct Overruns {
    Subject subject = nullptr;
    Term isMade;  ///< Under the shape of the first risk.
    std::vector<Risk> risks;
  };

  BlockProof(KernelModel& model, Solver& solver, Simulator& simulator, llvm::ArrayRef<Shape> shapes);

  /// Whether the simulation alone found nothing against the subject.
  bool isClear(Subject subject) const {
    return failure_.empty() && !doubts_.contains(subject) && !risks_.contains(subject);
  }
  /// Asks the solver whether any of the subject's risks can come about.
  Answer weigh(Subject subject);
  /// Why the solver cannot be asked, or nothing.
  std::string obstacle(Subject subject) const { return doubts_.contains(subject) ? doubts_.lookup(subject) : failure_; }
  /// The first shape on which something was not clear.
  std::optional<Shape> troubledShape() const { return troubledShape_; }
  const std::vector<Hazard>& notes() const { return notes_; }

  const llvm::MapVector<const llvm::Instruction*, Overruns>& overruns() const { return overruns_; }
  /// Whether the access is made, and stays inside, under one of the block's shapes.
  bool fitsSomeShape(const llvm::Instruction& access) const { return fitting_.contains(&access); }
  /// Makes its overruns a risk of its buffer.
  void demandInside(const llvm::Instruction& access);
  /// Whether an index into the buffer comes from data, and was taken to stay inside.
  bool trustsData(Subject subject) const { return trustsData_.contains(subject); }

 private:
  void absorb(const Shape& shape, const Outcome& outcome);

  KernelModel& model_;
  Solver& solver_;
  std::string failure_;
  llvm::DenseMap<Subject, std::string> doubts_;
  llvm::DenseMap<Subject, std::vector<Risk>> risks_;
  llvm::MapVector<const llvm::Instruction*, Overruns> overruns_;
  llvm::DenseSet<const llvm::Instruction*> fitting_;
  llvm::DenseSet<Subject> trustsData_;
  std::optional<Shape> troubledShape_;
  std::vector<Hazard> notes_;
};

}  // namespace warpsafe
