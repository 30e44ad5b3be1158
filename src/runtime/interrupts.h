#pragma once

#include <array>
#include <csignal>

namespace warpsafe::rt {

/// The signals with which a user, a terminal or a time limit asks a program to stop.
inline constexpr std::array kInterrupts{SIGINT, SIGTERM, SIGHUP};

/// Each of `kInterrupts` that would end the program first has `report` called, on a thread of its own, and then still
/// ends it. More such signals do not cut the report short: `timeout` sends two. Call it once.
void catchInterrupts(void (*report)());

}  // namespace warpsafe::rt
