#pragma once

#include "lowering/steering.h"
#include "lowering/taint.h"

namespace warpsafe::lowering {

/// Whether the function has fences, ordered atomics or barrier objects.
bool ordersThroughMemory(llvm::Function& function);

/// Puts a call to the runtime ahead of each of `instructions` that touches memory outside the thread, and makes it use
/// the address that the call grants. With `ordering`, the runtime hears of every atomic and fence too.
/// An atomic on shared memory gets the scope of a single thread, since no other core sees it.
void instrumentAccesses(llvm::ArrayRef<llvm::Instruction*> instructions, const Steering& steering, bool ordering,
                        Taint& taint, Tables& tables);

}  // namespace warpsafe::lowering
