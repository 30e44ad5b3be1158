#pragma once

// The runtime API on one simulated device. Every call does its work before it returns, which is one of the orders
// that streams and events allow.

#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#include <cstdint>
#include <optional>
#include <span>

namespace warpsafe::rt {

/// Keeps an error for `cudaGetLastError`.
cudaError_t remember(cudaError_t error);
/// The same, but after a kernel has failed, it gives that failure, and in a host function it refuses. Only questions
/// about the device go round it.
cudaError_t answer(cudaError_t error = cudaSuccess);
void failDevice(cudaError_t error);

/// Whether this thread is in a function that a stream calls, where CUDA's calls are not permitted.
inline thread_local bool inHostFunction = false;

inline cudaError_t valid(bool condition) { return answer(condition ? cudaSuccess : cudaErrorInvalidValue); }
inline cudaError_t validDevice(int index) { return remember(index == 0 ? cudaSuccess : cudaErrorInvalidDevice); }
inline bool hasOnly(unsigned flags, unsigned allowed) { return (flags & ~allowed) == 0; }

template <class T, class U>
cudaError_t give(T* out, const U& value) {
  if (out) *out = value;
  return valid(out != nullptr);
}

const cudaDeviceProp& deviceProperties();
/// The device takes the architecture for which the program was built.
void setArchitecture(uint32_t architecture);
/// The variable for which the host's `symbol` stands.
std::optional<std::span<char>> variableNamed(const void* symbol);
/// Gives each device variable the value that it started with.
void resetVariables();

}  // namespace warpsafe::rt
