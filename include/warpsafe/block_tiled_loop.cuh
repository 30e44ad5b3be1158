// A tiled loop that each thread may leave when it likes.
#pragma once

#include <cstdint>

#include <warpsafe/detail/tile.cuh>

namespace warpsafe {

/// Calls `step(element)` on elements[0], elements[1], ... until it returns true. Returns that index, or kNotFound;
/// each thread gets its own. A thread that has stopped keeps loading tiles for the others, and all leave together.
///
/// Every thread of the block, of any shape, calls it with the same `elements` and `count`. One with nothing to do
/// passes `active = false`. Calls may follow one another with no barrier between them. `step` must not synchronize.
template <int kTileLength = 256, class Elements, class Step>
__device__ std::int64_t block_tiled_loop(Elements elements, std::int64_t count, Step step, bool active = true) {
  static_assert(kTileLength > 0, "A tile must hold at least one element.");
  using Tile = detail::Tile<detail::ValueOf<Elements>, kTileLength>;
  __shared__ Tile tile;

  std::int64_t stop = kNotFound;
  for (std::int64_t first = 0; first < count; first += Tile::kLength) {
    // The vote also keeps the load from overwriting a tile that is being read, by this call or the one before.
    if (!__syncthreads_or(active)) break;
    const int length = tile.load(elements, first, count);
    __syncthreads();
    if (active) {
      const int at = tile.scan(length, step);
      active = at == length;
      if (!active) stop = first + at;
    }
  }
  return stop;
}

}  // namespace warpsafe
