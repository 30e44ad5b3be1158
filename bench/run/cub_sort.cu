// Sorts each run of 1,024 keys with cub::BlockRadixSort. Usage: [count, default 1048576]
#include <algorithm>
#include <cub/block/block_radix_sort.cuh>

#include "timed.cuh"

constexpr int kBlock = 256, kItems = 4, kRun = kBlock * kItems;

__global__ void sortRuns(const int* in, int* out) {
  using Sort = cub::BlockRadixSort<int, kBlock, kItems>;
  __shared__ Sort::TempStorage storage;
  const int first = blockIdx.x * kRun + threadIdx.x * kItems;
  int keys[kItems];
  for (int k = 0; k < kItems; ++k) keys[k] = in[first + k];
  Sort(storage).Sort(keys);
  for (int k = 0; k < kItems; ++k) out[first + k] = keys[k];
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 1 << 20;
  int *in = managedNoise(n, 1 << 24), *out = managedNoise(n, 1);
  const double seconds = secondsOf([&] { sortRuns<<<n / kRun, kBlock>>>(in, out); });
  for (int i = 0; i < n; i += kRun) std::sort(in + i, in + i + kRun);
  return verdict(std::equal(in, in + n, out), seconds);
}
