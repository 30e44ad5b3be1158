#include <cstdio>
#include <map>
#include <mutex>

#include "runtime/allocations.h"
#include "runtime/api/api.h"
#include "runtime/exec/launcher.h"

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

/// Settings that change nothing here, but that a program may read back.
struct Settings {
  std::mutex mutex;
  unsigned flags = 0;
  std::map<cudaLimit, size_t> limits{
      {cudaLimitStackSize, 1024}, {cudaLimitPrintfFifoSize, 1 << 20}, {cudaLimitMallocHeapSize, 8 << 20}};
};

Settings& settings() {
  static Settings instance;
  return instance;
}

cudaError_t noSuchDevice() { return answer(cudaErrorInvalidDevice); }

}  // namespace

const cudaDeviceProp& deviceProperties() { return device; }

void setArchitecture(uint32_t architecture) {
  device.major = architecture / 10;
  device.minor = architecture % 10;
  if (device.major < 9) return;
  device.sharedMemPerMultiprocessor = 228 << 10;
  device.sharedMemPerBlockOptin = 227 << 10;
}

}  // namespace warpsafe::rt

using namespace warpsafe::rt;

cudaError_t cudaGetDeviceCount(int* count) { return give(count, 1); }
cudaError_t cudaGetDevice(int* index) { return give(index, 0); }
cudaError_t cudaChooseDevice(int* index, const cudaDeviceProp*) { return give(index, 0); }
cudaError_t cudaSetDevice(int index) { return index == 0 ? answer() : noSuchDevice(); }
cudaError_t cudaInitDevice(int index, unsigned, unsigned) { return cudaSetDevice(index); }
cudaError_t cudaDeviceSynchronize() { return answer(); }
cudaError_t cudaDriverGetVersion(int* version) { return give(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return give(version, CUDART_VERSION); }
cudaError_t cudaDeviceCanAccessPeer(int* can, int, int) { return give(can, 0); }
cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) { return noSuchDevice(); }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) { return answer(); }
cudaError_t cudaCtxResetPersistingL2Cache() { return answer(); }
cudaError_t cudaGetDeviceFlags(unsigned* flags) { return give(flags, settings().flags); }
cudaError_t cudaSetDeviceFlags(unsigned flags) { return give(&settings().flags, flags); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int index) {
  return index == 0 ? give(properties, device) : noSuchDevice();
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int index) {
  return index == 0 ? give(value, valueOf(attribute)) : noSuchDevice();
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int) {
  return valid(text && std::snprintf(text, length, "0000:00:00.0") < length);
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  const std::scoped_lock lock(settings().mutex);
  return give(&settings().limits[limit], value);
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  const std::scoped_lock lock(settings().mutex);
  return give(value, settings().limits[limit]);
}

#pragma GCC visibility push(default)
extern "C" cudaError_t cudaProfilerStart() { return answer(); }
extern "C" cudaError_t cudaProfilerStop() { return answer(); }
#pragma GCC visibility pop
