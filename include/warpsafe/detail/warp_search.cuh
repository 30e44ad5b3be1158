// find_first for a pure predicate. The loop is turned on its side: the lanes of a warp hold a tile of elements in
// registers, and test the warp's live queries against it one after another. So no lane idles, however few are left.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <warpsafe/detail/launch.cuh>
#include <warpsafe/detail/tile.cuh>

namespace warpsafe::detail {

inline constexpr int kSearchWarps = 2;
inline constexpr int kSearchThreads = kSearchWarps * kWarpSize;

/// Caps a thread at 64 registers, so that there are warps enough to hide the loads.
inline constexpr int kSearchBlocksPerMultiprocessor = 16;

/// Larger queries cost more to broadcast than the search saves.
inline constexpr int kMaxSearchQueryBytes = 128;

/// As many elements as fit in 32 registers, and at most 8.
template <class Element>
inline constexpr int kElementsPerLane = std::clamp<int>(128 / sizeof(Element), 1, 8);

/// The tile that holds a query's first match. Lane l tested the elements at l, l + 32, ... in it.
struct Sighting {
  std::int64_t first;
  int length;
  unsigned lanes;
};

/// Tests `queries[0..live)` against up to 32 * kPerLane elements. A lane gets the sighting of `queries[rank]`.
template <int kPerLane, class Query, class Elements, class Predicate>
__device__ Sighting searchTile(const Slot<Query>* queries, int live, int rank, Elements elements, std::int64_t first,
                               std::int64_t count, const Predicate& predicate) {
  constexpr int kLength = kPerLane * kWarpSize;
  const int lane = threadIdx.x % kWarpSize;
  Sighting sighting{first, kLength, 0};
  Slot<ValueOf<Elements>> held[kPerLane];
  if (count - first >= kLength) {
#pragma unroll
    for (int i = 0; i < kPerLane; ++i) held[i].set(read(elements, first + lane + i * kWarpSize));
  } else {
    // Lanes past the end repeat the last element, which cannot move the first match.
    sighting.length = static_cast<int>(count - first);
#pragma unroll
    for (int i = 0; i < kPerLane; ++i) {
      held[i].set(read(elements, first + min(lane + i * kWarpSize, sighting.length - 1)));
    }
  }

#pragma unroll 1
  for (int turn = 0; turn < live; ++turn) {
    const Query query = queries[turn].get();
    bool matches = false;
#pragma unroll
    for (int i = 0; i < kPerLane; ++i) matches |= predicate(query, held[i].get());
    const unsigned lanes = __ballot_sync(kAllLanes, matches);
    if (turn == rank) sighting.lanes = lanes;
  }
  return sighting;
}

/// Finds the match among the elements of the lanes that saw one. Every lane does this at once, for its own query.
template <class Query, class Elements, class Predicate>
__device__ std::int64_t pinpoint(Sighting sighting, const Query& query, Elements elements, std::int64_t count,
                                 const Predicate& predicate) {
  const unsigned lanes = sighting.lanes;
  for (int i = __ffs(lanes) - 1; i < sighting.length; i += __ffs(__funnelshift_r(lanes, lanes, i + 1))) {
    if (predicate(query, read(elements, sighting.first + i))) return sighting.first + i;
  }
  // The compiler may round two inlined copies of the predicate differently, so a borderline match can vanish.
  for (std::int64_t i = sighting.first + sighting.length; i < count; ++i) {
    if (predicate(query, read(elements, i))) return i;
  }
  return kNotFound;
}

/// Queries are dealt to warps round-robin in runs of `run`, so that a cluster of dear ones is spread over many warps.
template <class Queries, class Elements, class Results, class Predicate>
__global__ void __launch_bounds__(kSearchThreads, kSearchBlocksPerMultiprocessor)
    warpSearchKernel(Queries queries, int queryCount, Elements elements, std::int64_t elementCount, Results results,
                     Predicate predicate, int run) {
  using Query = ValueOf<Queries>;
  __shared__ Slot<Query> packed[kSearchWarps][kWarpSize];

  const int lane = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  const int index = ((lane / run * gridDim.x + blockIdx.x) * kSearchWarps + warp) * run + lane % run;
  bool searching = index < queryCount;
  Slot<Query> query;
  if (searching) query.set(read(queries, index));

  int live = 0;
  int rank = 0;
  const auto pack = [&] {
    const unsigned lanes = __ballot_sync(kAllLanes, searching);
    live = __popc(lanes);
    rank = __popc(lanes & ((1U << lane) - 1));
    __syncwarp();
    if (searching) packed[warp][rank].set(query.get());
    __syncwarp();
  };

  std::int64_t first = 0;
  Sighting found{};
  const auto search = [&](auto perLane) {
    constexpr int kPerLane = decltype(perLane)::value;
    const Sighting sighting = searchTile<kPerLane>(packed[warp], live, rank, elements, first, elementCount, predicate);
    first += kPerLane * kWarpSize;
    const bool matched = searching && sighting.lanes != 0;
    if (__any_sync(kAllLanes, matched)) {
      if (matched) found = sighting;
      searching = searching && !matched;
      pack();
    }
    return live > 0 && first < elementCount;
  };

  // The first two tiles are short, for searches that end early.
  constexpr int kFull = kElementsPerLane<ValueOf<Elements>>;
  pack();
  bool more = elementCount > 0 && search(std::integral_constant<int, divideUp(kFull, 4)>{});
  if (more) more = search(std::integral_constant<int, divideUp(kFull, 2)>{});
  while (more) more = search(std::integral_constant<int, kFull>{});

  if (index >= queryCount) return;
  results[index] = searching ? kNotFound : pinpoint(found, query.get(), elements, elementCount, predicate);
}

template <class Queries, class Elements, class Results, class Predicate>
cudaError_t launchWarpSearch(Queries queries, int queryCount, Elements elements, std::int64_t elementCount,
                             Results results, Predicate predicate, cudaStream_t stream) {
  int multiprocessors = 0;
  const cudaError_t error = countMultiprocessors(multiprocessors);
  if (error != cudaSuccess) return error;

  // More queries to a warp make better use of each tile, but there must be enough warps to fill the device.
  constexpr int kWarpsToFillOne = 128;
  int perWarp = 1;
  while (perWarp < kWarpSize && queryCount / perWarp > multiprocessors * kWarpsToFillOne) perWarp *= 2;
  warpSearchKernel<<<divideUp(queryCount, perWarp * kSearchWarps), kSearchThreads, 0, stream>>>(
      queries, queryCount, elements, elementCount, results, predicate, std::min(perWarp, 2));
  return cudaPeekAtLastError();
}

}  // namespace warpsafe::detail
