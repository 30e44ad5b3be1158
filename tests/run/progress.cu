// Threads and blocks that wait for each other make progress, and a wait that cannot end is a finding.
// RUN: warpsafe-nvcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=error --implicit-check-not=warning
// RUN: not %t deadlock 2>&1 | FileCheck %s --check-prefixes=DEADLOCK,ONE
// RUN: not %t plain_spin 2>&1 | FileCheck %s --check-prefixes=PLAIN_SPIN,ONE
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "Inputs/scenarios.cuh"

namespace cg = cooperative_groups;

__global__ void ok_lanes(int* p) {
  volatile int* turn = p;
  while (*turn != 63 - threadIdx.x) {
  }
  *turn = *turn + 1;
}

__global__ void ok_waits_for_last_block(int* p) {
  if (blockIdx.x == gridDim.x - 1) atomicExch(p + 1, -1);
  while (atomicAdd(p + 1, 0) != -1) {
  }
}

__global__ void ok_grid(int* p) {
  const cg::grid_group grid = cg::this_grid();
  for (int round = 1; round <= 3; ++round) {
    p[100 + grid.thread_rank()] = round;
    grid.sync();
    assert(p[100 + grid.size() - 1 - grid.thread_rank()] == round);
    grid.sync();
  }
}

__global__ void ok_groups(int* p) {
  const auto wide = cg::tiled_partition<64>(cg::this_thread_block());
  assert(cg::reduce(wide, 1, cg::plus<int>()) == 64);
  if (threadIdx.x % 3 != 0) return;
  const cg::coalesced_group some = cg::coalesced_threads();
  assert(some.shfl(threadIdx.x, some.size() - 1) / 32 == threadIdx.x / 32);
}

// DEADLOCK: :[[@LINE+3]]:{{.*}} deadlock{{.*}} [divergent-barrier]
// DEADLOCK: thread 1 waits here
__global__ void deadlock(int* p) {
  while (threadIdx.x == 0 && atomicAdd(p, 0) == 0) {
  }
  __syncthreads();
  *p = 1;
}

// PLAIN_SPIN: threads race on `flag` [shared-race]
__global__ void plain_spin(int* p) {
  __shared__ int flag;
  if (threadIdx.x == 32) flag = 1;
  while (flag != 1) {
  }
}

int main(int argc, char** argv) {
  start(argc, argv);
  RUN(ok_lanes, 1, 64);
  RUN(ok_waits_for_last_block, 12, 32);
  RUN(ok_groups, 2, 128);
  SCENARIO(ok_grid) {
    void* arguments[] = {&data};
    EXPECT(cudaLaunchCooperativeKernel((void*)ok_grid, 12, 64, arguments) == cudaSuccess);
    EXPECT(cudaLaunchCooperativeKernel((void*)ok_grid, 100000, 64, arguments) == cudaErrorCooperativeLaunchTooLarge);
  }
  RUN(deadlock, 1, 64);
  RUN(plain_spin, 1, 64);
  return finish();
}

// CHECK: PASS
// ONE: {{^(1 error, 0 warnings|0 errors, 1 warning)}}
