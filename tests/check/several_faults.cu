// One fault does not hide another, on one buffer or in one kernel's launches.
// RUN: %verify %s
// RUN: %verify %s -DLARGEST_FIRST
#include <initializer_list>
#ifdef LARGEST_FIRST
#define SIZES 256, 32, 16, 8
#else
#define SIZES 8, 16, 32, 256
#endif

__global__ void unwritten_then_racing(int* data) {
  __shared__ int s[129];
  s[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = s[threadIdx.x + 1];  // expect: error uninit-shared
  __syncthreads();
  s[threadIdx.x] = 2;
  data[threadIdx.x] += s[127 - threadIdx.x];  // expect: error shared-race
}

__global__ void two_missing_barriers(int* data) {
  __shared__ int s[128];
  s[threadIdx.x] = 1;
  data[threadIdx.x] = s[127 - threadIdx.x];  // expect: error shared-race
  __syncthreads();
  s[threadIdx.x] = 2;
  data[threadIdx.x] += s[threadIdx.x ^ 64];  // expect: error shared-race
}

__global__ void permute(const int* to, int* data) {
  __shared__ int tile[256];
  tile[to[threadIdx.x]] = data[threadIdx.x];
  __syncwarp();
  data[threadIdx.x] = tile[threadIdx.x];  // expect: error shared-race
}

void launch(int* to, int* data) {
  unwritten_then_racing<<<1, 128>>>(data);
  two_missing_barriers<<<1, 128>>>(data);
  for (int n : {SIZES}) permute<<<1, n>>>(to, data);
}

// One cause, whose calls go wrong under different launches. The finding names them all.
// RUN: not warpsafe check --no-repairs %s | FileCheck %s
__global__ void split(int n) {
  if (threadIdx.x < 5) {
    // CHECK: [[@LINE+1]] |     if (n == 2) __syncwarp();
    if (n == 2) __syncwarp();
    if (n == 1) __syncwarp();  // expect: error warp-mask
  }
}
void launch_split() {
  split<<<1, 32>>>(1);
  split<<<1, 32>>>(2);
}
