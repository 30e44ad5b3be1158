// A launch that cannot start is a finding. Neither it nor a kernel that always traps proves anything.
// RUN: %verify %s -arch=sm_90
#include <cassert>

__global__ void too_large() {
  if (threadIdx.x != threadIdx.y) __syncthreads();  // expect: undecided
}
__global__ void __launch_bounds__(128) bounded() { __syncthreads(); }
__global__ void __cluster_dims__(2, 1, 1) paired() {}
__global__ void no_site() {}
__global__ void opts_in() {}

void launch(int n) {
  too_large<<<1, dim3(64, 64)>>>();  // expect: error bad-launch
  bounded<<<1, 256>>>();  // expect: error bad-launch
  paired<<<3, 32>>>();  // expect: error bad-launch
  no_site<<<0, 32>>>();  // expect: error bad-launch
  no_site<<<dim3(1, 70000), 32>>>();  // expect: error bad-launch
  no_site<<<1, dim3(1, 1, 128)>>>();  // expect: error bad-launch
  no_site<<<1, 32, 49 << 10>>>();  // expect: error bad-launch
  opts_in<<<1, 32, 1 << 20>>>();  // expect: error bad-launch
  if (n > 1024) no_site<<<1, n>>>();  // expect: error bad-launch

  bounded<<<1, 128>>>();
  no_site<<<n, n, n>>>();
  no_site<<<(n + 255) / 256, 1024>>>();
  paired<<<4, 32>>>();
  no_site<<<1, dim3(32, 32), 48 << 10>>>();
  cudaFuncSetAttribute(opts_in, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 << 10);
  opts_in<<<1, 32, 200 << 10>>>();
  int most;
  cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
  if (256 << 10 <= most) opts_in<<<1, 32, 256 << 10>>>();
  if (n > 4 && n < 4) no_site<<<1, 2048>>>();
}

__device__ void unsupported() { assert(0 && "not on this hardware"); }

__global__ void traps_in_a_helper(int* data) {
  __shared__ int tile[128];  // expect: undecided
  unsupported();
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[127 - threadIdx.x];
}

__global__ void traps_at_once() {
  __trap();
  if (threadIdx.x < 5) __syncthreads();  // expect: undecided
}

__global__ void rejects_its_launch() {
  assert(blockDim.x == 256);
  if (threadIdx.x < 5) __syncthreads();  // expect: undecided
}
void launch_rejected() { rejects_its_launch<<<1, 128>>>(); }

// One instance that runs is enough.
template <int N>
__global__ void traps_if_odd() {
  if (N % 2) unsupported();
  __syncthreads();
}
template __global__ void traps_if_odd<1>();
template __global__ void traps_if_odd<2>();
