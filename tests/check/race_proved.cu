// RUN: %verify %s
#include <cuda_pipeline.h>

// With no launch, this holds for every block of whole warps.
__global__ void tree(int* data) {
  extern __shared__ int part[];
  part[threadIdx.x] = data[threadIdx.x];
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
  }
  if (threadIdx.x == 0) *data = part[0];
}

__global__ void two_buffers_one_barrier(int* data, int rounds) {
  __shared__ int s[2][128];
  for (int i = 0; i < rounds; ++i) {
    s[i % 2][threadIdx.x] = data[i];
    __syncthreads();
    data[threadIdx.x] += s[i % 2][127 - threadIdx.x];
  }
}

__global__ void fetches_ahead(int* data, int tiles) {
  __shared__ int s[2][128];
  __pipeline_memcpy_async(&s[0][threadIdx.x], data, 4);
  __pipeline_commit();
  for (int k = 0; k < tiles; ++k) {
    __pipeline_wait_prior(0);
    __syncthreads();
    if (k + 1 < tiles) __pipeline_memcpy_async(&s[(k + 1) % 2][threadIdx.x], data + k, 4);
    __pipeline_commit();
    data[threadIdx.x] += s[k % 2][127 - threadIdx.x];
  }
}

__global__ void histogram(const unsigned char* in, int* out, int n) {
  __shared__ int bins[256];
  for (int i = threadIdx.x; i < 256; i += blockDim.x) bins[i] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(&bins[in[i]], 1);
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}

__global__ void within_each_warp(int* out, int rows) {
  __shared__ int s[128];
  if (blockIdx.x * 4 + threadIdx.x / 32 >= rows) return;
  s[threadIdx.x] = 1;
  __syncwarp();
  out[threadIdx.x] = s[threadIdx.x ^ 1];
}

__global__ void vectors_and_bytes(char* out) {
  __shared__ union {
    int4 wide[128];
    char bytes[2048];
  } s;
  s.wide[threadIdx.x] = make_int4(1, 2, 3, 4);
  out[0] = s.bytes[threadIdx.x * 16 + 5];
  __syncthreads();
  out[1] = s.bytes[threadIdx.x];
}

__global__ void everyone_stores_the_same(int* data) {
  __shared__ int found;
  found = 0;
  __syncthreads();
  if (data[threadIdx.x]) found = 1;
  __syncthreads();
  data[threadIdx.x] = found;
}

__global__ void barrier_and_use_under_one_flag(int* out, bool mirror) {
  __shared__ int s[128];
  s[threadIdx.x] = 1;
  if (mirror) __syncthreads();
  out[threadIdx.x] = s[mirror ? 127 - threadIdx.x : threadIdx.x];
}

__global__ void rows_of_any_length(float* data, int length) {
  extern __shared__ float row[];
  for (int i = threadIdx.x; i < length; i += blockDim.x) row[i] = data[i];
  __syncthreads();
  for (int i = threadIdx.x % 32; i < length; i += 32) data[threadIdx.x] += row[i];
}

void launch(int* p, int n, bool flag) {
  two_buffers_one_barrier<<<n, 128>>>(p, n);
  fetches_ahead<<<n, 128>>>(p, n);
  histogram<<<n, 128>>>(nullptr, p, n);
  within_each_warp<<<n, 128>>>(p, n);
  vectors_and_bytes<<<n, 128>>>(reinterpret_cast<char*>(p));
  everyone_stores_the_same<<<n, 128>>>(p);
  barrier_and_use_under_one_flag<<<n, 128>>>(p, flag);
  rows_of_any_length<<<1, 128, n * 4>>>(nullptr, n);
}

__global__ void ring_of_three(int* data, int rounds) {
  __shared__ int s[3][128];
  for (int i = 0, stage = 0; i < rounds; ++i) {
    s[stage][threadIdx.x] = i;
    __syncthreads();
    data[threadIdx.x] += s[stage][127 - threadIdx.x];
    if (++stage == 3) stage = 0;
  }
}
void launch_ring(int* p, int n) { ring_of_three<<<1, 128>>>(p, n); }

__global__ void set_plainly_or_atomically(int* data) {
  __shared__ int flag;
  if (threadIdx.x % 2)
    flag = 1;
  else
    atomicExch(&flag, 1);
  __syncthreads();
  *data = flag;
}
void launch_set(int* p) { set_plainly_or_atomically<<<1, 128>>>(p); }
