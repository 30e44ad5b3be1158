// Prints a call's result, then what it left for `cudaGetLastError`.
#pragma once

#include <cstdio>

inline void show(const char* call, cudaError_t result) {
  printf("%s: %s", call, cudaGetErrorName(result));
  printf(", %s\n", cudaGetErrorName(cudaGetLastError()));
  fflush(stdout);
}
#define T(...) show(#__VA_ARGS__, __VA_ARGS__);
#define V(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__));
#define LAUNCH(...) __VA_ARGS__, show(#__VA_ARGS__, cudaPeekAtLastError());
