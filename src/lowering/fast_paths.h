#pragma once

#include "lowering/frame.h"
#include "lowering/tables.h"

namespace warpsafe::lowering {

/// Puts inline code for the common case in front of each call that checks an access or a use. The calls do the whole
/// job by themselves, so this changes only the speed. `kernel` is null for any other function.
/// `inRankOrder` says that between two barriers each thread runs just once, and after all threads of lower rank.
void addFastPaths(llvm::Function& function, Frame& frame, const rt::Kernel* kernel, bool inRankOrder,
                  const Tables& tables);

}  // namespace warpsafe::lowering
