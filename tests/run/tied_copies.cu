// A copy that is tied to a barrier object or a pipeline is over only for those who have waited.
// RUN: warpsafe-nvcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=error --implicit-check-not=warning
// RUN: not %t barrier_is_no_wait 2>&1 | FileCheck %s --check-prefixes=IN_FLIGHT,ONE
// RUN: not %t only_arrives 2>&1 | FileCheck %s --check-prefixes=IN_FLIGHT,ONE
// RUN: not %t other_waits 2>&1 | FileCheck %s --check-prefixes=IN_FLIGHT,ONE
// RUN: not %t before_consumer_wait 2>&1 | FileCheck %s --check-prefixes=IN_FLIGHT,ONE
// RUN: not %t next_stage 2>&1 | FileCheck %s --check-prefixes=IN_FLIGHT,ONE
#include <cooperative_groups.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "Inputs/scenarios.cuh"

using Barrier = cuda::barrier<cuda::thread_scope_block>;
constexpr cuda::aligned_size_t<4> kWord(4);

// IN_FLIGHT: [shared-race]
// IN_FLIGHT: asynchronously copies to it
template <class Wait>
__device__ void copyAndRead(int* p, Wait wait) {
  __shared__ Barrier barrier;
  __shared__ int tile[64];
  if (threadIdx.x == 0) init(&barrier, 64);
  __syncthreads();
  for (int round = 0; round < 3; ++round) {
    cuda::memcpy_async(&tile[threadIdx.x], p + 1000 + 64 * round + threadIdx.x, kWord, barrier);
    wait(barrier);
    p[threadIdx.x] = tile[63 - threadIdx.x];
    barrier.arrive_and_wait();
  }
}

__global__ void ok_all_wait(int* p) {
  copyAndRead(p, [](Barrier& barrier) { barrier.arrive_and_wait(); });
}

__device__ void oneWaits(Barrier& barrier) {
  auto token = barrier.arrive();
  if (threadIdx.x == 5) barrier.wait(std::move(token));
}
__global__ void ok_one_waits_for_all(int* p) {
  copyAndRead(p, [](Barrier& barrier) { oneWaits(barrier), __syncthreads(); });
}

__global__ void ok_wait_group(int* p) {
  copyAndRead(p, [](Barrier&) {
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
  });
}

__global__ void barrier_is_no_wait(int* p) {
  copyAndRead(p, [](Barrier&) { __syncthreads(); });
}
__global__ void only_arrives(int* p) {
  copyAndRead(p, [](Barrier& barrier) { (void)barrier.arrive(), __syncthreads(); });
}
__global__ void other_waits(int* p) {
  copyAndRead(p, [](Barrier& barrier) { __syncthreads(), oneWaits(barrier), __syncwarp(); });
}

__device__ void stream(int* p, bool early, int ahead) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ int stage[2][64];
  auto pipeline = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state);
  for (int round = 0, fetched = 0; round < 6; ++round) {
    for (; fetched < 6 && fetched < round + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&stage[fetched % 2][threadIdx.x], p + 1000 + 64 * fetched + threadIdx.x, kWord, pipeline);
      pipeline.producer_commit();
    }
    if (early) p[threadIdx.x] = stage[round % 2][threadIdx.x];
    pipeline.consumer_wait();
    p[threadIdx.x] = stage[(round + ahead) % 2][63 - threadIdx.x];
    pipeline.consumer_release();
  }
}
__global__ void ok_pipeline(int* p) { stream(p, false, 0); }
__global__ void before_consumer_wait(int* p) { stream(p, true, 0); }
__global__ void next_stage(int* p) { stream(p, false, 1); }

int main(int argc, char** argv) {
  start(argc, argv);
  RUN(ok_all_wait, 3, 64);
  RUN(ok_one_waits_for_all, 3, 64);
  RUN(ok_wait_group, 3, 64);
  RUN(ok_pipeline, 3, 64);
  SCENARIO(ok) EXPECT(data[0] == 1000 + 5 * 64 + 63);
  RUN(barrier_is_no_wait, 1, 64);
  RUN(only_arrives, 1, 64);
  RUN(other_waits, 1, 64);
  RUN(before_consumer_wait, 1, 64);
  RUN(next_stage, 1, 64);
  return finish();
}

// CHECK: PASS
// ONE: {{^(1 error, 0 warnings|0 errors, 1 warning)}}
