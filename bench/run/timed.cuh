// What the benchmark kernels share: seeded input, and the time of a launch once it is warm.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>

inline int* managedNoise(int count, int limit) {
  int* values = nullptr;
  cudaMallocManaged(&values, sizeof(int) * count);
  unsigned state = 1;
  for (int i = 0; i < count; ++i) values[i] = ((state = state * 1664525u + 1013904223u) >> 8) % limit;
  return values;
}

template <class Launch>
double secondsOf(Launch launch) {
  std::chrono::duration<double> took{};
  for (int round = 0; round < 2; ++round) {
    const auto start = std::chrono::steady_clock::now();
    launch();
    cudaDeviceSynchronize();
    took = std::chrono::steady_clock::now() - start;
  }
  return took.count();
}

inline int verdict(bool right, double seconds) {
  std::printf("%s kernel_seconds=%.6f\n", right ? "PASS" : "FAIL", seconds);
  return !right;
}
