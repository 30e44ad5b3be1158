#pragma once

#include "frontend/launch/record.h"

namespace warpsafe::launch {

/// Cuts the facts of a launch down to those that the analysis has use for.
class FactPruner {
 public:
  explicit FactPruner(Terms& terms) : terms_(terms) {}

  /// Folds into the values what the facts settle outright. False if the facts contradict each other.
  bool apply(Record& record);
  /// Keeps the facts that constrain an input of the launch, directly or through other facts.
  void prune(Record& record);

 private:
  using Uses = llvm::DenseMap<Term, unsigned>;
  bool isVacuous(Term fact, const Uses& uses, bool negated = false);
  llvm::ArrayRef<Term> inputsOf(Term term);

  Terms& terms_;
  llvm::DenseMap<Term, std::vector<Term>> inputs_;
};

}  // namespace warpsafe::launch
