#pragma once

#include <vector>

#include "analysis/rules/narrator.h"

namespace warpsafe {

/// The refutations that share one root cause, the one to tell first.
using Cause = llvm::ArrayRef<const Refutation*>;

Finding divergentBarrier(const Narrator& narrator, Cause cause);
Finding warpMask(const Narrator& narrator, Cause cause);
/// `shared-race`, or `warp-race` where only lanes of one warp conflict.
Finding race(const Narrator& narrator, Cause cause);
Finding badAccess(const Narrator& narrator, Cause cause);
Finding uninitShared(const Narrator& narrator, Cause cause);

/// Which threads went where.
Picture pictureOf(const Narrator& narrator, const Refutation& refutation);

/// Sorts refutations into root causes.
std::vector<std::vector<const Refutation*>> groupByCause(const Narrator& narrator,
                                                         llvm::ArrayRef<Refutation> refutations);

/// The finding of whichever rule the cause breaks.
Finding explain(const Narrator& narrator, Cause cause);

}  // namespace warpsafe
