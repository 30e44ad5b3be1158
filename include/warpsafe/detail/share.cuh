// How items are dealt to the blocks of a grid that is resident all at once: round-robin, in runs of 32.
// Neighbouring items often cost the same, so short runs spread the dear ones evenly, and they still coalesce.
// No counter in global memory is involved, so no call needs temporary storage.
#pragma once

#include <warpsafe/detail/threads.cuh>

namespace warpsafe::detail {

/// The calling block's `ticket`th item. It grows with `ticket`.
__device__ inline int dealtItem(unsigned ticket) {
  // Every few rounds the deal starts at another block, by multiples of the golden ratio. Otherwise an image whose
  // width divides a round would give each block one column.
  constexpr int kRoundsPerTurn = 8;
  const unsigned round = ticket / kWarpSize;
  const unsigned turn = blockIdx.x + __umulhi(round / kRoundsPerTurn * 0x9e3779b9U, gridDim.x);
  const unsigned run = round * gridDim.x + (turn < gridDim.x ? turn : turn - gridDim.x);
  return static_cast<int>(run * kWarpSize + ticket % kWarpSize);
}

/// How many of `count` items the calling block is dealt.
__device__ inline int shareOf(int count) {
  const int inWholeRounds = static_cast<int>(count / (gridDim.x * kWarpSize)) * kWarpSize;
  return inWholeRounds + max(0, min(count - dealtItem(inWholeRounds), kWarpSize));
}

}  // namespace warpsafe::detail
