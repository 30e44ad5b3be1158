#pragma once

#include "kernel/flow.h"
#include "kernel/steering.h"

namespace warpsafe {

using Polls = llvm::DenseSet<const llvm::Instruction*>;

/// The volatile loads and the atomics that a loop repeats, at one address, until another thread changes what they find.
/// They matter only to tell a volatile flag from volatile data, so a function with nothing volatile has none.
Polls findPolls(llvm::Function& function, const Flow& flow, const Steering& steering);

}  // namespace warpsafe
