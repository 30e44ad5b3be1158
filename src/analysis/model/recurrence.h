#pragma once

#include <optional>

#include "analysis/model/kernel_model.h"

namespace warpsafe {

/// Whether `value` is the same in every iteration.
bool isInvariant(const llvm::Value* value, const llvm::Loop& loop);

/// The instructions that add amounts from outside a loop to one of its phis each time round, as the operands by which
/// the running value enters them, first to last.
using UpdateChain = llvm::SmallVector<const llvm::Use*, 2>;

std::optional<UpdateChain> additiveUpdate(const llvm::PHINode& phi, const llvm::Loop& loop);

/// Whether the loop ends only by a test at its top that a counter has passed a bound, so that it reaches every
/// iteration whose test it would pass.
bool runsToBound(const llvm::Loop& loop, const Flow& flow);

/// How much the chain adds.
Term stepOf(const UpdateChain& chain, Semantics& semantics, llvm::function_ref<Term(const llvm::Value*)> valueOf);

/// A new symbol for the number of times that a loop has gone round. No counter with a modest constant step is taken to
/// move by more than 2^30, so that it cannot wrap.
Term iterationSymbol(const llvm::Loop& loop, KernelModel& model, unsigned period = 1);

}  // namespace warpsafe
