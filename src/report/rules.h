#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include "report/finding.h"

namespace warpsafe {

struct RuleInfo {
  llvm::StringRef name;
  llvm::StringRef description;
};

/// In the order of `Rule`.
inline constexpr RuleInfo kRules[] = {
    {"divergent-barrier", "Threads of one block disagree on reaching a block barrier."},
    {"warp-mask", "A warp call's mask does not match the lanes that make the call, or an absent lane's value is used."},
    {"shared-race", "Threads of different warps touch one shared byte, one writes, and nothing orders them."},
    {"warp-race", "Lanes of one warp touch one shared byte, one writes, and nothing orders them."},
    {"uninit-shared", "A value is used from a shared slot that no thread wrote, or that is stale."},
    {"bad-access", "An access lies outside every live shared or global allocation."},
    {"early-exit", "A thread returns ahead of a barrier or warp call that other threads reach."},
    {"same-value-write", "Several threads store the same value to one shared slot."},
    {"idle-barrier", "A barrier orders nothing, in shared or in global memory."},
};

inline llvm::StringRef nameOf(Rule rule) { return kRules[static_cast<size_t>(rule)].name; }

inline llvm::StringRef nameOf(Level level) {
  if (level == Level::Note) return "note";
  return level == Level::Warning ? "warning" : "error";
}

}  // namespace warpsafe
