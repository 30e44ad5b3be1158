#pragma once

#include "repair/guarding/region.h"
#include "repair/syntax/layout.h"

namespace warpsafe::repair {

/// What holds for the threads that are not idle.
struct Guard {
  std::vector<std::string> terms;
  /// Set by the jumps of the region, and a term from the first of them on.
  std::string flag;

  /// A loop whose own condition makes threads idle. Its prologue sets the flag.
  struct {
    const Node* loop = nullptr;
    std::string condition;
    Code prologue;
    const Node* mergedBarrier = nullptr;  ///< Left out, since the new condition is a barrier.
  } ragged;
};

struct Guarded {
  Code code;
  Edits elsewhere;  ///< In the helpers that it calls.
  bool skipsStore = false;
  bool sharesLoads = false;  ///< Idle threads do store something.
  bool reachesNewSlots = false;
};

/// The statements of `region`, rewritten so that all threads make its collectives and idle ones skip the rest.
///
/// A working thread runs the same statements in the same order, with the same objects alive and the same meaning to
/// each name. An idle one runs only what is shown to be safe for it, and changes no variable that it reads later.
std::optional<Guarded> guarded(const Region& region, const Guard& guard, std::vector<std::string>& names,
                               Refusal& refusal);

/// Whether `condition` can be written again anywhere among `statements`, and mean the same.
bool isRepeatable(const Node& condition, const Nodes& statements);
/// `__syncthreads_or(value)`, or its like for a warp.
std::string anyThread(Sync scope, const std::string& value);

}  // namespace warpsafe::repair
