#pragma once

#include "analysis/proof/sync_proof.h"
#include "analysis/simulation/simulate.h"

namespace warpsafe {

/// Proves what is in a simulator's focus by running the block on symbolic inputs, once for each shape that it can have.
class BlockProof {
 public:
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

 private:
  struct Risk {
    std::vector<Term> conditions;
    std::vector<Term> facts;
  };

  void absorb(const Shape& shape, const Outcome& outcome);

  KernelModel& model_;
  Solver& solver_;
  std::string failure_;
  llvm::DenseMap<Subject, std::string> doubts_;
  llvm::DenseMap<Subject, std::vector<Risk>> risks_;
  std::optional<Shape> troubledShape_;
  std::vector<Hazard> notes_;
};

}  // namespace warpsafe
