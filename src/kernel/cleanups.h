#pragma once

#include <llvm/IR/Function.h>

namespace warpsafe {

/// Clang runs a scope's destructors in one block for `return`, `break` and `continue` alike, and then switches on
/// where each came from. This gives each its own copy, so that they stay apart. It must run before SROA.
void separateCleanups(llvm::Function& function);

/// Turns each `switch` into a chain of two-way branches. It must run before SROA.
void lowerSwitches(llvm::Function& function);

}  // namespace warpsafe
