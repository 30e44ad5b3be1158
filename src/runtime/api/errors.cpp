#include <atomic>
#include <utility>

#include "runtime/api/api.h"

namespace warpsafe::rt {
namespace {

thread_local cudaError_t lastError = cudaSuccess;
std::atomic<cudaError_t> deviceFailure = cudaSuccess;

}  // namespace

cudaError_t remember(cudaError_t error) {
  if (error != cudaSuccess) lastError = error;
  return error;
}

cudaError_t answer(cudaError_t error) {
  if (inHostFunction) return remember(cudaErrorNotPermitted);
  const cudaError_t failure = deviceFailure;
  return remember(failure != cudaSuccess ? failure : error);
}

void failDevice(cudaError_t error) { deviceFailure = error; }

}  // namespace warpsafe::rt

using namespace warpsafe::rt;

cudaError_t cudaPeekAtLastError() { return lastError; }
cudaError_t cudaGetLastError() { return std::exchange(lastError, cudaSuccess); }
