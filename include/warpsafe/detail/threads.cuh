// Where a thread stands in its warp and block.
#pragma once

#include <cuda_runtime.h>

namespace warpsafe::detail {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kAllLanes = 0xffffffff;

__device__ inline int blockSize() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ inline int threadRank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }

__host__ __device__ constexpr int divideUp(int count, int size) { return (count + size - 1) / size; }

}  // namespace warpsafe::detail
