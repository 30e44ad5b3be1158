#pragma once

#include <map>

#include "repair/guarding/neutral.h"
#include "repair/guarding/region.h"

namespace warpsafe::repair {

/// Which statements of a region idle threads run too. Whatever it does not name, only the others run, so that each of
/// them computes what it did.
struct Plan {
  /// Those that are run by all but their bodies, which hold a collective.
  std::set<const Node*> frames;
  /// The branches that are taken apart.
  std::set<const Node*> splits;
  std::set<const Node*> everyone;
  /// Statements whose collective is made by all, ahead of the rest of the statement.
  std::map<const Node*, const Node*> extracted;
  /// Values that idle threads replace with the one that is neutral to a fold; with `Fold::None`, the source already
  /// does.
  std::map<const Node*, Fold> neutralized;
  /// Conditions that pick between a load and the source's own padding, and the tests that they take on.
  std::map<const Node*, Nodes> narrowed;
  /// Declarations that idle threads must see as zero.
  std::set<const Node*> zeroed;
  /// Calls of helpers that are to be told whether the thread is idle.
  std::set<const Node*> informed;
  /// Counters that run on in an idle thread, which gets its own value back after the loop.
  std::vector<const Variable*> restored;
  /// An idle thread leaves out a store to shared memory, so that its slot may go stale.
  bool skipsStore = false;
  /// An idle thread may touch a shared slot that no thread did before, which only a proof shows to exist.
  bool reachesNewSlots = false;
};

/// Nothing if it is unclear what an idle thread should bring to a collective, or unsafe for it to get there.
std::optional<Plan> planFor(const Region& region, Refusal& refusal);

/// A barrier or a `__syncwarp`, which takes no value and gives none.
bool isPlainBarrier(const Node& statement);

}  // namespace warpsafe::repair
