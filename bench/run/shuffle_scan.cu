// A running sum over each block by shuffles, with one shared slot for each warp. Usage: [count, default 4194304]
#include "timed.cuh"

constexpr int kBlock = 256;

__device__ int scanWarp(int value) {
  for (int step = 1; step < 32; step *= 2) {
    const int before = __shfl_up_sync(0xffffffff, value, step);
    if (threadIdx.x % 32 >= step) value += before;
  }
  return value;
}

__global__ void scan(const int* in, int* out) {
  __shared__ int totals[kBlock / 32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, i = blockIdx.x * kBlock + threadIdx.x;
  const int sum = scanWarp(in[i]);
  if (lane == 31) totals[warp] = sum;
  __syncthreads();
  const int ahead = scanWarp(lane < warp ? totals[lane] : 0);
  out[i] = sum + __shfl_sync(0xffffffff, ahead, 31);
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 1 << 22;
  int *in = managedNoise(n, 7), *out = managedNoise(n, 1);
  const double seconds = secondsOf([&] { scan<<<n / kBlock, kBlock>>>(in, out); });
  bool right = true;
  for (int i = 0; i < n; ++i) right &= out[i] == in[i] + (i % kBlock ? out[i - 1] : 0);
  return verdict(right, seconds);
}
