#pragma once

#include "runtime/grid.h"

namespace warpsafe::rt {

class Block;

enum class Ending { Finished, AssertionFailed, Trapped, BadAddress, Misaligned, Deadlocked };

/// Runs all of a grid's blocks, on all cores, and returns when they are done. Launches run one at a time.
///
/// A core keeps to one block unless that polls, and so may be waiting for a block that has not started: then it takes
/// on another, up to `resident` over all cores.
Ending runGrid(Grid grid, const std::byte* arguments, uint64_t resident, bool cooperative);

// For calls that come from a kernel.
Block& currentBlock();
/// Lets the launch run on, so that its other faults are found, but makes it fail in the end.
void failLaunch(Ending ending);
/// Ends the launch.
[[noreturn]] void abortLaunch(Ending ending);

}  // namespace warpsafe::rt
