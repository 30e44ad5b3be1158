// All blocks of a cooperative launch must reach one `grid.sync()` in one iteration.
// RUN: warpsafe-nvcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=error --implicit-check-not=warning
// RUN: not %t ragged 2>&1 | FileCheck %s --check-prefixes=ABSENT,ONE
// RUN: not %t returns 2>&1 | FileCheck %s --check-prefixes=ABSENT,ONE
// RUN: not %t two_sites 2>&1 | FileCheck %s --check-prefixes=DISAGREE,ONE
// RUN: not %t iterations 2>&1 | FileCheck %s --check-prefixes=DISAGREE,ONE
// RUN: not %t part_of_block 2>&1 | FileCheck %s --check-prefixes=PART_OF_BLOCK,ONE
#include <cooperative_groups.h>

#include "Inputs/scenarios.cuh"

using cooperative_groups::this_grid;

#define COOPERATE(kernel)         \
  SCENARIO(kernel) {              \
    void* arguments[] = {&data};  \
    cudaLaunchCooperativeKernel((void*)kernel, 4, 64, arguments); \
  }

__global__ void ok_guarded(int* p) {
  for (int first = 0; first < 6; first += gridDim.x) {
    for (int i = 0; i < blockIdx.x; ++i) __syncthreads();
    if (first + blockIdx.x < 6) p[first + blockIdx.x] = 1;
    this_grid().sync();
  }
}

__global__ void ok_split(int* p) {
  auto token = this_grid().barrier_arrive();
  if (blockIdx.x == 0) __syncthreads();
  this_grid().barrier_wait(std::move(token));
}

// ABSENT: error: only 2 of 4 blocks reach this grid barrier [divergent-barrier]
// ABSENT: block 2 ends without it
__global__ void ragged(int* p) {
  for (int row = blockIdx.x; row < 6; row += gridDim.x) this_grid().sync();
}

// A GPU hangs here.
__global__ void returns(int* p) {
  if (blockIdx.x >= 2) return;
  this_grid().sync();
}

// DISAGREE: error: blocks disagree on reaching this grid barrier [divergent-barrier]
__global__ void two_sites(int* p) { blockIdx.x < 2 ? this_grid().sync() : this_grid().sync(); }

__global__ void iterations(int* p) {
  for (int i = 0; i < 4; ++i)
    if (i == blockIdx.x) this_grid().sync();
}

// PART_OF_BLOCK: only 40 of 64 threads reach this barrier [divergent-barrier]
__global__ void part_of_block(int* p) {
  if (threadIdx.x < 40) this_grid().sync();
}

int main(int argc, char** argv) {
  start(argc, argv);
  COOPERATE(ok_guarded);
  COOPERATE(ok_split);
  COOPERATE(ragged);
  COOPERATE(returns);
  COOPERATE(two_sites);
  COOPERATE(iterations);
  COOPERATE(part_of_block);
  return finish();
}

// CHECK: PASS
// ONE: {{^(1 error, 0 warnings|0 errors, 1 warning)}}
