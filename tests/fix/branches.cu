// A barrier inside a per-thread branch.
// RUN: cp %s %t.cu && warpsafe fix %t.cu && warpsafe check --strict %t.cu
// RUN: grep -v "^ *//" %t.cu | FileCheck %s

// CHECK-LABEL: void crossing(
// CHECK:      int loaded = 0;
// CHECK-NEXT: if (t < 80) {
// CHECK-NEXT:   loaded = in[t];
// CHECK-NEXT:   s[t] = loaded;
// CHECK-NEXT: }
// CHECK-NEXT: __syncthreads();
// CHECK-NEXT: if (t < 80) out[t] = loaded + s[79 - t];
__global__ void crossing(const int* in, int* out) {
  __shared__ int s[80];
  const int t = threadIdx.x;
  if (t < 80) {
    const int loaded = in[t];
    s[t] = loaded;
    __syncthreads();
    out[t] = loaded + s[79 - t];
  }
}

// The branch changes its own condition, which is therefore evaluated once.
// CHECK-LABEL: void once(
// CHECK:      const bool selected = v > 0;
// CHECK-NEXT: if (selected) v = -v;
// CHECK-NEXT: __syncthreads();
// CHECK-NEXT: if (selected) v += s[t ^ 32];
__global__ void once(int* data) {
  __shared__ int s[128];
  const int t = threadIdx.x;
  int v = s[t] = data[t];
  if (v > 0) {
    v = -v;
    __syncthreads();
    v += s[t ^ 32];
  }
  data[t] = v;
}

// CHECK-LABEL: void arms(
// CHECK:      } else {
// CHECK-NEXT:   s[t] = 2;
// CHECK-NEXT: }
// CHECK-NEXT: __syncthreads();
// CHECK-NOT:  __syncthreads
__global__ void arms(int* out) {
  __shared__ int s[128];
  const int t = threadIdx.x;
  if (t < 64) {
    s[t] = 1;
    __syncthreads();
    out[t] = s[t + 64];
  } else {
    s[t] = 2;
    __syncthreads();
    out[t] = -s[t - 64];
  }
}

// An idle thread adds zero to a sum, and loads nothing.
// CHECK-LABEL: void sum(
// CHECK:      s[t] = i < n ? in[i] : 0;
// CHECK-NEXT: __syncthreads();
__global__ void sum(const int* in, int n, int* out) {
  __shared__ int s[128];
  const int t = threadIdx.x, i = blockIdx.x * 128 + t;
  if (i < n) {
    s[t] = in[i];
    __syncthreads();
    for (int half = 64; half > 0; half /= 2) {
      if (t < half) s[t] += s[t + half];
      __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
  }
}

// CHECK-LABEL: void mirror(int* s, bool takes_part = true)
// CHECK:      if (takes_part) s[threadIdx.x] += other;
// CHECK:      const bool selected = flags[threadIdx.x];
// CHECK-NEXT: mirror(s, selected);
__device__ void mirror(int* s) {
  const int other = s[127 - threadIdx.x];
  __syncthreads();
  s[threadIdx.x] += other;
}
__global__ void helper(const bool* flags, int* data) {
  __shared__ int s[128];
  s[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  if (flags[threadIdx.x]) mirror(s);
  __syncthreads();
  data[threadIdx.x] = s[threadIdx.x ^ 32];
}

// CHECK-LABEL: void roles(
// CHECK:      {{^  }}__syncthreads();
// CHECK-NEXT: if (warp == 1) out[t] = s[t - 32];
__global__ void roles(int* out) {
  __shared__ int s[32];
  const int t = threadIdx.x, warp = t / 32;
  switch (warp) {
    case 0:
      s[t] = t;
      __syncthreads();
      break;
    case 1:
      __syncthreads();
      out[t] = s[t - 32];
      break;
  }
}

// CHECK-LABEL: void vote(
// CHECK: if (__syncthreads_or(v > 0 && v > 9) && v > 0)
__global__ void vote(int* data) {
  const int v = data[threadIdx.x];
  if (v > 0 && __syncthreads_or(v > 9)) data[threadIdx.x] = 0;
}

void launch(int* p, bool* flags, int n) {
  crossing<<<1, 128>>>(p, p);
  once<<<1, 128>>>(p);
  arms<<<1, 128>>>(p);
  sum<<<(n + 127) / 128, 128>>>(p, n, p);
  helper<<<1, 128>>>(flags, p);
  roles<<<1, 128>>>(p);
  vote<<<1, 128>>>(p);
}
