// A block's queries in shared memory, packed into full warps again after each tile.
#pragma once

#include <cstdint>

#include <warpsafe/detail/share.cuh>
#include <warpsafe/detail/tile.cuh>
#include <warpsafe/pure.cuh>

namespace warpsafe::detail {

inline constexpr int kPoolThreads = 256;
inline constexpr int kShortestTile = 32;
inline constexpr int kLongestTile = 512;

/// The 48 KiB of static shared memory that a block may have, less the tile and room for padding.
inline constexpr int kPoolBytes = 48 * 1024 - kTileBytes - 512;

using PoolSlot = std::uint16_t;

/// How many states fit, each with its place in two lists.
template <class State>
inline constexpr int kPoolSize = kPoolBytes / (sizeof(State) + 2 * sizeof(PoolSlot)) / kWarpSize * kWarpSize;

/// What it costs a warp to put its states away and take up new ones, in steps.
inline constexpr int kRepackCost = 24;

/// Long tiles leave stopped lanes idle and short ones repack too often. This moves to where the two costs meet.
__device__ inline int nextTileLength(int length, int liveBefore, int liveAfter) {
  const int warps = divideUp(liveBefore, kWarpSize);
  const int idleSteps = (warps - divideUp(liveAfter, kWarpSize)) * length;
  if (idleSteps < warps * kRepackCost) return 2 * length;
  return idleSteps > 4 * warps * kRepackCost && length > kShortestTile ? length / 2 : length;
}

/// Takes whole strides with no branch inside, on a copy of the state, and keeps those in which no step said stop.
/// Returns the first element not yet taken.
template <class Tile, class State, class Step>
__device__ int runAhead(const Tile& tile, int length, Slot<State>& state, const Step& step) {
  int first = 0;
#pragma unroll 1
  for (; first + kStride <= length; first += kStride) {
    State ahead = state.get();
    bool stop = false;
    for (int i = 0; i < kStride; ++i) stop |= step(ahead, tile[first + i]);
    if (stop) break;
    state.set(ahead);
  }
  return first;
}

/// A whole warp carries the states of its `active` lanes along the tile. Returns where each stopped, or `length`.
template <class Tile, class State, class Step>
__device__ int crossTile(const Tile& tile, int length, Slot<State>& state, const Step& step, bool active) {
  const auto advance = [&](const auto& element) { return step(state.get(), element); };
  int at = 0;
  if constexpr (kIsPure<Step>) {
    if (active) at = runAhead(tile, length, state, step);
    // Lanes that stopped in different strides replay them together.
    __syncwarp();
    if (active) at = tile.scanFrom(at, length, advance);
  } else {
    if (active) at = tile.scan(length, advance);
  }
  __syncwarp();
  return at;
}

/// scan_until for this block's share of the queries, a pool at a time.
///
/// A state stays in its slot; only the list of live slots is rewritten. In each round the warps read one list and
/// append the survivors to the other. `appended` counts appends since the start, so that it never has to be reset.
template <class Queries, class Elements, class Results, class Init, class Step, class Finish>
__device__ void scanInPool(Queries queries, int queryCount, Elements elements, std::int64_t elementCount,
                           Results results, const Init& init, const Step& step, const Finish& finish) {
  using State = StateOf<Init, Queries>;
  using PoolTile = Tile<ValueOf<Elements>, kLongestTile>;
  constexpr int kSlots = kPoolSize<State>;
  __shared__ PoolTile tile;
  __shared__ Slot<State> states[kSlots];
  __shared__ PoolSlot lists[2][kSlots];
  __shared__ unsigned appended;

  const int lane = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  const int share = shareOf(queryCount);
  unsigned appendedEarlier = 0;
  if (threadIdx.x == 0) appended = 0;

  for (int batch = 0; batch < share; batch += kSlots) {
    int live = min(kSlots, share - batch);
    for (int slot = threadIdx.x; slot < live; slot += kPoolThreads) {
      states[slot].set(init(read(queries, dealtItem(batch + slot))));
      lists[0][slot] = slot;
    }

    std::int64_t first = 0;
    int wanted = kShortestTile;
    for (int list = 0; live > 0; list ^= 1) {
      const int length = tile.load(elements, first, elementCount, min(wanted, PoolTile::kLength));
      __syncthreads();
      for (int group = warp * kWarpSize; group < live; group += kPoolThreads) {
        const bool active = group + lane < live;
        const int slot = active ? lists[list][group + lane] : 0;
        Slot<State> state;
        if (active) state.set(states[slot].get());
        const int at = crossTile(tile, length, state, step, active);
        if (active && at == length && first + length < elementCount) {
          states[slot].set(state.get());
          lists[list ^ 1][atomicAdd(&appended, 1U) - appendedEarlier] = slot;
        } else if (active) {
          results[dealtItem(batch + slot)] = finish(state.get(), at < length ? first + at : kNotFound);
        }
      }
      __syncthreads();
      const int survivors = static_cast<int>(appended - appendedEarlier);
      appendedEarlier += survivors;
      first += length;
      wanted = nextTileLength(length, live, survivors);
      live = survivors;
    }
  }
}

}  // namespace warpsafe::detail
