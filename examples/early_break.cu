// Each thread adds up one column of staged rows, and stops once its total passes a limit.
// A thread that stops leaves the others waiting at the barriers, and no longer fills its slot.
#include <cstdio>

constexpr int kBlock = 128;
constexpr int kRows = 20;

__global__ void sum_until(const int* data, int* totals, int limit) {
  __shared__ int row[kBlock];
  int total = 0;
  for (int i = 0; i < kRows; i++) {
    row[threadIdx.x] = data[i * kBlock + threadIdx.x];
    __syncthreads();
    total += row[(threadIdx.x + 33) % kBlock];
    if (total > limit) break;
    __syncthreads();
  }
  totals[threadIdx.x] = total;
}

int main() {
  const int limit = 400;
  int *data, *totals;
  cudaMallocManaged(&data, kRows * kBlock * sizeof(int));
  cudaMallocManaged(&totals, kBlock * sizeof(int));
  for (int i = 0; i < kRows * kBlock; i++) data[i] = i * 37 % 101;

  sum_until<<<1, kBlock>>>(data, totals, limit);
  bool ok = cudaDeviceSynchronize() == cudaSuccess;

  for (int t = 0; t < kBlock; t++) {
    int want = 0;
    for (int i = 0; i < kRows && want <= limit; i++) want += data[i * kBlock + (t + 33) % kBlock];
    ok = ok && totals[t] == want;
  }
  std::puts(ok ? "PASS" : "FAIL");
  return !ok;
}
