#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include "report/finding.h"

namespace warpsafe {

struct RuleInfo {
  llvm::StringRef name;
  Level level;  ///< The highest that it gives.
  llvm::StringRef description;
  llvm::StringRef help;  ///< In Markdown that also reads as plain text.
};

/// In the order of `Rule`.
inline constexpr RuleInfo kRules[] = {
    {"divergent-barrier", Level::Error, "Threads of one block disagree on reaching a block barrier.",
     "Every thread that has not returned must reach the same call in the same iteration, or the block may hang or go "
     "on early. Close the branch before the barrier and reopen it after. In a loop, replace `break` with a flag, and "
     "leave together on `__syncthreads_or`."},
    {"warp-mask", Level::Error,
     "A warp call's mask does not match the lanes that make the call, or an absent lane's value is used.",
     "The caller must be in its mask, and every live lane in the mask must make the call with that mask. Move the call "
     "out of the branch, or take the mask from `__ballot_sync` ahead of it. `__activemask()` is no repair."},
    {"shared-race", Level::Error,
     "Threads of different warps touch one shared byte, one writes, and nothing orders them.",
     "Put `__syncthreads()` between the two accesses, where all threads reach it. A loop that reuses a buffer needs "
     "one after the reads as well as one after the writes."},
    {"warp-race", Level::Error, "Lanes of one warp touch one shared byte, one writes, and nothing orders them.",
     "From sm_70 on, the lanes of a warp do not run in step. Put `__syncwarp()` between the two accesses. Shuffles, "
     "votes and `volatile` order nothing."},
    {"uninit-shared", Level::Error, "A value is used from a shared slot that no thread wrote, or that is stale.",
     "Shared memory starts out undefined. Let idle threads store a neutral value rather than return, or read only "
     "the slots that were written."},
    {"bad-access", Level::Error, "An access lies outside every live shared or global allocation.",
     "Guard the index against the buffer's size, and check the launch's size of dynamic shared memory."},
    {"bad-launch", Level::Error, "A launch can never start, whatever the sizes that the source leaves open.",
     "Keep the block within 1024 threads and the kernel's `__launch_bounds__`, every size of the grid and the block "
     "above zero, and shared memory within what a GPU has."},
    {"early-exit", Level::Note, "A thread returns ahead of a barrier or warp call that other threads reach.",
     "This is allowed, since nobody waits for a thread that has returned. It is a fault only through work that the "
     "thread leaves undone."},
    {"same-value-write", Level::Note, "Several threads store the same value to one shared slot.",
     "The slot ends up with that value whichever store is last. One thread's store would do."},
    {"idle-barrier", Level::Note, "A barrier orders nothing, in shared or in global memory.",
     "It can be removed, unless it is there to keep the warps in step for speed."},
};

/// What `--strict` reports, and NOLINT and baselines can name, though it is no finding.
inline constexpr RuleInfo kUndecided = {
    "undecided", Level::Note, "A site could be neither proved nor refuted.",
    "The message gives the reason. An assertion on sizes or a known block shape often settles it, and `warpsafe run` "
    "checks the site on real input."};

inline llvm::StringRef nameOf(Rule rule) { return kRules[static_cast<size_t>(rule)].name; }

inline llvm::StringRef nameOf(Level level) {
  if (level == Level::Note) return "note";
  return level == Level::Warning ? "warning" : "error";
}

/// In the order of `Rule`.
inline std::vector<llvm::StringRef> ruleNames() {
  std::vector<llvm::StringRef> names;
  for (const RuleInfo& rule : kRules) names.push_back(rule.name);
  return names;
}

}  // namespace warpsafe
