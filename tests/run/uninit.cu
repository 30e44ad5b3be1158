// An unwritten or stale slot is a fault only once its value is used.
// RUN: warpsafe-nvcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=error --implicit-check-not=warning
// RUN: not %t later_block 2>&1 | FileCheck %s --check-prefixes=LATER_BLOCK,ONE
// RUN: not %t as_address 2>&1 | FileCheck %s --check-prefixes=AS_ADDRESS,ONE
// RUN: not %t never_cleared 2>&1 | FileCheck %s --check-prefixes=NEVER_CLEARED,ONE
// RUN: not %t stale 2>&1 | FileCheck %s --check-prefixes=STALE,ONE
// RUN: not %t bitmap 2>&1 | FileCheck %s --check-prefixes=BITMAP,ONE
// RUN: not %t copied_then_used 2>&1 | FileCheck %s --check-prefixes=COPIED_THEN_USED,ONE
// RUN: not %t summed_atomically 2>&1 | FileCheck %s --check-prefixes=UNWRITTEN,ONE
// RUN: not %t printed 2>&1 | FileCheck %s --check-prefixes=UNWRITTEN,ONE
// RUN: not %t to_variable 2>&1 | FileCheck %s --check-prefixes=UNWRITTEN,ONE
// RUN: not %t voted 2>&1 | FileCheck %s --check-prefixes=UNWRITTEN,ONE
// RUN: not %t absent_lane_stored 2>&1 | FileCheck %s --check-prefixes=ABSENT_LANE_STORED,ONE
// RUN: not %t two_causes 2>&1 | FileCheck %s --check-prefix=TWO_CAUSES
// RUN: not %t one_call 2>&1 | FileCheck %s --check-prefixes=ONE_CALL,ONE
#include "Inputs/scenarios.cuh"

__global__ void ok_discarded(int* p) {
  __shared__ int slot[65];
  slot[threadIdx.x] = 1;
  __syncthreads();
  int near[2];
  for (int i = 0; i < 2; ++i) near[i] = slot[threadIdx.x + i];
  p[threadIdx.x] = near[0] + near[1] * (threadIdx.x < 63);
}

struct Padded {
  int key;
  double value;
};
__global__ void ok_padding(int* p) {
  __shared__ Padded from[64], to[64];
  from[threadIdx.x].key = 1;
  from[threadIdx.x].value = 2;
  __syncthreads();
  const Padded copy = from[63 - threadIdx.x];
  if (copy.value > 0) to[threadIdx.x] = copy;
  reinterpret_cast<Padded*>(p)[threadIdx.x] = from[0];
}

__global__ void ok_retiring(int* p) {
  __shared__ int part[64];
  part[threadIdx.x] = 1;
  __syncthreads();
  for (int half = 32; half > 0; half /= 2) {
    if (threadIdx.x >= half) return;
    part[threadIdx.x] += part[threadIdx.x + half];
    __syncthreads();
  }
  assert(part[0] == 64);
}

// What the block before left there does not count.
// LATER_BLOCK: :[[@LINE+6]]:{{.*}} `slot` is used, but no thread has set it [uninit-shared]
// LATER_BLOCK: in block 1 of later_block
__global__ void later_block(int* p) {
  __shared__ int slot;
  if (blockIdx.x == 0 && threadIdx.x == 0) slot = 1;
  __syncthreads();
  if (slot) p[0] = 1;
}

// AS_ADDRESS: [uninit-shared]
__global__ void as_address(int* p) {
  __shared__ int slot;
  p[slot & 7] = 1;
}

// NEVER_CLEARED: [uninit-shared]
// NEVER_CLEARED: this updates it, but gives it no first value
__global__ void never_cleared(int* p) {
  __shared__ int total;
  atomicAdd(&total, 1);
  __syncthreads();
  *p = total;
}

// STALE: `row[0]` is used, but is stale [uninit-shared]
__global__ void stale(int* p) {
  __shared__ int row[64];
  for (int i = 0; i < 2; ++i) {
    row[threadIdx.x] = i;
    __syncthreads();
    p[threadIdx.x] = row[0];
    __syncthreads();
    if (threadIdx.x == 0) return;
  }
}

// BITMAP: `bits` is used, but no thread has set it [uninit-shared]
__global__ void bitmap(int* p) {
  __shared__ int bits;
  atomicOr(&bits, threadIdx.x & 3);
  __syncthreads();
  p[threadIdx.x] = bits;
}

// The first round copies a plane that nothing has filled, and does not look at it.
__global__ void ok_rolling_planes(int* p) {
  __shared__ int older[64], newer[64];
  __shared__ Padded records[2][64];
  __shared__ char marks[2][64];
  records[1][threadIdx.x] = records[0][threadIdx.x];
  marks[1][threadIdx.x] = marks[0][threadIdx.x];
  for (int z = 0; z < 3; ++z) {
    older[threadIdx.x] = 2 * newer[threadIdx.x];
    newer[threadIdx.x] = z;
    __syncthreads();
    if (z > 0) p[threadIdx.x] = newer[63 - threadIdx.x] - older[63 - threadIdx.x];
    __syncthreads();
  }
}

__global__ void ok_reduced_and_dropped(int* p) {
  __shared__ int slot[64];
  if (threadIdx.x < 32) slot[threadIdx.x] = 1;
  const int sum = __reduce_add_sync(~0u, slot[threadIdx.x]);
  if (threadIdx.x == 0) *p = sum;
}

// COPIED_THEN_USED: :[[@LINE+4]]:{{.*}} `first[0]` is used, but no thread has set it [uninit-shared]
// COPIED_THEN_USED: thread 63 uses it here
__global__ void copied_then_used(int* p) {
  __shared__ int first[64], second[64], third[64];
  second[threadIdx.x] = first[threadIdx.x];
  memcpy(&third[threadIdx.x], &second[threadIdx.x], sizeof(int));
  __syncthreads();
  if (threadIdx.x == 63) *p = third[0];
}

// UNWRITTEN: `slot` is used, but no thread has set it [uninit-shared]
__global__ void summed_atomically(int* p) {
  __shared__ int slot, total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, threadIdx.x == 9 ? slot : 1);
  __syncthreads();
  *p = total;
}

__global__ void printed(int* p) {
  __shared__ float slot;
  if (threadIdx.x == 0) printf("%d %f\n", *p, slot);
}

__device__ int outcome;
__global__ void to_variable(int* p) {
  __shared__ int slot;
  outcome = slot;
}

__global__ void voted(int* p) {
  __shared__ int slot;
  const int ayes = __syncthreads_count(__ballot_sync(~0u, threadIdx.x == 40 ? slot : 0));
  if (threadIdx.x == 0) *p = ayes;
}

// ABSENT_LANE_STORED: a value shuffled from lane 20 is used, {{.*}} [warp-mask]
__global__ void absent_lane_stored(int* p) {
  __shared__ int slot[16];
  if (threadIdx.x >= 16) return;
  slot[threadIdx.x] = __shfl_down_sync(~0u, 1, 5);
  __syncwarp();
  *p = slot[15];
}

// Inside one call or macro, threads that collide on a slot and so leave another empty have one cause.
// ONE_CALL: [warp-race]
#define EXCHANGE (row[threadIdx.x / 2] = threadIdx.x, __syncthreads(), row[threadIdx.x])
__global__ void one_call(int* p) {
  __shared__ int row[64];
  p[threadIdx.x] = EXCHANGE;
}

// The last thread's slot is not one that a barrier would fill.
// TWO_CAUSES-DAG: threads race on `row[{{[0-9]+}}]` [shared-race]
// TWO_CAUSES-DAG: `row[64]` is used, but no thread has set it [uninit-shared]
// TWO_CAUSES: 2 errors, 0 warnings
__global__ void two_causes(int* p) {
  __shared__ int row[65];
  row[threadIdx.x] = 1;
  p[threadIdx.x] = row[threadIdx.x + 1];
}

int main(int argc, char** argv) {
  start(argc, argv);
  RUN(ok_discarded, 2, 64);
  RUN(ok_padding, 2, 64);
  RUN(ok_retiring, 2, 64);
  RUN(later_block, 4, 64);
  RUN(as_address, 2, 64);
  RUN(never_cleared, 2, 64);
  RUN(stale, 2, 64);
  RUN(bitmap, 2, 64);
  RUN(ok_rolling_planes, 2, 64);
  RUN(ok_reduced_and_dropped, 2, 64);
  RUN(copied_then_used, 2, 64);
  RUN(summed_atomically, 2, 64);
  RUN(printed, 2, 64);
  RUN(to_variable, 2, 64);
  RUN(voted, 2, 64);
  RUN(absent_lane_stored, 2, 64);
  RUN(one_call, 2, 64);
  RUN(two_causes, 2, 64);
  return finish();
}

// CHECK: PASS
// ONE: {{^(1 error, 0 warnings|0 errors, 1 warning)}}
