// A loop with its own trip count for each item, in which lanes that finish take new items.
#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>
#include <type_traits>

#include <warpsafe/detail/launch.cuh>
#include <warpsafe/detail/share.cuh>
#include <warpsafe/detail/slot.cuh>

namespace warpsafe {
namespace detail {

/// The steps between two chances to take a new item, which costs about as much as four small steps.
inline constexpr int kBurst = 32;

/// A burst works on a copy of a small state. A lane that stops then need keep only what `finish` reads, which saves
/// register moves in every step.
template <class State>
using WorkingState = std::conditional_t<sizeof(State) <= 32, Slot<State>, Slot<State>&>;

template <class State, class Step>
__device__ bool runBurst(State& state, const Step& step) {
  // Left alone, nvcc unrolls as many of these loops as the size of the step allows. Forcing it makes a large step
  // overflow the instruction cache, and a single loop is unrolled too little.
  for (int half = 0; half < 2; ++half) {
    for (int i = 0; i < kBurst / 2; ++i) {
      if (step(state)) return true;
    }
  }
  return false;
}

/// The block is made of whole warps.
template <class Items, class Results, class Init, class Step, class Finish>
__global__ void forEachUntilKernel(Items items, int count, Results results, Init init, Step step, Finish finish) {
  __shared__ unsigned tickets;
  if (threadIdx.x == 0) tickets = blockDim.x;
  __syncthreads();

  using State = StateOf<Init, Items>;
  Slot<State> state;
  int item = dealtItem(threadIdx.x);
  if (item < count) state.set(init(read(items, item)));
  while (__any_sync(kAllLanes, item < count)) {
    WorkingState<State> working = state;
    const bool finished = item < count && runBurst(working.get(), step);
    if (!finished) state = working;
    // Lanes that stopped at different steps refill together.
    __syncwarp();
    if (finished) {
      results[item] = finish(working.get());
      // The compiler would merge the lanes' atomicAdds, which costs more than it saves for a few lanes.
      item = dealtItem(atomicInc(&tickets, INT_MAX));
      if (item < count) state.set(init(read(items, item)));
    }
  }
}

}  // namespace detail

/// For each i in [0, count), in no particular order:
///
///     auto state = init(items[i]);
///     while (!step(state)) {}
///     results[i] = finish(state);
///
/// The three lambdas are called exactly as often as above. They must not synchronize or wait for another item.
template <class Items, class Results, class Init, class Step, class Finish>
cudaError_t for_each_until(Items items, std::int64_t count, Results results, Init init, Step step, Finish finish,
                           cudaStream_t stream = nullptr) {
  using namespace detail;
  return launchInParts(count, [&](std::int64_t first, int size) {
    int multiprocessors = 0;
    cudaFuncAttributes attributes{};
    cudaError_t error = countMultiprocessors(multiprocessors);
    if (error == cudaSuccess) {
      error = cudaFuncGetAttributes(&attributes, forEachUntilKernel<Items, Results, Init, Step, Finish>);
    }
    if (error != cudaSuccess) return error;

    // One large block to a multiprocessor: its warps share one queue, so they run out of work together.
    const int runs = divideUp(size, kWarpSize);
    const int blocks = std::min(runs, multiprocessors);
    const int warps = std::min(divideUp(runs, blocks), attributes.maxThreadsPerBlock / kWarpSize);
    forEachUntilKernel<<<blocks, warps * kWarpSize, 0, stream>>>(items + first, size, results + first, init, step,
                                                                 finish);
    return cudaPeekAtLastError();
  });
}

}  // namespace warpsafe
