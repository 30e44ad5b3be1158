// Each query carries a state along a common array until its step says stop.
#pragma once

#include <algorithm>
#include <cstdint>

#include <warpsafe/block_tiled_loop.cuh>
#include <warpsafe/detail/launch.cuh>
#include <warpsafe/detail/pool.cuh>

namespace warpsafe {
namespace detail {

/// For states too large to repack: each stays with one thread.
template <class Queries, class Elements, class Results, class Init, class Step, class Finish>
__device__ void scanInPlace(Queries queries, int queryCount, Elements elements, std::int64_t elementCount,
                            Results results, const Init& init, const Step& step, const Finish& finish) {
  const int share = shareOf(queryCount);
  for (int batch = 0; batch < share; batch += kPoolThreads) {
    const int query = dealtItem(batch + threadIdx.x);
    const bool active = query < queryCount;
    Slot<StateOf<Init, Queries>> state;
    if (active) state.set(init(read(queries, query)));
    const std::int64_t stop = block_tiled_loop(
        elements, elementCount, [&](const auto& element) { return step(state.get(), element); }, active);
    if (active) results[query] = finish(state.get(), stop);
  }
}

template <class Queries, class Elements, class Results, class Init, class Step, class Finish>
__global__ void __launch_bounds__(kPoolThreads)
    scanUntilKernel(Queries queries, int queryCount, Elements elements, std::int64_t elementCount, Results results,
                    Init init, Step step, Finish finish) {
  if constexpr (kPoolSize<StateOf<Init, Queries>> >= kPoolThreads) {
    scanInPool(queries, queryCount, elements, elementCount, results, init, step, finish);
  } else {
    scanInPlace(queries, queryCount, elements, elementCount, results, init, step, finish);
  }
}

}  // namespace detail

/// For each i in [0, queryCount), in no particular order:
///
///     auto state = init(queries[i]);
///     std::int64_t stop = kNotFound;
///     for (std::int64_t j = 0; j < elementCount && stop == kNotFound; ++j)
///       if (step(state, elements[j])) stop = j;
///     results[i] = finish(state, stop);
///
/// The three lambdas are called exactly as often as above, unless `step` is wrapped in pure(). They must not
/// synchronize or wait for another query. A state is copied from thread to thread, so it must not point into itself.
template <class Queries, class Elements, class Results, class Init, class Step, class Finish>
cudaError_t scan_until(Queries queries, std::int64_t queryCount, Elements elements, std::int64_t elementCount,
                       Results results, Init init, Step step, Finish finish, cudaStream_t stream = nullptr) {
  using namespace detail;
  if (elementCount < 0) return cudaErrorInvalidValue;
  return launchInParts(queryCount, [&](std::int64_t first, int size) {
    int multiprocessors = 0;
    int blocksEach = 0;
    cudaError_t error = countMultiprocessors(multiprocessors);
    if (error == cudaSuccess) {
      error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
          &blocksEach, scanUntilKernel<Queries, Elements, Results, Init, Step, Finish>, kPoolThreads, 0);
    }
    if (error != cudaSuccess) return error;

    const int blocks = std::min(divideUp(size, kWarpSize), multiprocessors * blocksEach);
    scanUntilKernel<<<blocks, kPoolThreads, 0, stream>>>(queries + first, size, elements, elementCount, results + first,
                                                         init, step, finish);
    return cudaPeekAtLastError();
  });
}

}  // namespace warpsafe
