// Three kernels that spend nearly all their instructions in one ragged loop, so that the profile's lane efficiency can
// be set beside a profiler's threads per instruction, which is for a whole kernel.
#include "timed.cuh"

constexpr int kItems = 1 << 14;

__global__ void collatz(int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int steps = 0;
#pragma unroll 1
  for (unsigned long long n = i + 2; n != 1; ++steps) n = (n & 1) * (3 * n + 1) + (~n & 1) * (n >> 1);
  out[i] = steps;
}

__global__ void mandelbrot(int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float cx = i % 128 * (3.f / 128) - 2, cy = i / 128 * (3.f / 128) - 1.5f;
  float x = 0, y = 0;
  int steps = 0;
#pragma unroll 1
  while ((steps < 1024) & (x * x + y * y < 4)) {
    const float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    ++steps;
  }
  out[i] = steps;
}

__global__ void walk(int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = out[i], draw = 0;
#pragma unroll 1
  do {
    state = state * 747796405u + 2891336453u;
    draw = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
  } while (draw >= 1u << 24);
  out[i] = state;
}

int main() {
  collatz<<<kItems / 128, 128>>>(managedNoise(kItems, 1));
  mandelbrot<<<kItems / 128, 128>>>(managedNoise(kItems, 1));
  walk<<<kItems / 128, 128>>>(managedNoise(kItems, 1 << 24));
  return cudaDeviceSynchronize() != cudaSuccess;
}
