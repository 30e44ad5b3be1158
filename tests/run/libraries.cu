// CUB's blocks, and its whole-device scan with the look-back between blocks.
// RUN: warpsafe-nvcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=error --implicit-check-not=warning
#include <cub/block/block_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "Inputs/scenarios.cuh"

__global__ void sort(int* p) {
  using Sort = cub::BlockRadixSort<int, 64, 2>;
  __shared__ Sort::TempStorage storage;
  int keys[2] = {-int(threadIdx.x), 100 - int(threadIdx.x)};
  Sort(storage).Sort(keys);
  p[2 * threadIdx.x] = keys[0];
  p[2 * threadIdx.x + 1] = keys[1];
}

int main(int argc, char** argv) {
  start(argc, argv);
  size_t bytes = 0;
  void* scratch = nullptr;
  cub::DeviceScan::InclusiveSum(scratch, bytes, data, data, 4096);
  cudaMalloc(&scratch, bytes);
  cub::DeviceScan::InclusiveSum(scratch, bytes, data, data, 4096);
  EXPECT(data[4095] == 4095 * 2048);
  sort<<<1, 64>>>(data);
  EXPECT(data[0] == -63 && data[63] == 0 && data[64] == 37 && data[127] == 100);
  return finish();
}

// CHECK: PASS
