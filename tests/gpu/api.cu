// The runtime API answers right and wrong calls as it did on an H100. Each line has a call's result, then what it left
// for `cudaGetLastError`.
// RUN: warpsafe run -std=c++20 -arch=sm_90 %s | diff - %S/Inputs/api.txt
#include <cassert>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "Inputs/calls.cuh"

__device__ int variable[4] = {1, 2, 3, 4};
__constant__ int constant[4];
__managed__ int managed = 7;
int onHost[4];

__global__ void empty() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void holds(int* out) {
  __shared__ int slots[1024];
  slots[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (out) *out = slots[1];
}
__global__ void fails(int value) { assert(value); }
__global__ void prints() {
  printf("%d\n", printf("[%*d] [%-6.2e] [%hd] [%lu] [%+g] [%.3s] [%5c] [%o] [%a]\n", 4, 7, 1.5, 70000, ~0UL, 1e-5f,
                        "abcdef", 'x', 8, 0.75));
  printf("%d\n", printf("none\n"));
}

char host[4096];
int number;
size_t size;
unsigned flags;
void* out;
constexpr auto kIn = cudaMemcpyHostToDevice, kOut = cudaMemcpyDeviceToHost, kWithin = cudaMemcpyDeviceToDevice;

void devices() {
  cudaDeviceProp p;
  T(cudaSetDevice(99)) T(cudaSetDevice(-1)) T(cudaGetDeviceCount(nullptr)) T(cudaGetDevice(nullptr))
  T(cudaGetDeviceProperties(&p, 99)) T(cudaGetDeviceProperties(nullptr, 0)) T(cudaGetDeviceProperties(&p, 0))
  V(p.sharedMemPerBlock) V(p.sharedMemPerBlockOptin) V(p.sharedMemPerMultiprocessor) V(p.reservedSharedMemPerBlock)
  V(p.maxThreadsDim[2]) V(p.maxGridSize[0]) V(p.maxGridSize[2]) V(p.maxThreadsPerMultiProcessor) V(p.regsPerBlock)
  V(p.maxBlocksPerMultiProcessor) V(p.totalConstMem) V(p.memPitch) V(p.textureAlignment) V(p.major) V(p.minor)
  T(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 99)) T(cudaDeviceGetAttribute(&number, cudaDeviceAttr(0), 0))
  T(cudaDeviceGetAttribute(&number, cudaDevAttrMax, 0)) T(cudaDeviceCanAccessPeer(&number, 0, 0)) V(number)
  T(cudaDeviceCanAccessPeer(&number, 0, 99)) T(cudaDeviceEnablePeerAccess(0, 0)) T(cudaDeviceEnablePeerAccess(99, 0))
  T(cudaDeviceGetPCIBusId(host, 64, 99)) T(cudaDeviceGetPCIBusId(host, 4, 0)) T(cudaChooseDevice(&number, nullptr))
  T(cudaGetDeviceFlags(&flags)) V(flags) T(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync))
  T(cudaGetDeviceFlags(&flags)) V(flags) T(cudaSetDeviceFlags(3)) T(cudaSetDeviceFlags(1 << 20))
  T(cudaDeviceGetLimit(&size, cudaLimitStackSize)) V(size) T(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize)) V(size)
  T(cudaDeviceGetLimit(&size, cudaLimitDevRuntimePendingLaunchCount)) V(size)
  T(cudaDeviceSetLimit(cudaLimitStackSize, 4096))
  T(cudaDeviceGetLimit(&size, cudaLimitStackSize)) V(size)
  cudaFuncCache cache = cudaFuncCachePreferEqual;
  T(cudaDeviceGetCacheConfig(&cache)) V(cache) T(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1))
  T(cudaDeviceGetCacheConfig(&cache)) V(cache) T(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone))
  cudaSetDevice(99);
  std::thread([] { T(cudaPeekAtLastError()) }).join();
  T(cudaDeviceSynchronize())
}

void describe(const void* address) {
  cudaPointerAttributes a;
  T(cudaPointerGetAttributes(&a, address)) V(a.type) V(a.device) V(a.devicePointer == address) V(a.hostPointer == address)
}

void allocations() {
  char *device, *pinned, *unified;
  out = host;
  T(cudaMalloc(&out, 0)) V(!out) T(cudaMalloc(nullptr, 4)) T(cudaMalloc(&out, SIZE_MAX)) T(cudaMallocHost(&out, 0)) V(!out)
  T(cudaMallocManaged(&out, 0)) T(cudaMallocManaged(&out, 4, 0)) T(cudaMallocManaged(&out, 4, cudaMemAttachSingle))
  T(cudaHostAlloc(&out, 4, 64)) T(cudaMalloc(&device, 1000)) V(uintptr_t(device) % 256)
  T(cudaHostAlloc(&pinned, 1000, cudaHostAllocMapped)) T(cudaMallocManaged(&unified, 1000))
  for (const void* each : {device + 1, pinned + 1, unified + 1, host, (char*)nullptr}) describe(each);
  T(cudaHostGetDevicePointer(&out, pinned + 1, 0)) V(out == pinned + 1) T(cudaHostGetDevicePointer(&out, pinned, 1))
  T(cudaHostGetDevicePointer(&out, host, 0)) T(cudaHostGetDevicePointer(&out, device, 0))
  T(cudaHostGetDevicePointer(&out, unified, 0))
  T(cudaHostRegister(nullptr, 4, 0)) T(cudaHostRegister(host, 0, 0)) T(cudaHostRegister(host, 64, 1 << 9))
  T(cudaHostRegister(pinned, 64, 0)) T(cudaHostRegister(device, 64, 0)) T(cudaHostRegister(host + 64, 64, 0))
  T(cudaHostRegister(host + 64, 64, 0)) T(cudaHostRegister(host, 100, 0)) describe(host + 64);
  T(cudaFreeHost(host + 64)) T(cudaHostUnregister(host + 65)) T(cudaHostUnregister(host + 64))
  T(cudaHostUnregister(host + 64)) T(cudaHostUnregister(nullptr)) T(cudaHostUnregister(pinned))
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0}, none{cudaMemLocationTypeDevice, 99};
  T(cudaMemPrefetchAsync(unified, 1000, gpu, 0)) T(cudaMemPrefetchAsync(device, 1000, gpu, 0))
  T(cudaMemPrefetchAsync(unified, 1000, none, 0)) T(cudaMemPrefetchAsync(unified, 0, gpu, 0))
  T(cudaMemAdvise(unified, 1000, cudaMemAdviseSetReadMostly, gpu)) T(cudaMemAdvise(device, 1000, cudaMemAdviseSetReadMostly, gpu))
  T(cudaStreamAttachMemAsync(cudaStreamPerThread, unified)) T(cudaStreamAttachMemAsync(cudaStreamPerThread, device))
  T(cudaFree(nullptr)) T(cudaFree(device + 1)) T(cudaFree(host)) T(cudaFree(pinned)) T(cudaFreeHost(device))
  T(cudaFreeHost(nullptr)) T(cudaFreeHost(pinned)) T(cudaFreeHost(pinned)) T(cudaFree(unified)) T(cudaFree(device))
  T(cudaFree(device)) T(cudaMallocPitch(&out, &size, 513, 3)) V(size) T(cudaMallocPitch(&out, &size, 0, 3)) V(size) V(!out)
  T(cudaMallocPitch(&out, &size, 5, 0)) V(size) V(!out) T(cudaMallocAsync(&out, 0, 0)) T(cudaMallocAsync(&out, 8, 0))
  T(cudaFree(out)) T(cudaFreeAsync(nullptr, 0)) T(cudaFreeAsync(host, 0))
  cudaMemPool_t pool;
  uint64_t threshold = 77;
  T(cudaDeviceGetDefaultMemPool(&pool, 99)) T(cudaDeviceGetDefaultMemPool(&pool, 0))
  T(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold))
  T(cudaMemPoolDestroy(pool))
}

void copies() {
  char *device, *pinned, *unified;
  cudaMalloc(&device, 1024), cudaMallocHost(&pinned, 1024), cudaMallocManaged(&unified, 1024);
  T(cudaMemcpy(device, host, 1025, kIn)) T(cudaMemcpy(host, device + 1000, 25, kOut)) T(cudaMemcpy(nullptr, nullptr, 0, kIn))
  T(cudaMemcpy(nullptr, host, 4, kIn)) T(cudaMemcpy(device, nullptr, 4, kIn)) T(cudaMemcpy(device, host, 4, cudaMemcpyKind(7)))
  T(cudaMemcpy(device, host, 4, kOut)) T(cudaMemcpy(host, device, 4, kIn)) T(cudaMemcpy(host, host + 8, 4, kIn))
  T(cudaMemcpy(device, device + 8, 4, kIn)) T(cudaMemcpy(device, device + 8, 4, kOut)) T(cudaMemcpy(device, host, 4, kWithin))
  T(cudaMemcpy(device, pinned, 4, kWithin)) T(cudaMemcpy(pinned, device, 4, kIn)) T(cudaMemcpy(unified, pinned, 4, kOut))
  T(cudaMemcpy(host, host + 8, 4, cudaMemcpyDefault)) T(cudaMemcpy(device, host, 4, cudaMemcpyHostToHost))
  T(cudaMemcpy(pinned, device, 1024, kOut)) T(cudaMemcpyPeer(device, 0, device + 8, 0, 4))
  T(cudaMemcpyPeer(device, 99, device + 8, 0, 4)) T(cudaMemcpy2D(device, 4, host, 8, 8, 2, kIn))
  T(cudaMemcpy2D(device, 512, host, 8, 8, 3, kIn))
  T(cudaMemcpy2D(device, 1016, host, 8, 8, 2, kIn)) T(cudaMemcpy2D(device, 4, host, 8, 8, 0, kIn))
  T(cudaMemset(device, 0, 1025)) T(cudaMemset(nullptr, 0, 0)) T(cudaMemset(nullptr, 0, 4)) T(cudaMemset(host, 0, 4))
  T(cudaMemset(pinned, 0x101, 4)) T(cudaDeviceSynchronize()) V(pinned[3]) T(cudaMemset2D(device, 4, 0, 8, 2))
  T(cudaMemset2D(device, 4, 0, 8, 1)) T(cudaMemset2D(device, 512, 0, 8, 3))
  cudaMemcpy3DParms box{};
  T(cudaMemcpy3D(nullptr)) T(cudaMemcpy3D(&box))
  box = {.srcPtr = {host, 8, 8, 4}, .dstPtr = {device, 16, 16, 4}, .extent = {8, 4, 2}, .kind = kIn};
  T(cudaMemcpy3D(&box)) T((box.extent.height = 5, cudaMemcpy3D(&box))) T((box.extent = {9, 4, 2}, cudaMemcpy3D(&box)))
  T((box.extent = {8, 4, 2}, box.srcPos.x = 1, cudaMemcpy3D(&box))) T(cudaMemset3D(box.dstPtr, 0, {16, 4, 17}))
  T(cudaMemcpyToSymbol(variable, host, 17)) T(cudaMemcpyToSymbol(variable, host, 4, 13)) T(cudaMemcpyToSymbol(variable, host, 0, 99))
  T(cudaMemcpyToSymbol(variable, host, 8, SIZE_MAX - 3)) T(cudaMemcpyToSymbol(onHost, host, 4))
  T(cudaMemcpyToSymbol("variable", host, 4)) T(cudaMemcpyToSymbol(constant, host, 4, 0, kOut))
  T(cudaMemcpyToSymbol(constant, host, 4, 0, cudaMemcpyHostToHost)) T(cudaMemcpyToSymbol(constant, device, 4, 0, kWithin))
  T(cudaMemcpyToSymbol((const void*)(variable + 1), host, 4)) T(cudaMemcpyFromSymbol(host, variable, 4, 0, kIn))
  T(cudaMemcpyFromSymbol(&number, variable, 4, 8, cudaMemcpyDefault)) V(number) T(cudaMemcpyFromSymbol(&number, managed, 4)) V(number)
  T(cudaGetSymbolSize(&size, constant)) V(size) T(cudaGetSymbolSize(&size, onHost)) T(cudaGetSymbolAddress(&out, variable))
  describe(out);
  T(cudaFree(out)) T(cudaMemset(out, 0, 16))
}

void streams() {
  cudaStream_t stream;
  cudaEvent_t a, b, untimed;
  float time;
  int least, greatest;
  T(cudaStreamCreate(nullptr)) T(cudaStreamCreateWithFlags(&stream, 2)) T(cudaDeviceGetStreamPriorityRange(&least, &greatest))
  V(least) V(greatest) T(cudaStreamCreateWithPriority(&stream, 0, 9)) T(cudaStreamGetPriority(stream, &number)) V(number)
  T(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -99)) T(cudaStreamGetPriority(stream, &number)) V(number)
  T(cudaStreamGetFlags(stream, &flags)) V(flags) T(cudaStreamGetFlags(cudaStreamPerThread, &flags)) V(flags)
  T(cudaStreamDestroy(nullptr)) T(cudaEventCreateWithFlags(&a, 8)) T(cudaEventCreateWithFlags(&a, cudaEventInterprocess))
  T(cudaEventCreate(&a)) T(cudaEventCreate(&b)) T(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming))
  T(cudaEventQuery(a)) T(cudaEventSynchronize(a)) T(cudaStreamWaitEvent(stream, a)) T(cudaStreamWaitEvent(stream, a, 2))
  T(cudaStreamWaitEvent(stream, nullptr)) T(cudaEventRecord(a)) T(cudaEventElapsedTime(&time, a, b))
  T(cudaEventRecord(untimed)) T(cudaEventRecordWithFlags(b, stream, 2)) T(cudaEventRecord(b, stream)) T(cudaDeviceSynchronize())
  T(cudaEventElapsedTime(&time, a, untimed)) T(cudaEventElapsedTime(nullptr, a, b)) T(cudaEventElapsedTime(&time, a, a))
  V(time == 0) T(cudaEventRecord(nullptr)) T(cudaEventQuery(nullptr)) T(cudaEventDestroy(nullptr))
  const cudaStreamCallback_t callback = [](cudaStream_t, cudaError_t, void*) { ++number; };
  T(cudaStreamAddCallback(stream, nullptr, nullptr, 0)) T(cudaStreamAddCallback(stream, callback, nullptr, 1))
  T(cudaLaunchHostFunc(stream, nullptr, nullptr)) T(cudaStreamSynchronize(stream)) V(number)
}

void launches() {
  LAUNCH(empty<<<0, 1>>>()) LAUNCH(empty<<<1, 0>>>()) LAUNCH(empty<<<1, 1025>>>()) LAUNCH(empty<<<1, dim3(1, 1, 65)>>>())
  LAUNCH(empty<<<1, dim3(32, 33)>>>()) LAUNCH(empty<<<dim3(1, 65536), 1>>>()) LAUNCH(empty<<<1U << 31, 1>>>())
  LAUNCH(empty<<<1, 1, 49152>>>()) LAUNCH(empty<<<1, 1, 49153>>>()) LAUNCH(empty<<<1, 1, 1ULL << 32>>>())
  LAUNCH(bounded<<<1, 65>>>()) LAUNCH(holds<<<1, 2, 45056>>>(nullptr)) LAUNCH(holds<<<1, 2, 45057>>>(nullptr))
  const auto kMost = cudaFuncAttributeMaxDynamicSharedMemorySize, kCarveout = cudaFuncAttributePreferredSharedMemoryCarveout;
  cudaFuncAttributes a;
  T(cudaFuncSetAttribute(holds, kMost, 228353)) T(cudaFuncSetAttribute(holds, kMost, 228352))
  LAUNCH(holds<<<1, 2, 228352>>>(nullptr)) T(cudaFuncSetAttribute(holds, kMost, -2)) T(cudaFuncSetAttribute(holds, kMost, 100))
  LAUNCH(holds<<<1, 2, 101>>>(nullptr)) T(cudaFuncSetAttribute(holds, kCarveout, 101)) T(cudaFuncSetAttribute(holds, kCarveout, 50))
  T(cudaFuncGetAttributes(&a, holds)) V(a.sharedSizeBytes) V(a.maxDynamicSharedSizeBytes) V(a.preferredShmemCarveout)
  V(a.binaryVersion) T(cudaFuncGetAttributes(&a, bounded)) V(a.maxThreadsPerBlock) T(cudaFuncGetAttributes(nullptr, bounded))
  T(cudaFuncGetAttributes(&a, (const void*)launches)) T(cudaFuncGetAttributes(&a, (const void*)nullptr))
  const char* name = "";
  T(cudaFuncGetName(&name, holds)) V(name[0] == '_') T(cudaFuncGetName(nullptr, holds)) T(cudaFuncGetName(&name, (const void*)launches))
  T(cudaLaunchKernel((const void*)launches, 1, 1, nullptr)) T(cudaLaunchKernel((const void*)nullptr, 1, 1, nullptr))
  T(cudaLaunchKernel((const void*)empty, 1, 1, nullptr)) T(cudaLaunchKernel((const void*)holds, 1, 2, nullptr))
  T(cudaLaunchCooperativeKernel((const void*)empty, 1 << 20, 32, nullptr))
#define OCCUPANCY(...) T((number = -1, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, __VA_ARGS__))) V(number)
  OCCUPANCY(empty, 0, 0) OCCUPANCY(empty, 1, 0) OCCUPANCY(empty, 97, 0) OCCUPANCY(empty, 1025, 0) OCCUPANCY(empty, 32, 20000)
  OCCUPANCY(empty, 32, 45669) OCCUPANCY(empty, 32, 49153) OCCUPANCY(bounded, 128, 0)
  T(cudaOccupancyMaxPotentialBlockSize(&onHost[0], &number, bounded)) V(number)
  prints<<<1, 1>>>();
  cudaDeviceSynchronize();
}

void resets() {
  char* device;
  cudaMalloc(&device, 4);
  T(cudaMemcpyToSymbol(variable, onHost + 2, 4)) T(cudaDeviceReset()) T(cudaMemset(device, 0, 4)) T(cudaFree(device))
  T(cudaMemcpyFromSymbol(&number, variable, 4)) V(number) T(cudaDeviceGetLimit(&size, cudaLimitStackSize)) V(size)
  cudaMalloc(&device, 4);
  LAUNCH(fails<<<1, 1>>>(0)) T(cudaDeviceSynchronize()) T(cudaGetLastError()) T(cudaMalloc(&out, 4))
  T(cudaMemcpy(host, device, 4, kOut)) T(cudaGetDevice(&number)) T(cudaGetDeviceCount(&number)) T(cudaSetDevice(0))
  T(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0)) T(cudaRuntimeGetVersion(&number)) T(cudaStreamQuery(0))
  LAUNCH(empty<<<1, 1>>>()) T(cudaFree(device)) T(cudaDeviceReset())
}

int main() {
  devices(), allocations(), copies(), streams(), launches(), resets();
}
