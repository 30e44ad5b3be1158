// The end of a program of generated kernels. It follows their table, `kLaunches`.
//
// Each argument is one launch, as "kernel,n,m,threads,data". It prints that, and a hash of the output or
// that the launch was refused.
#include <stdio.h>

constexpr int kInputs = 1024;
constexpr int kOutputs = 1024;

// Kernels look at no more than the low three bits, so a few seeds cover most of what data can make them do.
static void fill(int* in, unsigned seed) {
  unsigned state = seed * 2654435761U + 1;
  const auto next = [&] { return (state = state * 1664525 + 1013904223) >> 24; };
  const int common = next() % 8;
  const unsigned odds[] = {256, 256, 0, 4, 32, 128};
  for (int index = 0; index < kInputs; ++index) {
    const bool differs = next() < odds[seed % 6] || (index < 4 && seed % 12 >= 6);
    in[index] = differs ? next() % 8 : common;
  }
}

int main(int count, char** words) {
  int* in = nullptr;
  unsigned* out = nullptr;
  cudaMallocManaged(&in, kInputs * sizeof(int));
  cudaMallocManaged(&out, kOutputs * sizeof(unsigned));
  for (int word = 1; word < count; ++word) {
    int kernel = 0, n = 0, m = 0, threads = 0, data = 0;
    if (sscanf(words[word], "%d,%d,%d,%d,%d", &kernel, &n, &m, &threads, &data) != 5) return 2;
    fill(in, data);
    for (int index = 0; index < kOutputs; ++index) out[index] = 0;
    kLaunches[kernel](in, out, n, m, threads);
    if (cudaGetLastError() != cudaSuccess) {
      printf("%s refused\n", words[word]);
      continue;
    }
    if (cudaDeviceSynchronize() != cudaSuccess) return 2;
    unsigned hash = 0;
    for (int index = 0; index < kOutputs; ++index) hash = (hash ^ out[index]) * 16777619 + (hash >> 15);
    printf("%s %08x\n", words[word], hash);
  }
}
