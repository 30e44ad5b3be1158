// Each of these is repaired, and then computes what was meant: also in a build with other macros.
// RUN: cp %s %t.cu && warpsafe fix %t.cu
// RUN: warpsafe run %t.cu | FileCheck %s --implicit-check-not=wrong
// RUN: warpsafe run -DREAL=double -DGROUP=8 %t.cu | FileCheck %s --implicit-check-not=wrong
// CHECK: done
#include <cstdio>

#ifndef REAL
#define REAL float
#define GROUP 16
#endif

// It survives only in a double.
__host__ __device__ REAL one() { return 1 + (sizeof(REAL) == 8 ? 0x1p-40 : 0); }

__global__ void macro_type(int* out) {
  __shared__ REAL s[64];
  const int t = threadIdx.x;
  s[t] = one();
  __syncthreads();
  for (int h = 1; h < 64; h *= 2) {
    if (t >= h) s[t] += s[t - h];
    __syncthreads();
  }
  out[t] = s[t] == (t + 1) * one();
}

struct Count {
  int n;
};
__device__ void operator+=(Count& sum, const Count& other) { sum.n += other.n; }
__device__ Count operator+(Count, Count) { return {-1}; }
__global__ void own_operator(int* out) {
  __shared__ Count s[64];
  const int t = threadIdx.x;
  s[t] = {1};
  __syncthreads();
  for (int h = 1; h < 64; h *= 2) {
    if (t >= h) s[t] += s[t - h];
    __syncthreads();
  }
  out[t] = s[t].n == t + 1;
}

__global__ void deduced_type(int* out) {
  const REAL unit = one();
  out[threadIdx.x] = 1;
  if (threadIdx.x < 40) {
    const auto twice = unit * out[threadIdx.x] * 2;
    __syncthreads();
    out[threadIdx.x] = twice == 2 * one();
  }
}

__global__ void macro_bound(int* out) {
  out[threadIdx.x] = 1;
  if (threadIdx.x % 32 < GROUP) out[threadIdx.x] = __popc(__ballot_sync(0xffffffffu, 1)) == GROUP;
}

__global__ void macro_mask(int* out) {
  const int t = threadIdx.x;
  out[t] = __shfl_xor_sync((1u << GROUP) - 1, t, 1) == (t ^ 1);
}

// A ballot takes an `int`, and the branch a fraction.
__global__ void fraction(int* out) {
  const float weight = threadIdx.x % 2 * 0.5f;
  out[threadIdx.x] = 1;
  if (weight) out[threadIdx.x] = __ballot_sync(0xffffffffu, 1) == 0xaaaaaaaau;
}

__global__ void inner_namesake(int* out) {
  const int i = threadIdx.x;
  int rounds = 0;
  if (i < 40) {
    for (int i = 0; i < 3; ++i) {
      ++rounds;
      __syncthreads();
    }
  }
  out[i] = rounds == (i < 40 ? 3 : 0);
}

struct Walker {
  int at;
  __device__ void step() { at += 64; }
};
__global__ void method_changes_condition(int* out) {
  Walker w{int(threadIdx.x)};
  out[threadIdx.x] = w.at >= 40;
  if (w.at < 40) {
    w.step();
    __syncthreads();
    out[threadIdx.x] = 1;
  }
}

// An idle thread's counter would wrap round, and pass the test again.
__global__ void counter_wraps(int* out) {
  const int first = 60 + 3 * threadIdx.x;
  int rounds = 0;
  for (unsigned char j = first; j < 250; ++j) {
    ++rounds;
    __syncthreads();
  }
  out[threadIdx.x] = rounds == 250 - first;
}

__global__ void pointer_outlives_piece(int* out) {
  out[threadIdx.x] = 1;
  if (threadIdx.x < 40) {
    int own = out[threadIdx.x];
    const int* p = &own;
    __syncthreads();
    out[threadIdx.x] = *p;
  }
}

void expect(const char* name, int* out) {
  cudaDeviceSynchronize();
  for (int t = 0; t < 64; ++t)
    if (out[t] != 1) std::printf("%s is wrong in thread %d\n", name, t);
}
#define TRY(kernel) (kernel<<<1, 64>>>(out), expect(#kernel, out))

int main() {
  int* out = nullptr;
  cudaMallocManaged(&out, 64 * sizeof(int));
  TRY(macro_type);
  TRY(own_operator);
  TRY(deduced_type);
  TRY(macro_bound);
  TRY(macro_mask);
  TRY(fraction);
  TRY(inner_namesake);
  TRY(method_changes_condition);
  TRY(counter_wraps);
  TRY(pointer_outlives_piece);
  std::puts("done");
}
