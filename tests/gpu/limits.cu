// Limits, host functions, the device's heap, variables and faulty kernels give what they did on an H200.
// RUN: warpsafe-nvcc -std=c++20 -arch=sm_90 %s -o %t
// RUN: %t 2>/dev/null | diff - %S/Inputs/limits.txt
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "Inputs/calls.cuh"

__device__ int table[32];
__device__ int scale = 1;
__managed__ int result;
__managed__ void* taken[4096];
char host[64];
char* device;
size_t size;
int number;

__global__ void empty() {}
__global__ void readScale() { result = scale; }
__global__ void fill(int* out) { out[threadIdx.x] = 1; }
__global__ void take(size_t bytes) {
  if (!(taken[blockIdx.x] = malloc(bytes))) atomicAdd(&result, 1);
}
__global__ void giveBack() { free(taken[blockIdx.x]); }
__global__ void matchAll() {
  if (threadIdx.x >= 8) return;
  int same;
  result = __match_all_sync(~0u, scale, &same);
}
template <class T>
__global__ void copy(const char* from, char* to) {
  *(T*)to = *(const T*)from;
}
__global__ void sum(const char* from) {
  const float4 v = *(const float4*)from;
  result = v.x + v.y + v.z + v.w;
}
__global__ void sharedVector(int offset) {
  __shared__ alignas(16) int slots[64];
  slots[threadIdx.x] = threadIdx.x;
  __syncthreads();
  const int2* pair = (const int2*)(slots + offset);
  const int2 v = *pair;
  result = v.x + v.y;
}
__global__ void countIn(int* other, int which) {
  int own[2] = {};
  atomicAdd(which < 2 ? own + which : other, 1);
  result = own[0] + own[1];
}

void names() {
  for (int code = 0; code <= cudaErrorUnknown; ++code)
    if (cudaGetErrorName(cudaError_t(code))[0] == 'c') ++number;
  V(number)
  for (const cudaError_t code : {cudaErrorMisalignedAddress, cudaErrorLaunchOutOfResources, cudaError_t(998)})
    printf("%s: %s\n", cudaGetErrorName(code), cudaGetErrorString(code));
}

void settings() {
  T(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20)) T(cudaDeviceSetLimit(cudaLimitStackSize, 512 << 10))
  T(cudaDeviceSetLimit(cudaLimitStackSize, 1001)) T(cudaDeviceGetLimit(&size, cudaLimitStackSize)) V(size)
  T(cudaDeviceSetLimit(cudaLimit(99), 1)) T(cudaDeviceGetLimit(&size, cudaLimit(99)))
  T(cudaDeviceGetLimit(&size, cudaLimitMaxL2FetchGranularity)) V(size)
  T(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 32)) T(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 129))
  T(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 20)) T(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 30))
  T(cudaDeviceGetLimit(&size, cudaLimitDevRuntimeSyncDepth)) T(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 4))
  T(cudaDeviceGetAttribute(&number, cudaDevAttrSingleToDoublePrecisionPerfRatio, 0)) V(number)
  T(cudaFuncSetAttribute(empty, cudaFuncAttribute(1), 1)) T(cudaFuncSetAttribute(empty, cudaFuncAttributeMax, 1))
  T(cudaFuncSetAttribute(empty, cudaFuncAttributeNonPortableClusterSizeAllowed, 1))
  T(cudaFuncSetCacheConfig(empty, cudaFuncCache(9))) T(cudaDeviceSetCacheConfig(cudaFuncCache(9)))
  T(cudaMemcpy2D(device, 1ULL << 32, host, 8, 8, 1, cudaMemcpyHostToDevice))
  T(cudaFree(device)) T(cudaMemcpy(host, device, 4, cudaMemcpyDeviceToHost))
}

void hostFunctions() {
  const auto calls = [](void*) {
    T(cudaMemsetAsync(device, 0, 4)) T(cudaMemcpy(host, device, 4, cudaMemcpyDeviceToHost)) T(cudaDeviceSynchronize())
    T(cudaStreamQuery(0)) T(cudaMalloc(&taken[0], 4)) T(cudaFree(device)) T(cudaGetDevice(&number))
    T(cudaGetDeviceCount(&number)) LAUNCH(empty<<<1, 1>>>())
  };
  cudaLaunchHostFunc(0, calls, nullptr);
  T(cudaDeviceSynchronize())
  cudaStreamAddCallback(0, [](cudaStream_t, cudaError_t, void*) { T(cudaMemset(device, 0, 4)) }, nullptr, 0);
  T(cudaDeviceSynchronize()) T(cudaFree(device))
}

int refusals(int blocks, size_t bytes) {
  result = 0;
  take<<<blocks, 1>>>(bytes);
  giveBack<<<blocks, 1>>>();
  cudaDeviceSynchronize();
  return result;
}

void heap() {
  V(refusals(256, 16384)) V(refusals(256, 16384)) V(refusals(2048, 16384) >= 1536) V(refusals(1, 9 << 20))
  T(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20))
  take<<<1, 1>>>(16);
  T(cudaDeviceSynchronize()) T(cudaMemcpy(host, taken[0], 4, cudaMemcpyDeviceToHost)) T(cudaMemset(taken[0], 0, 4))
  T(cudaFree(taken[0]))
}

void largerHeap() {
  empty<<<1, 1>>>();
  T(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20)) V(refusals(2048, 16384)) V(refusals(1, 9 << 20))
}

void smallHeap() {
  T(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1000)) T(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize)) V(size)
  V(refusals(1, 1 << 20)) V(refusals(1, 5 << 20))
}

void variables() {
  scale = 5;
  readScale<<<1, 1>>>();
  T(cudaDeviceSynchronize()) V(result) T(cudaMemcpyFromSymbol(&number, scale, 4)) V(number)
  T(cudaMemcpy(table, host, 4, cudaMemcpyHostToDevice)) T(cudaMemcpy(host, table, 4, cudaMemcpyDeviceToHost))
  T(cudaMemset(table, 0, 4)) T(cudaGetSymbolAddress(&taken[0], table)) V(taken[0] == table)
  T(cudaMemcpyToSymbol(taken[0], host, 4)) T(cudaMemcpyToSymbol((const void*)taken[0], host, 4))
  matchAll<<<1, 32>>>();
  T(cudaDeviceSynchronize()) V(result)
}

/// In a process of its own, since a fault ends the use of the device.
#define ALONE(...)                             \
  if (puts(#__VA_ARGS__), fflush(stdout), fork() == 0) { \
    cudaMalloc(&device, 1024);                 \
    cudaMemset(device, 0, 1024);               \
    __VA_ARGS__;                               \
    T(cudaDeviceSynchronize())                 \
    _exit(0);                                  \
  }                                            \
  wait(nullptr);

int main() {
  ALONE(names())
  ALONE(settings()) ALONE(hostFunctions()) ALONE(heap()) ALONE(largerHeap()) ALONE(smallHeap()) ALONE(variables())
  ALONE(fill<<<1, 32>>>(table)) ALONE(fill<<<1, 32>>>(nullptr))
  ALONE(sum<<<1, 1>>>(device + 4)) ALONE(sum<<<1, 1>>>(device + 8)) ALONE(sum<<<1, 1>>>(device + 16))
  ALONE(copy<int><<<1, 1>>>(device + 2, device + 64)) ALONE(copy<short><<<1, 1>>>(device + 2, device + 65))
  ALONE(copy<int4><<<1, 1>>>(device, device + 72)) ALONE(copy<float3><<<1, 1>>>(device + 4, device + 68))
  ALONE(copy<double><<<1, 1>>>(device + 4, device + 64)) ALONE(copy<uchar4><<<1, 1>>>(device + 1, device + 64))
  ALONE(sharedVector<<<1, 64>>>(1)) ALONE(sharedVector<<<1, 64>>>(2))
  ALONE(countIn<<<1, 1>>>((int*)device, 1)) ALONE(countIn<<<1, 1>>>((int*)device, 2))
}
