#pragma once

#include "analysis/simulation/block_state.h"

namespace warpsafe {

/// Keeps a trial from becoming a witness that the author would not accept: one whose sizes make the arithmetic
/// undefined is invalid, and one whose index leaves its row is marked as straying.
class Vetting {
 public:
  explicit Vetting(BlockState& state) : state_(state) {}

  bool concerns(const llvm::Instruction& instruction) const;
  /// Returns the result that the trial is to go on with.
  Term vet(const llvm::Instruction& instruction, llvm::ArrayRef<Term> operands, Term result);

 private:
  /// Whose doing it is that an operation is undefined.
  enum class Blame { Program, Sizes, Data };

  Blame blameFor(const llvm::Instruction& instruction);

  BlockState& state_;
  llvm::DenseMap<const llvm::Instruction*, Blame> blames_;
  llvm::DenseSet<const llvm::Instruction*> strayed_;
};

}  // namespace warpsafe
