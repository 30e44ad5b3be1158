#pragma once

#include "analysis/logic/solver.h"
#include "kernel/device_code.h"

namespace warpsafe {

/// The finding `bad-launch`, if the host can get to the launch and no value of the open sizes lets it start.
std::optional<Finding> checkThatItStarts(const Launch& launch, Solver& solver);

}  // namespace warpsafe
