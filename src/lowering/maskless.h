#pragma once

#include "lowering/tables.h"

/// The shuffles and votes from before sm_70, such as `__shfl_down` and `__ballot`. Each is a fault, and then runs as
/// it did on those GPUs: among the lanes that are there.
namespace warpsafe::lowering {

/// Before inlining: gives each the mask of `__activemask()`, and leaves a marker.
void giveMasks(llvm::Function& function);
/// After inlining, when each marker has its place in the user's source: makes it report the fault.
void reportMaskless(llvm::Function& function, Tables& tables);

}  // namespace warpsafe::lowering
