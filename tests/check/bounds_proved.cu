// Indices that stay inside, or that only data or some values of an open size would take outside.
// RUN: %verify %s
// RUN: warpsafe check %s | FileCheck %s
// CHECK: A shared index that comes from data
__global__ void guarded_neighbour(int* data) {
  __shared__ int tile[128];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < 127) data[threadIdx.x] = tile[threadIdx.x + 1];
}

__global__ void size_in_bytes(int* data) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

__global__ void index_from_data(const int* in) {
  __shared__ int bins[16];
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[in[threadIdx.x]], 1);
}

__global__ void count_from_data(const int* in, const int* count) {
  __shared__ int few[16];
  for (int i = threadIdx.x; i < *count; i += 128) few[i] = in[i];
}

__global__ void count_is_open(const int* in, int n) {
  __shared__ int few[16];
  if (threadIdx.x < n) few[threadIdx.x] = in[threadIdx.x];
}

__global__ void loop_is_open(const int* in, int n, int k) {
  __shared__ int some[512];
  if (blockIdx.x * 128 + threadIdx.x < n)
    for (int i = threadIdx.x; i < k; i += 128) some[i] = in[i];
}

__global__ void loop_fits_the_launch(const int* in, int n) {
  extern __shared__ int copy[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) copy[i] = in[i];
}

__global__ void caller_gives_the_bytes(const int* in, int rows, int columns) {
  extern __shared__ int padded[];
  for (int i = threadIdx.x; i < (rows + 2) * (columns + 2); i += 64) padded[i] = in[i];
}

__global__ void block_is_open(int* data) {
  __shared__ int most[256];
  most[threadIdx.x] = data[threadIdx.x];
}

void launch(int* data, int n, int k, int warps, int threads, size_t bytes) {
  guarded_neighbour<<<1, 128>>>(data);
  size_in_bytes<<<1, 32 * warps, 32 * warps * sizeof(int)>>>(data);
  index_from_data<<<1, 128>>>(data);
  count_from_data<<<1, 128>>>(data, data + 128);
  count_is_open<<<1, 128>>>(data, n);
  loop_is_open<<<(n + 127) / 128, 128>>>(data, n, k);
  loop_fits_the_launch<<<1, 64, n * sizeof(int)>>>(data, n);
  caller_gives_the_bytes<<<1, 64, bytes>>>(data, n, k);
  block_is_open<<<1, threads>>>(data);
}
