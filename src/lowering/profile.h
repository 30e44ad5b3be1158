#pragma once

#include "lowering/waits.h"

namespace warpsafe::lowering {

/// The places at which lanes gather to be counted: the start of the kernel, the body of each of the user's loops, and
/// each arm of a per-thread branch. It also makes each such loop tell the runtime its trips as a thread leaves it.
std::vector<Stop> addProfileStops(llvm::Function& kernel, const Flow& flow, const Steering& steering, Tables& tables);

}  // namespace warpsafe::lowering
