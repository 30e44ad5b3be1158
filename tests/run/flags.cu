// A volatile flag that is polled in a loop counts as a relaxed atomic, and nothing else that is volatile does.
// RUN: warpsafe-nvcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=error --implicit-check-not=warning
// RUN: not %t no_fences 2>&1 | FileCheck %s --check-prefixes=MESSAGE,ONE
// RUN: not %t plain_store 2>&1 | FileCheck %s --check-prefixes=FLAG,ONE
// RUN: not %t looks_once 2>&1 | FileCheck %s --check-prefixes=FLAG,ONE
// RUN: not %t data_beside_flag 2>&1 | FileCheck %s --check-prefixes=DATA_BESIDE_FLAG,ONE
// RUN: not %t reads_back 2>&1 | FileCheck %s --check-prefixes=LOCKSTEP,ONE
// RUN: not %t sorts 2>&1 | FileCheck %s --check-prefixes=LOCKSTEP,ONE
// RUN: not %t loop_of_barriers 2>&1 | FileCheck %s --check-prefixes=FLAG,ONE
#include "Inputs/scenarios.cuh"

template <bool kFenced = true, class Wait>
__device__ void send(int* p, int sender, Wait wait) {
  __shared__ int message;
  __shared__ volatile int flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == sender) {
    message = 42;
    if (kFenced) __threadfence_block();
    flag = 1;
  } else if (threadIdx.x % 32 == 7) {
    wait(flag);
    if (kFenced) __threadfence_block();
    p[threadIdx.x] = message;
  }
}

struct Spin {
  __device__ void operator()(volatile int& flag) const {
    while (!flag) {
    }
  }
};

__global__ void ok_sender_first(int* p) { send(p, 0, Spin()); }
__global__ void ok_sender_last(int* p) { send(p, 63, Spin()); }

__global__ void ok_looks_ahead(int* p) {
  send(p, 0, [](volatile int& flag) {
    for (int seen = flag; seen != 1;) seen = flag;
  });
}

__global__ void ok_breaks(int* p) {
  send(p, 63, [](volatile int& flag) {
    for (int tries = 0;; ++tries) {
      if (flag == 1 && tries >= 0) break;
      __nanosleep(tries);
    }
  });
}

__global__ void ok_chain_of_warps(int* p) {
  extern __shared__ int pool[];
  volatile int* ready = pool + 4;
  const int warp = threadIdx.x / 32;
  if (threadIdx.x < 4) ready[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x % 32 != 0) return;
  while (warp < 3 && !ready[warp + 1]) {
  }
  __threadfence_block();
  pool[warp] = warp < 3 ? pool[warp + 1] + 1 : 1;
  __threadfence_block();
  ready[warp] = 1;
  assert(pool[warp] == 4 - warp);
}

__global__ void ok_unlocks_by_store(int* p) {
  __shared__ int lock, count;
  if (threadIdx.x == 0) lock = count = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence_block();
  ++count;
  __threadfence_block();
  *(volatile int*)&lock = 0;
}

__device__ volatile int announced = 0;
__global__ void ok_global_flag(int* p) {
  __shared__ int message;
  if (threadIdx.x == 63) message = 1, __threadfence(), announced = 1;
  if (threadIdx.x == 0) Spin()(announced), __threadfence(), *p = message;
}

// The first stores come before anything has polled.
__global__ void ok_search(int* p) {
  __shared__ volatile int found;
  if (threadIdx.x == 0) found = 0;
  __syncthreads();
  if (threadIdx.x < 2) found = 1 + threadIdx.x;
  if (threadIdx.x < 2) return;
  for (int i = threadIdx.x; i < 4096 && !found; i += 64)
    if (p[i] == 2000) found = i;
}

// MESSAGE: threads race on `message` [shared-race]
__global__ void no_fences(int* p) { send<false>(p, 63, Spin()); }

// FLAG: threads race on `flag` [shared-race]
__global__ void plain_store(int* p) {
  __shared__ int flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == 63) flag = 1;
  if (threadIdx.x == 0) Spin()(flag);
}

__global__ void looks_once(int* p) {
  __shared__ volatile int flag;
  if (threadIdx.x == 0) flag = 1;
  if (threadIdx.x == 63 && flag) *p = 1;
}

__global__ void loop_of_barriers(int* p) {
  __shared__ volatile int flag;
  int round = 0;
  do {
    if (threadIdx.x == 0) flag = 0;
    __syncthreads();
    if (threadIdx.x == 9 && ++round < 2) flag = 1;
    __syncthreads();
  } while (flag);
}

// DATA_BESIDE_FLAG: lanes of one warp race on `pool[{{[0-9]+}}]` [warp-race]
__global__ void data_beside_flag(int* p) {
  __shared__ volatile int pool[65];
  pool[threadIdx.x] = 1;
  if (threadIdx.x == 0) pool[64] = 1;
  __syncthreads();
  Spin()(pool[64]);
  if (threadIdx.x < 16) pool[threadIdx.x] += pool[threadIdx.x + 1];
}

// LOCKSTEP: [warp-race]
__global__ void reads_back(int* p) {
  __shared__ volatile int owner;
  do {
    owner = threadIdx.x;
  } while (owner != threadIdx.x);
}

__global__ void sorts(int* p) {
  __shared__ volatile int row[32];
  row[threadIdx.x] = 32 - threadIdx.x;
  __syncwarp();
  for (int i = threadIdx.x; i > 0 && row[i - 1] > 5; --i) row[i] = i;
}

int main(int argc, char** argv) {
  start(argc, argv);
  RUN(ok_sender_first, 1, 64);
  RUN(ok_sender_last, 1, 64);
  RUN(ok_looks_ahead, 1, 64);
  RUN(ok_breaks, 1, 64);
  RUN(ok_unlocks_by_store, 1, 64);
  RUN(ok_global_flag, 1, 64);
  RUN(ok_search, 1, 64);
  RUN(ok_chain_of_warps, 2, 128, 32);
  RUN(no_fences, 1, 64);
  RUN(plain_store, 1, 64);
  RUN(looks_once, 1, 64);
  RUN(loop_of_barriers, 1, 64);
  RUN(data_beside_flag, 1, 64);
  RUN(reads_back, 1, 32);
  RUN(sorts, 1, 32);
  return finish();
}

// CHECK: PASS
// ONE: {{^(1 error, 0 warnings|0 errors, 1 warning)}}
