#pragma once

#include <array>

#include "analysis/simulation/block_state.h"

namespace warpsafe {

/// A thread at a synchronizing call.
struct Arrival {
  SyncOp op;
  Term guard;
  uint32_t time = 0;
};

/// Lanes of one warp that make a warp call together, perhaps at different places.
struct Party {
  unsigned firstThread = 0;  ///< Of the warp.
  uint32_t mask = 0;
  uint32_t present = 0;
  std::array<const Arrival*, kWarpSize> lanes{};
};

/// Gives each lane of the party the result of its call.
void exchange(BlockState& state, const Party& party);

/// Gives each thread of `group` the result of its vote at a barrier.
void countVotes(BlockState& state, const SyncOp& op, const Group& group);

void findActiveMasks(BlockState& state, const llvm::Instruction& call, const Group& group);

template <class Visit>
void forEachLane(uint32_t lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

}  // namespace warpsafe
