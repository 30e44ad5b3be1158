// Error checks, memory and input for the examples.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>

inline void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "error: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

/// An array that host and device both see.
template <class T>
auto managedArray(int size) {
  T* data = nullptr;
  check(cudaMallocManaged(&data, size * sizeof(T)));
  return std::unique_ptr<T[], cudaError_t (*)(void*)>(data, cudaFree);
}

/// The same numbers on every run.
template <class Engine = std::mt19937>
Engine repeatableRandom() {
  return Engine(1);  // NOLINT(bugprone-random-generator-seed): that is the point.
}
