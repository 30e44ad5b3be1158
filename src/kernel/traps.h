#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

namespace warpsafe {

/// Why the sites of such a kernel are undecided.
inline constexpr llvm::StringLiteral kAlwaysTraps =
    "every path through its kernel ends in a trap or a failed assertion";

/// Finds the functions in which every path ends in a trap or a failed assertion, before or after inlining.
class TrapFinder {
 public:
  bool alwaysTraps(const llvm::Function& function);

 private:
  bool traps(const llvm::BasicBlock& block);

  llvm::DenseMap<const llvm::Function*, bool> answers_;
};

}  // namespace warpsafe
