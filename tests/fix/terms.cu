// An idle thread brings nothing to a tree: neither a constant of the source's, nor what is added to its slot.
// RUN: cp %s %t.cu && warpsafe fix %t.cu
// RUN: warpsafe run %t.cu | FileCheck %s
#include <cstdio>

// CHECK: 40
__global__ void first_is_special(const int* in, int* out, int n) {
  __shared__ int s[64];
  const int t = threadIdx.x, i = blockIdx.x * 64 + t;
  if (i >= n) return;
  s[t] = t > 0 ? in[i] : 1;
  __syncthreads();
  for (int half = 32; half > 0; half /= 2) {
    if (t < half) s[t] += s[t + half];
    __syncthreads();
  }
  if (t == 0) *out = s[0];
}

// CHECK-NEXT: 120
__global__ void biased(const int* in, int* out, int n, int bias) {
  __shared__ int s[64];
  const int t = threadIdx.x, i = blockIdx.x * 64 + t;
  if (i < n) {
    s[t] = in[i];
    s[t] = s[t] + bias;
    __syncthreads();
    for (int half = 32; half > 0; half /= 2) {
      if (t < half) s[t] += s[t + half];
      __syncthreads();
    }
    if (t == 0) *out = s[0];
  }
}

int main() {
  int *in, *out;
  cudaMallocManaged(&in, 40 * sizeof(int));
  cudaMallocManaged(&out, 2 * sizeof(int));
  for (int i = 0; i < 40; i++) in[i] = 1;
  first_is_special<<<1, 64>>>(in, out, 40);
  biased<<<1, 64>>>(in, out + 1, 40, 2);
  cudaDeviceSynchronize();
  printf("%d\n%d\n", out[0], out[1]);
}
