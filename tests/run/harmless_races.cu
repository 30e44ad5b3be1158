// Two races are only notes: stores of one value, and a store computed from the load that it races with.
// RUN: warpsafe-nvcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=error --implicit-check-not=warning
// RUN: warpsafe run --notes %s -- ok_all_reduce 2>&1 | FileCheck %s --check-prefix=NOTE
// RUN: not %t other_lane 2>&1 | FileCheck %s --check-prefixes=RACE,ONE
// RUN: not %t own_value 2>&1 | FileCheck %s --check-prefixes=RACE,ONE
// RUN: not %t half_a_reduction 2>&1 | FileCheck %s --check-prefixes=RACE,ONE
// RUN: not %t other_load 2>&1 | FileCheck %s --check-prefixes=RACE,ONE
// RUN: not %t second_round 2>&1 | FileCheck %s --check-prefixes=RACE,ONE
// RUN: not %t negative_numbers 2>&1 | FileCheck %s --check-prefixes=RACE,ONE
// RUN: not %t nan_and_number 2>&1 | FileCheck %s --check-prefixes=RACE,ONE
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>

#include "Inputs/scenarios.cuh"

// NOTE: note: this store to `part[0]` is computed from the load that it races with [same-value-write]
// NOTE: 0 errors, 0 warnings, 1 note
// RACE: lanes of one warp race on {{.*}} [warp-race]
template <class T>
__device__ T sumOf(T value, int first = 16) {
  for (int step = first; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
  return value;
}

/// Each lane loads its slot, and `storer` stores what `combine` makes of that to `slot`.
template <class T, class Combine>
__device__ void inPlace(int storer, int slot, Combine combine) {
  __shared__ T part[32];
  part[threadIdx.x] = threadIdx.x;
  __syncthreads();
  const T value = combine(part[threadIdx.x]);
  if (storer < 0 || threadIdx.x == storer) part[slot] = value;
}

__global__ void ok_all_reduce(int*) {
  inPlace<float>(-1, 0, [](float own) { return sumOf(own); });
}
__global__ void ok_doubles(int*) {
  inPlace<double>(3, 9, [](double own) { return sumOf(own); });
}
__global__ void ok_down(int*) {
  inPlace<int>(0, 31, [](int own) {
    for (int step = 16; step > 0; step /= 2) own += __shfl_down_sync(~0u, own, step);
    return own;
  });
}
__global__ void ok_chosen_by_branch(int*) {
  inPlace<int>(-1, 0, [](int own) {
    int beaten = 0;
    if (__any_sync(~0u, own > 30)) beaten = 1;
    return beaten;
  });
}
__global__ void ok_groups(int*) {
  namespace cg = cooperative_groups;
  inPlace<int>(-1, 0, [](int own) { return cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), own, cg::plus<int>()); });
}
__global__ void ok_through_array(int*) {
  inPlace<int>(-1, 0, [](int own) {
    int both[2] = {own, -own};
    for (int& each : both) each = sumOf(each);
    return both[0];
  });
}
__global__ void ok_that_lane(int*) {
  inPlace<int>(0, 1, [](int own) { return __shfl_down_sync(~0u, own, 1); });
}

__global__ void other_lane(int*) {
  inPlace<int>(0, 2, [](int own) { return __shfl_down_sync(~0u, own, 1); });
}
__global__ void own_value(int* p) {
  inPlace<int>(0, 1, [=](int own) { return p[threadIdx.x] = sumOf(own), own; });
}
__global__ void half_a_reduction(int*) {
  inPlace<int>(0, 16, [](int own) { return sumOf(own, 8); });
}
__global__ void other_load(int* p) {
  __shared__ int part[64];
  part[threadIdx.x] = part[threadIdx.x + 32] = 1;
  __syncthreads();
  p[threadIdx.x] = part[threadIdx.x + 32];
  const int sum = sumOf(part[threadIdx.x]);
  if (threadIdx.x == 0) part[33] = sum;
}
// The second round's load comes after the calls that feed the store.
__global__ void second_round(int*) {
  __shared__ int part[32];
  part[threadIdx.x] = 1;
  __syncthreads();
  int sum = 0;
  for (int round = 0; round < 2; ++round) {
    const int own = part[threadIdx.x];
    if (round == 0) sum = sumOf(own);
  }
  if (threadIdx.x == 31) part[0] = sum;
}

template <class T>
__device__ void storeOwn(T value) {
  __shared__ T slot;
  slot = value;
}
__global__ void ok_nans(int*) {
  storeOwn(__uint_as_float(0x7fc00000 + threadIdx.x + (threadIdx.x << 31)));
  storeOwn(__longlong_as_double(0x7ff8000000000000 + threadIdx.x));
  storeOwn(make_float2(1, __uint_as_float(0x7fc00000 + threadIdx.x)));
  storeOwn(sumOf(__ushort_as_half(0x7e00 + threadIdx.x)));
}
__global__ void negative_numbers(int*) { storeOwn<int>(-1 - threadIdx.x); }
__global__ void nan_and_number(int*) { storeOwn(__uint_as_float(0x7f800000 + threadIdx.x)); }

int main(int argc, char** argv) {
  start(argc, argv);
  RUN(ok_all_reduce, 2, 32);
  RUN(ok_doubles, 2, 32);
  RUN(ok_down, 2, 32);
  RUN(ok_chosen_by_branch, 2, 32);
  RUN(ok_groups, 2, 32);
  RUN(ok_through_array, 2, 32);
  RUN(ok_that_lane, 2, 32);
  RUN(ok_nans, 2, 32);
  RUN(other_lane, 2, 32);
  RUN(own_value, 2, 32);
  RUN(half_a_reduction, 2, 32);
  RUN(other_load, 2, 32);
  RUN(second_round, 2, 32);
  RUN(negative_numbers, 2, 32);
  RUN(nan_and_number, 2, 32);
  return finish();
}

// CHECK: PASS
// ONE: {{^(1 error, 0 warnings|0 errors, 1 warning)}}
