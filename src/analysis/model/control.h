#pragma once

#include "analysis/model/dependence.h"
#include "kernel/flow.h"

namespace warpsafe {

/// The conditions of the branches that choose among the values of a phi which is not a loop's.
llvm::SmallVector<const llvm::Value*> choosersOf(const llvm::PHINode& phi, const Flow& flow);

/// All that has a say in whether, and how often, a thread gets to `block`, and in the values of `operands` there.
ValueSet decidersOf(const llvm::BasicBlock* block, llvm::ArrayRef<const llvm::Value*> operands, const Flow& flow);

}  // namespace warpsafe
