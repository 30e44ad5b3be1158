// What nvcc would not build is not built, and what the CPU cannot do is refused by name.
// RUN: %exits 2 warpsafe run %s -arch=sm_90 -DWORDS=12289 2>&1 | FileCheck %s --check-prefix=SHARED
// RUN: warpsafe run %s -arch=sm_90 -DWORDS=12288
// RUN: warpsafe run %s -arch=sm_90a -DWORDS=20000
// RUN: %exits 2 warpsafe run %s -arch=sm_90 -DWORDS=2 -DCONSTANTS=16385 2>&1 | FileCheck %s --check-prefix=CONSTANT
// RUN: %exits 2 warpsafe run %s -arch=sm_90 -DWORDS=2 -- clusters 2>&1 | FileCheck %s --check-prefix=CLUSTERS
#include "Inputs/scenarios.cuh"

#ifndef CONSTANTS
#define CONSTANTS 16384
#endif
// CONSTANT: the `__constant__` variables come to 65540 bytes, and a GPU allows 65536
__constant__ int table[CONSTANTS];

__device__ __noinline__ int helper(int index) {
  __shared__ int rest[WORDS - 1];
  return rest[index] = table[index], rest[0];
}

// SHARED: `ok_large(int*)` has 49156 bytes of static shared memory, and a GPU allows 49152
__global__ void ok_large(int* p) {
  __shared__ int one, neverRead[1000];
  neverRead[*p] = one = helper(*p);
  *p = one;
}

// CLUSTERS: refusals.cu:[[@LINE+1]]: a kernel with thread block clusters is not supported on the CPU
__global__ void __cluster_dims__(2, 1, 1) clusters(int* p) {}

int main(int argc, char** argv) {
  start(argc, argv);
  RUN(ok_large, 1, 1);
  RUN(clusters, 2, 1);
  return finish();
}
