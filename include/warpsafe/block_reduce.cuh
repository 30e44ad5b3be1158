// A tree reduction for a block of any size, with no assumption of lockstep.
#pragma once

#include <cstring>
#include <type_traits>

#include <warpsafe/detail/slot.cuh>
#include <warpsafe/detail/threads.cuh>

namespace warpsafe {
namespace detail {

template <class T>
__device__ T shuffleDown(T value, int distance) {
  constexpr int kWords = (sizeof(T) + sizeof(unsigned) - 1) / sizeof(unsigned);
  unsigned words[kWords] = {};
  memcpy(words, &value, sizeof(T));
#pragma unroll
  for (int i = 0; i < kWords; ++i) words[i] = __shfl_down_sync(kAllLanes, words[i], distance);
  memcpy(&value, words, sizeof(T));
  return value;
}

}  // namespace detail

/// Combines every thread's `value` with `op`, in thread order, and returns the result to every thread.
/// `op` must be associative; it need not commute or have an identity.
///
/// Every thread of the block, of any shape, calls it. Calls may follow one another with no barrier between them.
template <class T, class Op>
__device__ T block_reduce(T value, Op op) {
  using detail::kWarpSize;
  static_assert(std::is_trivially_copyable_v<T>,
                "block_reduce moves values between lanes as bytes, so their type must be trivially copyable.");
  static_assert(sizeof(T) <= 1024,
                "block_reduce keeps 33 values in shared memory, so each may take at most 1 KiB. Reduce it in parts.");
  __shared__ detail::Slot<T> partials[kWarpSize];
  __shared__ detail::Slot<T> total;

  const int rank = detail::threadRank();
  const int size = detail::blockSize();
  const int lane = rank % kWarpSize;
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const T right = detail::shuffleDown(value, distance);
    if (lane % (2 * distance) == 0 && rank + distance < size) value = op(value, right);
  }
  if (lane == 0) partials[rank / kWarpSize].set(value);
  __syncthreads();
  if (rank == 0) {
    for (int warp = 1; warp * kWarpSize < size; ++warp) value = op(value, partials[warp].get());
    total.set(value);
  }
  __syncthreads();
  return total.get();
}

}  // namespace warpsafe
