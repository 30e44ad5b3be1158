#pragma once

#include <bitset>

#include "analysis/simulation/block_state.h"

namespace warpsafe {

using ThreadSet = std::bitset<kMaxThreads>;

/// The order that `__syncwarp` and named barriers make between two block-wide barriers.
class HappensBefore {
 public:
  explicit HappensBefore(BlockState& state) : state_(state), byWarp_(llvm::divideCeil(state.threads, kWarpSize)) {}

  /// What the threads of `from` did up to `since` comes before what those of `to` do from now on.
  void meet(const ThreadSet& from, uint32_t since, Group to);
  /// Narrows `when` to the inputs on which nothing orders what `first` did at `from` before what `second` did at `to`.
  Term unordered(Term when, unsigned first, uint32_t from, unsigned second, uint32_t to);
  /// Whether, given `guard`, the thread's whole warp met between the two times.
  bool warpMet(unsigned thread, Term guard, uint32_t from, uint32_t to) const;
  void clear();

 private:
  struct Meeting {
    ThreadSet from;
    uint32_t since;
    uint32_t time;
    Group to;
  };

  bool orderedThroughOthers(unsigned first, uint32_t from, unsigned second, uint32_t to);

  BlockState& state_;
  std::vector<Meeting> meetings_;
  std::vector<std::vector<uint32_t>> byWarp_;  ///< The meetings that each warp's threads waited at.
};

}  // namespace warpsafe
