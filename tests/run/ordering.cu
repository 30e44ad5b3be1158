// Release and acquire, asynchronous copies and barrier objects.
// RUN: warpsafe-nvcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=error --implicit-check-not=warning
// RUN: not %t no_fence 2>&1 | FileCheck %s --check-prefixes=NO_FENCE,ONE
// RUN: not %t relaxed 2>&1 | FileCheck %s --check-prefixes=RELAXED,ONE
// RUN: not %t in_flight 2>&1 | FileCheck %s --check-prefixes=IN_FLIGHT,ONE
// RUN: not %t early_arrival 2>&1 | FileCheck %s --check-prefixes=EARLY_ARRIVAL,ONE
#include <cuda_pipeline.h>

#include <cuda/atomic>
#include <cuda/barrier>

#include "Inputs/scenarios.cuh"

template <bool kFenced>
__device__ void countUnderLock(int* p) {
  __shared__ int lock, count;
  if (threadIdx.x == 0) lock = count = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  if (kFenced) __threadfence_block();
  __syncwarp(__activemask() & 1u << threadIdx.x % 32);  // The holder waits here, and the others spin meanwhile.
  ++count;
  if (kFenced) __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  *p = count;
}
__global__ void ok_lock(int* p) { countUnderLock<true>(p); }
// NO_FENCE: threads race on `count` [shared-race]
__global__ void no_fence(int* p) { countUnderLock<false>(p); }

__device__ void publish(int* p, cuda::memory_order release, cuda::memory_order acquire) {
  __shared__ int ready, message;
  cuda::atomic_ref<int, cuda::thread_scope_block> flag(ready);
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x == 63) message = 5, flag.store(1, release);
  if (threadIdx.x != 0) return;
  while (flag.load(acquire) == 0) {
  }
  p[1] = message;
}
__global__ void ok_message(int* p) { publish(p, cuda::memory_order_release, cuda::memory_order_acquire); }
// RELAXED: threads race on `message` [shared-race]
__global__ void relaxed(int* p) { publish(p, cuda::memory_order_relaxed, cuda::memory_order_relaxed); }

__device__ void copyTwice(int* p, int pending) {
  __shared__ int stage[2][64];
  for (int i = 0; i < 2; ++i) {
    __pipeline_memcpy_async(&stage[i][threadIdx.x], p + 1000 + 64 * i + threadIdx.x, 4);
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  __syncthreads();
  assert(stage[pending][63 - threadIdx.x] == 1063 + 64 * pending - threadIdx.x);
}
__global__ void ok_copy(int* p) { copyTwice(p, 0); }
// IN_FLIGHT: [shared-race]
// IN_FLIGHT: asynchronously copies to it
__global__ void in_flight(int* p) { copyTwice(p, 1); }

__device__ void exchange(int* p, int expected, bool early) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int slot[64];
  if (threadIdx.x == 0) init(&barrier, expected);
  __syncthreads();
  if (!early) slot[threadIdx.x] = threadIdx.x;
  auto token = barrier.arrive();
  if (early) slot[threadIdx.x] = threadIdx.x;
  barrier.wait(std::move(token));
  p[100 + threadIdx.x] = slot[63 - threadIdx.x];
}
__global__ void ok_barrier(int* p) { exchange(p, 64, false); }
// EARLY_ARRIVAL: [shared-race]
__global__ void early_arrival(int* p) { exchange(p, 64, true); }

int main(int argc, char** argv) {
  start(argc, argv);
  RUN(ok_lock, 1, 64);
  RUN(ok_message, 1, 64);
  RUN(ok_copy, 1, 64);
  RUN(ok_barrier, 1, 64);
  SCENARIO(ok) EXPECT(data[0] == 64 && data[1] == 5 && data[100] == 63);
  RUN(no_fence, 1, 64);
  RUN(relaxed, 1, 64);
  RUN(in_flight, 1, 64);
  RUN(early_arrival, 1, 64);
  return finish();
}

// CHECK: PASS
// ONE: {{^(1 error, 0 warnings|0 errors, 1 warning)}}
