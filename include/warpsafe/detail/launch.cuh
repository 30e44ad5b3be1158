// The host side that the device-wide loops have in common.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

namespace warpsafe::detail {

/// Kernels number their items in 32 bits, which makes taking one cheaper. The margin is for numbers past the end.
inline constexpr std::int64_t kMaxItemsPerLaunch = std::int64_t{1} << 30;

/// Calls `launch(first, size)` on consecutive parts of [0, count), until one fails.
template <class Launch>
cudaError_t launchInParts(std::int64_t count, Launch launch) {
  cudaError_t error = count < 0 ? cudaErrorInvalidValue : cudaSuccess;
  for (std::int64_t first = 0; first < count && error == cudaSuccess; first += kMaxItemsPerLaunch) {
    error = launch(first, static_cast<int>(std::min(count - first, kMaxItemsPerLaunch)));
  }
  return error;
}

inline cudaError_t countMultiprocessors(int& count) {
  int device = 0;
  const cudaError_t error = cudaGetDevice(&device);
  return error != cudaSuccess ? error : cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device);
}

}  // namespace warpsafe::detail
