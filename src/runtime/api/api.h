#pragma once

// The runtime API on one simulated device. Every call does its work before it returns, which is one of the orders
// that streams and events allow.

#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#include <cstdint>

namespace warpsafe::rt {

/// Keeps an error for `cudaGetLastError`. After a kernel has failed, every call gives that failure.
cudaError_t answer(cudaError_t error = cudaSuccess);
void failDevice(cudaError_t error);

inline cudaError_t valid(bool condition) { return answer(condition ? cudaSuccess : cudaErrorInvalidValue); }

template <class T, class U>
cudaError_t give(T* out, const U& value) {
  if (out) *out = value;
  return valid(out != nullptr);
}

const cudaDeviceProp& deviceProperties();
/// The device takes the architecture for which the program was built.
void setArchitecture(uint32_t architecture);

}  // namespace warpsafe::rt
