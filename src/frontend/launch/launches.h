#pragma once

#include <vector>

#include "frontend/launch/surroundings.h"
#include "kernel/device_code.h"

namespace warpsafe {

struct Compiled;

/// Adds to the module a setup for each way in which the file launches a kernel that it defines.
///
/// A kernel that no host code names has no launch. One that it names only in code that cannot be reached has
/// one launch, which assumes `false`. One that may also be launched out of sight has a further launch, all of it lost.
std::vector<Launch> gatherLaunches(const Compiled& code, const Surroundings& surroundings);

/// Prints each setup under the place of its launch, for tests and debugging.
void printLaunches(llvm::ArrayRef<Launch> launches, llvm::raw_ostream& out);

}  // namespace warpsafe
