// A histogram by shared atomics, added up by global ones. Usage: [count, default 16777216]
#include "timed.cuh"

constexpr int kBins = 256, kItems = 16;

__global__ void histogram(const int* in, int* out) {
  __shared__ int bins[kBins];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int k = 0; k < kItems; ++k) atomicAdd(&bins[in[(blockIdx.x * kItems + k) * kBins + threadIdx.x]], 1);
  __syncthreads();
  atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 1 << 24;
  int *in = managedNoise(n, kBins), *out = managedNoise(kBins, 1);
  const double seconds = secondsOf([&] { histogram<<<n / kBins / kItems, kBins>>>(in, out); });
  for (int i = 0; i < n; ++i) out[in[i]] -= 2;
  bool right = true;
  for (int bin = 0; bin < kBins; ++bin) right &= out[bin] == 0;
  return verdict(right, seconds);
}
