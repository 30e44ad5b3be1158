#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>
#include <chrono>
#include <optional>

#include "runtime/api/api.h"

using namespace warpsafe::rt;

struct CUstream_st {  // NOLINT(readability-identifier-naming): CUDA's name
  unsigned flags = 0;
  int priority = 0;
};

struct CUevent_st {  // NOLINT(readability-identifier-naming): CUDA's name
  unsigned flags = 0;
  std::optional<std::chrono::steady_clock::time_point> time;
};

namespace {

constexpr int kGreatestPriority = -5;

bool isBuiltIn(cudaStream_t stream) { return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread; }
cudaError_t handle(bool isGood) { return answer(isGood ? cudaSuccess : cudaErrorInvalidResourceHandle); }

}  // namespace

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* out, unsigned flags, int priority) {
  if (!out || !hasOnly(flags, cudaStreamNonBlocking)) return valid(false);
  return give(out, new CUstream_st{flags, std::clamp(priority, kGreatestPriority, 0)});
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* out, unsigned flags) {
  return cudaStreamCreateWithPriority(out, flags, 0);
}
cudaError_t cudaStreamCreate(cudaStream_t* out) { return cudaStreamCreateWithFlags(out, 0); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  if (isBuiltIn(stream)) return handle(false);
  delete stream;
  return answer();
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* out) {
  return give(out, isBuiltIn(stream) ? 0 : stream->flags);
}
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* out) {
  return give(out, isBuiltIn(stream) ? 0 : stream->priority);
}
cudaError_t cudaStreamGetDevice(cudaStream_t, int* out) { return give(out, 0); }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return answer(); }
cudaError_t cudaStreamQuery(cudaStream_t) { return answer(); }
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t event, unsigned flags) {
  return hasOnly(flags, cudaEventWaitExternal) ? handle(event) : valid(false);
}
cudaError_t cudaStreamSetAttribute(cudaStream_t, cudaStreamAttrID, const cudaStreamAttrValue*) { return answer(); }
cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus* out) {
  return give(out, cudaStreamCaptureStatusNone);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = kGreatestPriority;
  return answer();
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
  if (!callback || flags != 0) return valid(false);
  if (inHostFunction) return answer();
  const cudaError_t status = answer();
  const llvm::SaveAndRestore inside(inHostFunction, true);
  callback(stream, status, data);
  return status;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t, cudaHostFn_t function, void* data) {
  if (const cudaError_t error = valid(function)) return error;
  const llvm::SaveAndRestore inside(inHostFunction, true);
  function(data);
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* out, unsigned flags) {
  const unsigned untimedOnly = flags & cudaEventDisableTiming ? cudaEventInterprocess : 0;
  if (!out || !hasOnly(flags, cudaEventBlockingSync | cudaEventDisableTiming | untimedOnly)) return valid(false);
  return give(out, new CUevent_st{flags});
}
cudaError_t cudaEventCreate(cudaEvent_t* out) { return cudaEventCreateWithFlags(out, 0); }
cudaError_t cudaEventQuery(cudaEvent_t event) { return handle(event); }
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return handle(event); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const cudaError_t outcome = handle(event);
  delete event;
  return outcome;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
  if (event) event->time = std::chrono::steady_clock::now();
  return handle(event);
}
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return hasOnly(flags, cudaEventRecordExternal) ? cudaEventRecord(event, stream) : valid(false);
}

cudaError_t cudaEventElapsedTime(float* out, cudaEvent_t start, cudaEvent_t end) {
  const auto isTimed = [](cudaEvent_t event) {
    return event && event->time && !(event->flags & cudaEventDisableTiming);
  };
  if (!isTimed(start) || !isTimed(end)) return handle(false);
  return give(out, std::chrono::duration<float, std::milli>(*end->time - *start->time).count());
}
