// Who must reach a block barrier, and who is excused.
// RUN: warpsafe-nvcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=error --implicit-check-not=warning
// RUN: not %t skip 2>&1 | FileCheck %s --check-prefixes=SKIP,ONE
// RUN: not %t skip_then_return 2>&1 | FileCheck %s --check-prefixes=SKIP_THEN_RETURN,ONE
// RUN: not %t helper_stays 2>&1 | FileCheck %s --check-prefixes=HELPER_STAYS,ONE
// RUN: not %t two_sites 2>&1 | FileCheck %s --check-prefixes=TWO_SITES,ONE
// RUN: not %t iterations 2>&1 | FileCheck %s --check-prefixes=ITERATIONS,ONE
// RUN: not %t ragged 2>&1 | FileCheck %s --check-prefixes=RAGGED,ONE
#include "Inputs/scenarios.cuh"

__global__ void ok_return(int* p) {
  if (threadIdx.x >= 40) return;
  __syncthreads();
}

__global__ void ok_else_return(int* p) {
  if (threadIdx.x < 40) {
    __syncthreads();
  } else {
    return;
  }
  p[threadIdx.x] = 1;
}

__device__ void lastThing(int* p) {
  if (threadIdx.x % 2) return;
  __syncthreads();
}
__global__ void ok_helper_leaves(int* p) { lastThing(p); }

struct Guard {
  int* p;
  __device__ ~Guard() { ++*p; }
};
__global__ void ok_return_past_destructor(int* p) {
  for (int i = 0; i < 8; ++i) {
    Guard guard{p + threadIdx.x};
    if (i == threadIdx.x) return;
    if (i == 6) break;
    __syncthreads();
  }
}

__global__ void ok_votes(int* p) {
  p[0] = __syncthreads_count(threadIdx.x < 5) + 100 * __syncthreads_or(threadIdx.x == 70) + 1000 * __syncthreads_and(threadIdx.x);
}

// SKIP: :[[@LINE+2]]:{{.*}} warning: only 40 of 96 threads reach this barrier [divergent-barrier]
__global__ void skip(int* p) {
  if (threadIdx.x < 40) __syncthreads();
}

// SKIP_THEN_RETURN: :[[@LINE+2]]:{{.*}} [divergent-barrier]
__global__ void skip_then_return(int* p) {
  if (threadIdx.x < 40) __syncthreads();
  if (threadIdx.x >= 40) return;
  p[threadIdx.x] = 1;
}

// HELPER_STAYS: [divergent-barrier]
// HELPER_STAYS: called from here
__global__ void helper_stays(int* p) {
  lastThing(p);
  p[threadIdx.x] = 1;
}

__device__ void meet() { __syncthreads(); }
// TWO_SITES: error: {{.*}} [divergent-barrier]
__global__ void two_sites(int* p) {
  if (threadIdx.x < 32)
    meet();
  else
    meet();
}

// ITERATIONS: :[[@LINE+4]]:{{.*}} [divergent-barrier]
// ITERATIONS: thread 32 gets here in a later iteration
__global__ void iterations(int* p) {
  for (int i = 0; i < 3; ++i)
    if (i == threadIdx.x / 32) __syncthreads();
}

// RAGGED: :[[@LINE+2]]:{{.*}} error: {{.*}} [divergent-barrier]
__global__ void ragged(int* p) {
  for (int i = threadIdx.x; i < 100; i += blockDim.x) __syncthreads();
  __syncthreads();
}

__global__ void ok_return_is_only_exit(int* p) {
  for (int i = threadIdx.x;; i += blockDim.x) {
    if (i >= 100) return;
    __syncthreads();
  }
}

int main(int argc, char** argv) {
  start(argc, argv);
  RUN(ok_return, 2, 96);
  RUN(ok_else_return, 2, 96);
  RUN(ok_helper_leaves, 2, 96);
  RUN(ok_return_past_destructor, 1, 96);
  SCENARIO(ok_votes) {
    ok_votes<<<1, 96>>>(data);
    EXPECT(data[0] == 105);
  }
  RUN(skip, 2, 96);
  RUN(skip_then_return, 2, 96);
  RUN(helper_stays, 2, 96);
  RUN(two_sites, 2, 96);
  RUN(iterations, 2, 96);
  RUN(ragged, 2, 96);
  RUN(ok_return_is_only_exit, 1, 64);
  return finish();
}

// CHECK: PASS
// ONE: {{^(1 error, 0 warnings|0 errors, 1 warning)}}
