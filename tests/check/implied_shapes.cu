// With no launch, a block has the shape that the kernel's text implies.
// RUN: %verify %s
// RUN: not warpsafe check --no-repairs %s | FileCheck %s
// CHECK: of the launch <<<{{.*}}, (16, 16)>>>
// CHECK: Where nothing launches a kernel, its block is taken to have the shape
#include <cub/block/block_reduce.cuh>

template <bool Waits>
__device__ void product(const float* a, float* c, int n) {
  __shared__ float as[16][16];
  const int x = threadIdx.x, y = threadIdx.y;
  for (int t = 0; t < n; t += 16) {
    as[y][x] = a[y * n + t + x];  // expect: error shared-race
    __syncthreads();
    for (int k = 0; k < 16; ++k) c[y * n + x] += as[k][x];
    if (Waits) __syncthreads();
  }
}
__global__ void tiles(const float* a, float* c, int n) { product<true>(a, c, n); }
__global__ void tiles_with_a_fault(const float* a, float* c) { product<false>(a, c, 64); }

__global__ void padded_transpose(const float* in, float* out, int width) {
  __shared__ float tile[32][33];
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * width + x];
  __syncthreads();
  for (int j = 0; j < 32; j += 8) out[(y + j) * width + x] = tile[threadIdx.x][threadIdx.y + j];
}

__global__ void flat_tile(float* data) {
  __shared__ float tile[256];
  tile[threadIdx.y * 16 + threadIdx.x] = data[threadIdx.y * 16 + threadIdx.x];
  __syncthreads();
  data[threadIdx.y * 16 + threadIdx.x] = tile[threadIdx.x * 16 + threadIdx.y];
}

__global__ void tree(const int* in, int* out, int n) {
  __shared__ int s[256];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  s[threadIdx.x] = i < n ? in[i] : 0;
  for (int half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) s[threadIdx.x] += s[threadIdx.x + half];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}

__global__ void halo(const int* in, int* out) {
  __shared__ int s[128 + 2 * 3];
  const int i = blockIdx.x * blockDim.x + threadIdx.x, own = threadIdx.x + 3;
  s[own] = in[i];
  if (threadIdx.x < 3) {
    s[own - 3] = in[i - 3];
    s[own + 128] = in[i + 128];
  }
  __syncthreads();
  for (int k = -3; k <= 3; ++k) out[i] += s[own + k];
}

__global__ void two_to_a_thread(int* data) {
  __shared__ int s[512];
  s[2 * threadIdx.x] = s[2 * threadIdx.x + 1] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = s[511 - threadIdx.x];
}

__global__ void strided(int* data) {
  __shared__ int s[1000];
  for (int i = threadIdx.x; i < 1000; i += 192) s[i] = i;
  __syncthreads();
  *data = s[999];
}

__global__ void with_cub(int* data) {
  using Reduce = cub::BlockReduce<int, 96>;
  __shared__ Reduce::TempStorage storage;
  const int sum = Reduce(storage).Sum(data[threadIdx.x]);
  if (threadIdx.x == 0) *data = sum;
}

__global__ void __launch_bounds__(256) with_bounds(int* data) {
  __shared__ int sums[8];
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = sums[7];
}

// What only the first warp does says nothing of the block.
__global__ void first_warp_fills(int* data) {
  __shared__ int s[32];
  if (threadIdx.x < 32) s[threadIdx.x] = 1;
  __syncwarp();
  data[threadIdx.x] = s[0];  // expect: warning shared-race
}

__global__ void flat_square(float* data) {
  __shared__ float tile[32 * 32];
  const int row = threadIdx.x / 32, column = threadIdx.x % 32;
  tile[row * 32 + column] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[column * 32 + row];
}

__global__ void filled_by_vectors(float4* data) {
  __shared__ alignas(16) float s[1024];
  reinterpret_cast<float4*>(s)[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x].x = s[1023 - threadIdx.x];
}

__global__ void four_items_each(float* data) {
  __shared__ float s[512];
  for (int k = 0; k < 4; ++k) s[threadIdx.x + k * 128] = data[threadIdx.x + k * 128];
  __syncthreads();
  for (int k = 0; k < 4; ++k) data[threadIdx.x + k * 128] = s[511 - threadIdx.x - k * 128];
}

// It has room for any block, and so must be right for each.
__global__ void adapts_to_its_block(int* data) {
  __shared__ int sums[32];
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = data[blockIdx.x * blockDim.x + threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = sums[threadIdx.x % 32];  // expect: warning uninit-shared
}

__global__ void warp_to_a_row(float* x, int rows) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row < rows) x[row * 32 + threadIdx.x] += __shfl_xor_sync(0xffffffff, x[row * 32 + threadIdx.x], 16);
}

// Written for 32 by 8: a counter's factor tells the rows apart.
__global__ void four_rows_each(float* x, int n) {
  __shared__ float s[32][32];
  for (int j = 0; j < 4; j++) s[threadIdx.y + 8 * j][threadIdx.x] = x[(threadIdx.y + 8 * j) * n + threadIdx.x];
  __syncthreads();
  for (int j = 0; j < 4; j++) x[(threadIdx.y + 8 * j) * n + threadIdx.x] = s[threadIdx.x][threadIdx.y + 8 * j];
}
