// Lane efficiency, trip counts, advice and barriers, worst waste first.
// RUN: warpsafe run --profile %s 2>&1 | FileCheck %s
#include "Inputs/scenarios.cuh"

// CHECK: profile: lane efficiency
__global__ void ragged(int* p) {
  unsigned h = 1;
  // Lane i makes i + 1 trips: 528 of 32 * 32.
  // CHECK-NEXT: profile.cu:[[@LINE+2]]: loop: lane efficiency 51.6%, trips least 1, mean 16.5, greatest 32; full warps gain at best 1.94x here
  // CHECK-NEXT: help: warpsafe::for_each_until
  for (int i = 0; i <= threadIdx.x; ++i) h = (h ^ h >> 7) * 31 + 1;
  p[100 + threadIdx.x] = h;
}

__global__ void search(int* p) {
  int found = -1;
  // CHECK-NEXT: profile.cu:[[@LINE+2]]: loop: lane efficiency 51.6%, trips least 1, mean 16.5, greatest 32
  // CHECK-NEXT: help: warpsafe::find_first
  for (int i = 0; i < 64; ++i)
    if (p[i] == threadIdx.x) {
      found = i;
      break;
    }
  p[100 + threadIdx.x] = found;
}

__global__ void uneven(int* p) {
  // CHECK-NEXT: profile.cu:[[@LINE+1]]: branch: lane efficiency 25.0%
  if (threadIdx.x % 4 == 0) p[100 + threadIdx.x] = 1;
  // CHECK-NEXT: profile.cu:[[@LINE+1]]: loop: lane efficiency 100.0%, trips least 0, mean 10.0, greatest 20
  for (int i = 0; i < threadIdx.x / 32 * 20; ++i) p[200 + threadIdx.x] += i;
  // CHECK-NEXT: profile.cu:[[@LINE+1]]: barrier: warps wait 4{{[0-9]\.[0-9]}}% of the time for the slowest
  __syncthreads();
}

int main(int argc, char** argv) {
  start(argc, argv);
  ragged<<<2, 32>>>(data);
  search<<<1, 32>>>(data);
  uneven<<<1, 64>>>(data);
}
