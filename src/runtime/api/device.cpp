#include <llvm/Support/MathExtras.h>

#include <atomic>
#include <bit>
#include <cstdio>
#include <map>
#include <mutex>

#include "runtime/allocations.h"
#include "runtime/api/api.h"
#include "runtime/grid.h"
#include "runtime/heap.h"

namespace warpsafe::rt {
namespace {

/// The limits of compute capability 8.0, on few multiprocessors: programs size their work by them.
constinit cudaDeviceProp device = {
    .name = "warpsafe CPU",
    .totalGlobalMem = kDeviceBytes,
    .sharedMemPerBlock = 48 << 10,
    .regsPerBlock = 65536,
    .warpSize = kLanes,
    .memPitch = INT32_MAX,
    .maxThreadsPerBlock = kMaxBlockThreads,
    .maxThreadsDim = {1024, 1024, 64},
    .maxGridSize = {INT32_MAX, 65535, 65535},
    .totalConstMem = 65536,
    .major = 8,
    .textureAlignment = 512,
    .texturePitchAlignment = 32,
    .multiProcessorCount = kMultiprocessors,
    .canMapHostMemory = 1,
    .concurrentKernels = 1,
    .asyncEngineCount = 2,
    .unifiedAddressing = 1,
    .memoryBusWidth = 256,
    .l2CacheSize = 4 << 20,
    .persistingL2CacheMaxSize = 2 << 20,
    .maxThreadsPerMultiProcessor = 2048,
    .streamPrioritiesSupported = 1,
    .globalL1CacheSupported = 1,
    .localL1CacheSupported = 1,
    .sharedMemPerMultiprocessor = 164 << 10,
    .regsPerMultiprocessor = 65536,
    .managedMemory = 1,
    .concurrentManagedAccess = 1,
    .canUseHostPointerForRegisteredMem = 1,
    .cooperativeLaunch = 1,
    .sharedMemPerBlockOptin = 163 << 10,
    .maxBlocksPerMultiProcessor = 32,
    .accessPolicyMaxWindowSize = 128 << 20,
    .reservedSharedMemPerBlock = 1024,
    .hostRegisterSupported = 1,
    .memoryPoolsSupported = 1,
};

/// Any other attribute is a feature that the device lacks, or a number that it does not have.
size_t valueOf(cudaDeviceAttr attribute) {
  constexpr int kKilohertz = 1'000'000;
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock:
      return device.maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY:
    case cudaDevAttrMaxBlockDimZ:
      return device.maxThreadsDim[attribute - cudaDevAttrMaxBlockDimX];
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ:
      return device.maxGridSize[attribute - cudaDevAttrMaxGridDimX];
    case cudaDevAttrMaxSharedMemoryPerBlock:
      return device.sharedMemPerBlock;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      return device.sharedMemPerBlockOptin;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
      return device.sharedMemPerMultiprocessor;
    case cudaDevAttrReservedSharedMemoryPerBlock:
      return device.reservedSharedMemPerBlock;
    case cudaDevAttrTotalConstantMemory:
      return device.totalConstMem;
    case cudaDevAttrWarpSize:
      return device.warpSize;
    case cudaDevAttrMaxPitch:
      return device.memPitch;
    case cudaDevAttrMaxRegistersPerBlock:
      return device.regsPerBlock;
    case cudaDevAttrMaxRegistersPerMultiprocessor:
      return device.regsPerMultiprocessor;
    case cudaDevAttrClockRate:
    case cudaDevAttrMemoryClockRate:
      return kKilohertz;
    case cudaDevAttrTextureAlignment:
      return device.textureAlignment;
    case cudaDevAttrTexturePitchAlignment:
      return device.texturePitchAlignment;
    case cudaDevAttrMultiProcessorCount:
      return device.multiProcessorCount;
    case cudaDevAttrGlobalMemoryBusWidth:
      return device.memoryBusWidth;
    case cudaDevAttrL2CacheSize:
      return device.l2CacheSize;
    case cudaDevAttrMaxPersistingL2CacheSize:
      return device.persistingL2CacheMaxSize;
    case cudaDevAttrMaxAccessPolicyWindowSize:
      return device.accessPolicyMaxWindowSize;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
      return device.maxThreadsPerMultiProcessor;
    case cudaDevAttrMaxBlocksPerMultiprocessor:
      return device.maxBlocksPerMultiProcessor;
    case cudaDevAttrAsyncEngineCount:
      return device.asyncEngineCount;
    case cudaDevAttrComputeCapabilityMajor:
      return device.major;
    case cudaDevAttrComputeCapabilityMinor:
      return device.minor;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio:
      return device.minor == 0 && device.major < 11 ? 2 : 64;
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrGlobalL1CacheSupported:
    case cudaDevAttrLocalL1CacheSupported:
    case cudaDevAttrManagedMemory:
    case cudaDevAttrConcurrentManagedAccess:
    case cudaDevAttrCanUseHostPointerForRegisteredMem:
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrMemoryPoolsSupported:
      return 1;
    default:
      return 0;
  }
}

std::map<cudaLimit, size_t> firstLimits() {
  std::map<cudaLimit, size_t> limits{{cudaLimitStackSize, 1024},
                                     {cudaLimitPrintfFifoSize, 1 << 20},
                                     {cudaLimitDevRuntimePendingLaunchCount, 2048},
                                     {cudaLimitMaxL2FetchGranularity, 64},
                                     {cudaLimitPersistingL2CacheSize, 0}};
  if (device.major < 9) limits[cudaLimitDevRuntimeSyncDepth] = 2;
  return limits;
}

size_t largestValueOf(cudaLimit limit) {
  switch (limit) {
    case cudaLimitStackSize:
      return (512 << 10) - 1;
    case cudaLimitMaxL2FetchGranularity:
      return 128;
    case cudaLimitPersistingL2CacheSize:
      // That of the largest GPUs, since programs choose it for theirs without asking.
      return 128 << 20;
    default:
      return SIZE_MAX;
  }
}

cudaError_t noSuchLimit(cudaLimit limit) {
  return answer(limit == cudaLimitDevRuntimeSyncDepth ? cudaErrorUnsupportedLimit : cudaErrorInvalidValue);
}

/// Settings that change nothing here, but that a program may read back.
struct Settings {
  std::mutex mutex;
  std::atomic<unsigned> flags = 0;
  std::atomic<cudaFuncCache> cache = cudaFuncCachePreferNone;
  std::map<cudaLimit, size_t> limits = firstLimits();
};

Settings& settings() {
  static auto& instance = *new Settings;  // The program's own static destructors may still need it.
  return instance;
}

template <class T, class U>
cudaError_t tell(T* out, const U& value, int index = 0) {
  if (!out) return remember(cudaErrorInvalidValue);
  if (index == 0) *out = value;
  return validDevice(index);
}

}  // namespace

const cudaDeviceProp& deviceProperties() { return device; }

void setArchitecture(uint32_t architecture) {
  device.major = architecture / 10;
  device.minor = architecture % 10;
  const bool isSmall = architecture == 86 || architecture == 89 || device.major >= 12;
  const size_t kibibytes = architecture == 75  ? 64
                           : device.major == 7 ? 96
                           : isSmall           ? 100
                           : device.major == 8 ? 164
                                               : 228;
  device.reservedSharedMemPerBlock = device.major >= 8 ? 1024 : 0;
  device.sharedMemPerMultiprocessor = kibibytes << 10;
  device.sharedMemPerBlockOptin = device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;
}

}  // namespace warpsafe::rt

using namespace warpsafe::rt;

cudaError_t cudaGetDeviceCount(int* count) { return tell(count, 1); }
cudaError_t cudaGetDevice(int* index) { return inHostFunction ? answer() : tell(index, 0); }
cudaError_t cudaChooseDevice(int* index, const cudaDeviceProp* wanted) { return tell(wanted ? index : nullptr, 0); }
cudaError_t cudaSetDevice(int index) { return validDevice(index); }
cudaError_t cudaInitDevice(int index, unsigned, unsigned) { return validDevice(index); }
cudaError_t cudaDeviceSynchronize() { return answer(); }
cudaError_t cudaDriverGetVersion(int* version) { return tell(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return tell(version, CUDART_VERSION); }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* out, int index) { return tell(out, device, index); }
cudaError_t cudaDeviceCanAccessPeer(int* can, int index, int peer) { return tell(can, 0, index | peer); }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache cache) {
  return cache <= cudaFuncCachePreferEqual ? give(&settings().cache, cache) : valid(false);
}
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* out) { return give(out, settings().cache); }
cudaError_t cudaCtxResetPersistingL2Cache() { return answer(); }
cudaError_t cudaGetDeviceFlags(unsigned* flags) { return give(flags, settings().flags | cudaDeviceMapHost); }

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  if (!hasOnly(flags, cudaDeviceMask) || std::popcount(flags & cudaDeviceScheduleMask) > 1) return valid(false);
  return give(&settings().flags, flags);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned) {
  return answer(peer == 0 ? cudaErrorPeerAccessUnsupported : cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int index) {
  return tell(attribute > 0 && attribute < cudaDevAttrMax ? value : nullptr, valueOf(attribute), index);
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int index) {
  if (index != 0) return validDevice(index);
  return valid(text && length > 0 && std::snprintf(text, length, "0000:00:00.0") < length);
}

cudaError_t cudaDeviceReset() {
  if (inHostFunction) return answer();
  releaseAll();
  resetHeap();
  resetVariables();
  failDevice(cudaSuccess);
  cudaGetLastError();
  const std::scoped_lock lock(settings().mutex);
  settings().limits = firstLimits();
  return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  constexpr size_t kStackAlignment = 16;
  if (limit == cudaLimitMallocHeapSize) return valid(setHeapLimit(value));
  const std::scoped_lock lock(settings().mutex);
  if (!settings().limits.contains(limit)) return noSuchLimit(limit);
  if (value > largestValueOf(limit)) return valid(false);
  return give(&settings().limits[limit], limit == cudaLimitStackSize ? llvm::alignTo(value, kStackAlignment) : value);
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  if (limit == cudaLimitMallocHeapSize) return give(value, heapLimit());
  const std::scoped_lock lock(settings().mutex);
  return settings().limits.contains(limit) ? give(value, settings().limits[limit]) : noSuchLimit(limit);
}

#pragma GCC visibility push(default)
extern "C" cudaError_t cudaProfilerStart() { return answer(); }
extern "C" cudaError_t cudaProfilerStop() { return answer(); }
#pragma GCC visibility pop
