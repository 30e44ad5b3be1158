// RUN: %verify %s --block=128
#include <cuda_pipeline.h>

__global__ void no_barrier(int* out) {
  __shared__ int s[128];
  s[threadIdx.x] = out[threadIdx.x];
  out[threadIdx.x] = s[127 - threadIdx.x];  // expect: error shared-race
}

__global__ void reused_in_the_next_iteration(int* out, int rounds) {
  __shared__ int s[128];
  for (int i = 0; i < rounds; ++i) {
    s[threadIdx.x] = i;  // expect: error shared-race
    __syncthreads();
    out[threadIdx.x] += s[threadIdx.x ^ 64];
  }
}

__global__ void barrier_is_conditional(int* out, bool careful) {
  __shared__ int s[128];
  s[threadIdx.x] = 1;
  if (careful) __syncthreads();
  out[threadIdx.x] = s[threadIdx.x ^ 64];  // expect: error shared-race
}

// The first few iterations are no guide to the rest.
__global__ void only_in_a_late_iteration(int* out, int rounds) {
  __shared__ int s[128];
  for (int i = 0; i < rounds; ++i) {
    s[threadIdx.x] = i;
    if (i != 90) __syncthreads();
    out[threadIdx.x] += s[threadIdx.x ^ 64];  // expect: warning shared-race
    __syncthreads();
  }
}

__global__ void parts_overlap(char* out) {
  extern __shared__ char pool[];
  reinterpret_cast<float*>(pool)[threadIdx.x] = 1;
  pool[500 + threadIdx.x] = *out;  // expect: error shared-race
}

__global__ void plain_against_atomic(int* out) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, 1);
  *out = total;  // expect: error shared-race
}

__global__ void lockstep_assumed(int* out) {
  __shared__ volatile int s[128];
  s[threadIdx.x] = __shfl_sync(0xffffffff, 1, 0);
  __ballot_sync(0xffffffff, 1);
  out[threadIdx.x] = s[threadIdx.x ^ 1];  // expect: error warp-race
}

__global__ void mask_orders_too_few(int* out) {
  __shared__ int s[128];
  s[threadIdx.x] = 1;
  __syncwarp(0xffffu << (threadIdx.x & 16));
  out[threadIdx.x] = s[threadIdx.x ^ 16];  // expect: error warp-race
}

__global__ void copy_waited_for_after_the_barrier(int* data) {
  __shared__ int s[128];
  __pipeline_memcpy_async(&s[threadIdx.x], &data[threadIdx.x], 4);
  __pipeline_commit();
  __syncthreads();
  __pipeline_wait_prior(0);
  data[threadIdx.x] = s[threadIdx.x ^ 64];  // expect: error shared-race
}

__global__ void a_fence_is_no_barrier(int* out) {
  __shared__ int s[128];
  s[threadIdx.x] = 1;
  __threadfence_block();
  out[threadIdx.x] = s[127 - threadIdx.x];  // expect: error shared-race
}

// The first steps race only within warps, but `__syncwarp` would not be enough.
__global__ void widening_steps(int* out) {
  __shared__ int s[128];
  s[threadIdx.x] = 1;
  for (int step = 1; step < 128; step *= 2) {
    __syncthreads();
    s[threadIdx.x] += s[threadIdx.x ^ step];  // expect: error shared-race
  }
  *out = s[threadIdx.x];
}
