#pragma once

#include <llvm/ADT/DenseSet.h>

#include <map>

#include "kernel/flow.h"

namespace warpsafe {

/// Tells which instructions can run between the same two barriers, given that all threads reach each barrier together.
class Intervals {
 public:
  enum class Between { BlockBarriers, GridBarriers };

  explicit Intervals(const Flow& flow) : flow_(flow) {}

  bool share(const llvm::Instruction& a, const llvm::Instruction& b, Between kind);

 private:
  using BarrierSet = llvm::SmallDenseSet<const llvm::Instruction*>;

  /// The barriers that can be the last before an instruction, with null for the kernel's start.
  const BarrierSet& barriersBefore(const llvm::Instruction& instruction, Between kind);

  const Flow& flow_;
  std::map<std::pair<const llvm::Instruction*, Between>, BarrierSet> barriers_;
};

}  // namespace warpsafe
