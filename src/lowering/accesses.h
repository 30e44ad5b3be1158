#pragma once

#include "kernel/polls.h"
#include "kernel/steering.h"
#include "lowering/taint.h"

namespace warpsafe::lowering {

/// Whether the function has fences, ordered atomics or barrier objects.
bool ordersThroughMemory(llvm::Function& function);

struct AccessFacts {
  const Steering& steering;
  const Polls& polls;
  bool ordering;  ///< The runtime is to hear of every atomic, flag and fence.
};

/// Puts a call to the runtime ahead of each of `instructions` that touches memory outside the thread, and makes it use
/// the address that the call grants. Returns the sites of the loads, stores and atomics.
/// An atomic on shared memory gets the scope of a single thread, since no other core sees it.
llvm::DenseMap<const llvm::Instruction*, uint32_t> instrumentAccesses(llvm::ArrayRef<llvm::Instruction*> instructions,
                                                                      const AccessFacts& facts, Taint& taint,
                                                                      Tables& tables);

}  // namespace warpsafe::lowering
