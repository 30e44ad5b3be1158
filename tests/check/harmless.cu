// What looks like a race or an unwritten value and is none, each beside its near miss.
// RUN: %verify %s --notes --block=32
__global__ void all_reduce(float* data) {
  __shared__ float part[32];
  part[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  float sum = part[threadIdx.x];
  for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  if (threadIdx.x == 5) part[0] = sum;  // expect: note same-value-write
}

__global__ void stores_from_another_load(float* data) {
  __shared__ float part[32];
  part[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  part[threadIdx.x ^ 2] = __shfl_xor_sync(~0u, part[threadIdx.x], 1);  // expect: error warp-race
}

__global__ void only_copies_the_first_plane(const float* in, float* out) {
  __shared__ float older[32], newer[32];
  for (int z = 0; z < 8; ++z) {
    older[threadIdx.x] = newer[threadIdx.x];
    newer[threadIdx.x] = in[z * 32 + threadIdx.x];
    __syncthreads();
    if (z > 0) out[z * 32 + threadIdx.x] = newer[31 - threadIdx.x] - older[31 - threadIdx.x];
    __syncthreads();
  }
}

__global__ void uses_the_copy(const float* in, float* out) {
  __shared__ float older[32], newer[32];
  older[threadIdx.x] = newer[threadIdx.x];  // expect: error uninit-shared
  __syncthreads();
  out[threadIdx.x] = older[31 - threadIdx.x];
}

__global__ void prints_it() {
  __shared__ int count;
  if (threadIdx.x == 0) printf("%d\n", count);  // expect: error uninit-shared
}

__global__ void polls_a_flag(int* out) {
  __shared__ volatile int flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == 1) flag = 1;
  while (!flag) {
  }
  *out = 1;
}

__global__ void reads_a_flag_once(int* out) {
  __shared__ volatile int flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == 1) flag = 1;
  *out = flag;  // expect: error warp-race
}

// It reads back who won, and so relies on lockstep rather than waiting for anybody.
__global__ void stores_until_it_wins(int* out) {
  __shared__ volatile int owner;
  do owner = threadIdx.x;  // expect: error warp-race
  while (owner != threadIdx.x);
  *out = 1;
}
