// The runtime API, with CUDA's own codes for mistakes.
// RUN: warpsafe-nvcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=error --implicit-check-not=warning
#include "Inputs/scenarios.cuh"

__device__ int counter = 5;
__constant__ int scale[2];
__managed__ int shared_with_host = 1;

struct Big {
  char tag;
  double values[40];
};

__global__ void use(Big big, short add, int* out) {
  big.values[threadIdx.x] += add;
  out[threadIdx.x] = big.values[threadIdx.x] * scale[1] + big.tag;
  atomicAdd(&counter, 1);
  atomicAdd_block(&shared_with_host, 1);
}

__global__ void __launch_bounds__(64) bounded() {}
__global__ void print() { printf("%s %5.2f %lld %c %#x %%\n", "text", 1.5f, -1LL << 40, 'c', 255); }
__global__ void fail(int* p) { assert(*p == 1); }

int main(int argc, char** argv) {
  start(argc, argv);
  const int three = 3;
  int value = 0;
  EXPECT(cudaMemcpyToSymbol(scale, &three, 4, 4) == cudaSuccess);
  EXPECT(cudaMemcpyToSymbol(scale, &three, 4, 8) == cudaErrorInvalidValue);
  EXPECT(cudaGetLastError() == cudaErrorInvalidValue && cudaGetLastError() == cudaSuccess);

  cudaStream_t stream;
  cudaEvent_t before, after;
  float milliseconds = -1;
  cudaStreamCreate(&stream), cudaEventCreate(&before), cudaEventCreate(&after);
  cudaEventRecord(before, stream);
  use<<<1, 2, 0, stream>>>({1, {10, 20}}, 2, data);
  cudaEventRecord(after, stream);
  EXPECT(cudaEventElapsedTime(&milliseconds, before, after) == cudaSuccess && milliseconds >= 0);
  EXPECT(data[0] == 37 && data[1] == 67 && shared_with_host == 3);
  EXPECT(cudaMemcpyFromSymbol(&value, counter, 4) == cudaSuccess && value == 7);

  char* rows = nullptr;
  size_t pitch = 0;
  char text[7] = {};
  cudaMallocPitch(&rows, &pitch, 3, 2);
  cudaMemcpy2D(rows, pitch, "abcdef", 3, 3, 2, cudaMemcpyHostToDevice);
  cudaMemset2D(rows + 1, pitch, '-', 1, 2);
  cudaMemcpy2D(text, 3, rows, pitch, 3, 2, cudaMemcpyDeviceToHost);
  EXPECT(!std::strcmp(text, "a-cd-f"));
  EXPECT(cudaFree(rows) == cudaSuccess && cudaFree(rows) == cudaErrorInvalidValue);
  EXPECT(cudaMalloc(&rows, size_t{1} << 50) == cudaErrorMemoryAllocation);

  print<<<0, 1>>>();
  EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
  print<<<1, 2048>>>();
  EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
  bounded<<<1, 65>>>();
  EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
  bounded<<<1, 1, 60000>>>();
  EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
  cudaFuncSetAttribute(bounded, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
  bounded<<<1, 1, 60000>>>();
  EXPECT(cudaGetLastError() == cudaSuccess);

  // CHECK: text 1.50 -1099511627776 c 0xff %
  print<<<1, 1>>>();
  std::fflush(stdout);
  // CHECK: block: [0,0,0], thread: [0,0,0] Assertion `*p == 1` failed.
  fail<<<1, 1>>>(data);
  EXPECT(cudaDeviceSynchronize() == cudaErrorAssert && cudaMemset(data, 0, 4) == cudaErrorAssert);
  cudaDeviceReset();
  return finish();
}

// CHECK: PASS
