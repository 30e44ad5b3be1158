// A barrier with a count, or with an id other than 0, needs agreement within each warp, and the right total.
// RUN: warpsafe-nvcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=error --implicit-check-not=warning
// RUN: not %t arriver_goes_on 2>&1 | FileCheck %s --check-prefixes=ARRIVER_GOES_ON,ONE
// RUN: not %t forgotten_reader 2>&1 | FileCheck %s --check-prefixes=FORGOTTEN_READER,ONE
// RUN: not %t wrong_total 2>&1 | FileCheck %s --check-prefixes=WRONG_TOTAL,ONE
// RUN: not %t half_warp 2>&1 | FileCheck %s --check-prefixes=HALF_WARP,ONE
// RUN: not %t returned_warp 2>&1 | FileCheck %s --check-prefixes=RETURNED_WARP,ONE
// RUN: not %t skipped_by_a_warp 2>&1 | FileCheck %s --check-prefixes=SKIPPED_BY_A_WARP,ONE
// RUN: not %t split_warp 2>&1 | FileCheck %s --check-prefixes=SPLIT_WARP,ONE
// RUN: not %t two_ids 2>&1 | FileCheck %s --check-prefixes=TWO_IDS,ONE
// RUN: not %t barrier_0_twice 2>&1 | FileCheck %s --check-prefixes=BARRIER_0_TWICE,ONE
// RUN: not %t id_16 2>&1 | FileCheck %s --check-prefixes=ID_16,ONE
// RUN: not %t shared_id 2>&1 | FileCheck %s --check-prefixes=SHARED_ID,ONE
// RUN: not %t shared_with_block 2>&1 | FileCheck %s --check-prefixes=SHARED_ID,ONE
// RUN: not %t runs_ahead 2>&1 | FileCheck %s --check-prefixes=SHARED_ID,ONE
#include "Inputs/scenarios.cuh"

__device__ void waitAt(int id, int count) { asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(count) : "memory"); }
__device__ void arriveAt(int id, int count) { asm volatile("bar.arrive %0, %1;" ::"r"(id), "r"(count) : "memory"); }

__global__ void ok_handoff(int* p) {
  __shared__ int box[32];
  if (threadIdx.x >= 64) return;
  if (threadIdx.x >= 32) {
    box[threadIdx.x - 32] = threadIdx.x;
    arriveAt(1, 64);
  } else {
    waitAt(1, 64);
    p[threadIdx.x] = box[31 - threadIdx.x];
  }
}

// Order passes from the third warp to the first through the second.
__global__ void ok_chain(int* p) {
  __shared__ int box;
  const int warp = threadIdx.x / 32;
  if (threadIdx.x == 64) box = 7;
  if (warp == 2) arriveAt(1, 64);
  if (warp == 1) waitAt(1, 64), arriveAt(2, 64);
  if (warp == 0) waitAt(2, 64), p[100] = box;
}

// ARRIVER_GOES_ON: error: threads race on `box[0]` [shared-race]
__global__ void arriver_goes_on(int* p) {
  __shared__ int box[32];
  if (threadIdx.x < 32) {
    arriveAt(1, 64);
    box[threadIdx.x] = 1;
  } else {
    waitAt(1, 64);
    p[threadIdx.x] = box[threadIdx.x - 32];
  }
}

// The first warp's read is neither the latest nor the latest by another warp when the third writes.
// FORGOTTEN_READER: [shared-race]
__global__ void forgotten_reader(int* p) {
  __shared__ int box;
  if (threadIdx.x == 0) box = 1;
  __syncthreads();
  p[threadIdx.x] = box;
  if (threadIdx.x >= 32) waitAt(1, 64);
  if (threadIdx.x == 64) box = 2;
}

// WRONG_TOTAL: this barrier waits for 96 threads, but 64 arrive with that count [divergent-barrier]
__global__ void wrong_total(int* p) {
  if (threadIdx.x < 64) waitAt(1, 96);
  __syncthreads();
}

// HALF_WARP: only 16 of 32 threads reach this barrier [divergent-barrier]
__global__ void half_warp(int* p) {
  if (threadIdx.x < 48) waitAt(1, 64);
}

// A GPU hangs here.
// RETURNED_WARP: this barrier waits for 64 threads, but 32 arrive with that count [divergent-barrier]
__global__ void returned_warp(int* p) {
  if (threadIdx.x >= 32) return;
  waitAt(1, 64);
}

__device__ void waitAt(int id) { asm volatile("barrier.sync %0;" ::"r"(id) : "memory"); }

__global__ void ok_roles(int* p) {
  __shared__ int box[32];
  if (threadIdx.x >= 100) return;
  for (int i = 0; i < 3; ++i)
    if (threadIdx.x < 32) {
      box[threadIdx.x] = i;
      waitAt(1);
      waitAt(2);
    } else {
      waitAt(1);
      assert(box[threadIdx.x % 32] == i);
      waitAt(2);
    }
}

// With no count it is the whole block's.
__global__ void ok_count_and_none(int* p) {
  __shared__ int box;
  if (threadIdx.x == 0) box = 3;
  threadIdx.x < 32 ? arriveAt(1, 96) : waitAt(1);
  if (threadIdx.x == 95) *p = box;
}

__global__ void ok_votes_from_two_statements(int* p) {
  int count;
  if (threadIdx.x < 32)
    asm volatile("bar.red.popc.u32 %0, 3, 1;" : "=r"(count));
  else
    asm volatile("bar.red.popc.u32 %0, 3, 0;" : "=r"(count));
  assert(count == 32);
}

// Two pairs of warps take turns with one id.
__global__ void ok_turns(int* p) {
  for (int i = 0; i < 4; ++i) {
    if (threadIdx.x / 64 == i % 2) waitAt(1, 64), waitAt(1, 64);
    i < 2 ? __syncthreads() : waitAt(2, 128);
  }
}

__global__ void ok_ring(int* p) {
  for (int i = 0; i < 4; ++i)
    if (threadIdx.x < 64) {
      if (i > 0) waitAt(2, 128);
      arriveAt(1, 128);
    } else {
      waitAt(1, 128);
      if (i < 3) arriveAt(2, 128);
    }
}

// SKIPPED_BY_A_WARP: warning: only 32 of 64 threads reach this barrier [divergent-barrier]
__global__ void skipped_by_a_warp(int* p) {
  if (threadIdx.x < 32) waitAt(1);
}

// SPLIT_WARP: only 16 of 32 threads reach this barrier [divergent-barrier]
__global__ void split_warp(int* p) { threadIdx.x < 16 ? waitAt(1) : waitAt(1); }

// TWO_IDS: error: only 32 of 64 threads reach this barrier [divergent-barrier]
__global__ void two_ids(int* p) { waitAt(1 + threadIdx.x / 32); }

// BARRIER_0_TWICE: [divergent-barrier]
__global__ void barrier_0_twice(int* p) { threadIdx.x < 32 ? waitAt(0) : waitAt(0); }

// ID_16: error: there is no barrier 16 [divergent-barrier]
__global__ void id_16(int* p) { waitAt(threadIdx.x < 64 ? 0 : 16, 64); }

// SHARED_ID: error: groups of threads share barrier {{[01]}}, so the wrong warps can complete it [divergent-barrier]
__global__ void shared_id(int* p) { waitAt(1, 64); }

__global__ void shared_with_block(int* p) {
  if (threadIdx.x < 64) waitAt(0, 64);
  __syncthreads();
}

__global__ void runs_ahead(int* p) {
  for (int i = 0; i < 2; ++i) threadIdx.x < 32 ? waitAt(1, 64) : arriveAt(1, 64);
}

int main(int argc, char** argv) {
  start(argc, argv);
  SCENARIO(ok) {
    ok_handoff<<<1, 96>>>(data);
    ok_chain<<<1, 96>>>(data);
    EXPECT(data[0] == 63 && data[100] == 7);
  }
  RUN(arriver_goes_on, 1, 64);
  RUN(forgotten_reader, 1, 96);
  RUN(wrong_total, 1, 96);
  RUN(half_warp, 1, 64);
  RUN(returned_warp, 1, 64);
  RUN(ok_roles, 2, 160);
  RUN(ok_count_and_none, 2, 96);
  RUN(ok_votes_from_two_statements, 2, 128);
  RUN(ok_turns, 2, 128);
  RUN(ok_ring, 2, 128);
  RUN(skipped_by_a_warp, 1, 64);
  RUN(split_warp, 1, 64);
  RUN(two_ids, 1, 64);
  RUN(barrier_0_twice, 1, 64);
  RUN(runs_ahead, 1, 64);
  RUN(id_16, 1, 128);
  RUN(shared_id, 1, 128);
  RUN(shared_with_block, 1, 128);
  return finish();
}

// CHECK: PASS
// ONE: {{^(1 error, 0 warnings|0 errors, 1 warning)}}
