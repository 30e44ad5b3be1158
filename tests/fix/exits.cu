// Threads that leave a loop or the kernel ahead of the others.
// RUN: cp %s %t.cu && warpsafe fix %t.cu && warpsafe check --strict %t.cu
// RUN: grep -v "^ *//" %t.cu | FileCheck %s

// CHECK-LABEL: void search(
// CHECK:      bool active = true;
// CHECK:      {{^    }}tile[t] = base + t < n ? data[base + t] : -1;
// CHECK-NEXT: __syncthreads();
// CHECK-NEXT: if (active) {
// CHECK:        if (found >= 0) active = false;
// CHECK-NEXT: }
// CHECK-NEXT: if (!__syncthreads_or(active)) break;
__global__ void search(const int* data, const int* keys, int n, int* out) {
  __shared__ int tile[64];
  const int t = threadIdx.x, key = keys[t];
  int found = -1;
  for (int base = 0; base < n; base += 64) {
    tile[t] = base + t < n ? data[base + t] : -1;
    __syncthreads();
    for (int j = 0; j < 64; ++j)
      if (tile[j] == key) found = base + j;
    if (found >= 0) break;
    __syncthreads();
  }
  out[t] = found;
}

// CHECK-LABEL: void bound(
// CHECK:      for (int i = 0; __syncthreads_or(i < count); ++i) {
// CHECK-NEXT:   const bool active = i < count;
// CHECK-NEXT:   row[t] = data[i * 64 + t];
// CHECK-NEXT:   __syncthreads();
// CHECK-NEXT:   if (active) {
// CHECK-NEXT:     for (int j = 0; j < 64; ++j) total += row[j];
// CHECK-NEXT:   }
// CHECK-NEXT: }
__global__ void bound(const int* data, const int* counts, int* out) {
  __shared__ int row[64];
  const int t = threadIdx.x, count = counts[t];
  int total = 0;
  for (int i = 0; i < count; ++i) {
    row[t] = data[i * 64 + t];
    __syncthreads();
    for (int j = 0; j < 64; ++j) total += row[j];
    __syncthreads();
  }
  out[t] = total;
}

// CHECK-LABEL: void until(
// CHECK:      while (__syncthreads_or(k < 8 && !done)) {
// CHECK:      {{^    }}++k;
__global__ void until(const int* data, int* out) {
  __shared__ int row[64];
  const int t = threadIdx.x;
  int total = 0, k = 0;
  bool done = false;
  while (k < 8 && !done) {
    row[t] = data[k * 64 + t];
    __syncthreads();
    total += row[63 - t];
    done = total > 99;
    __syncthreads();
    ++k;
  }
  out[t] = total;
}

// CHECK-LABEL: void skip(
// CHECK:      if (v % 2 != 0) total += row[63 - t];
// CHECK-NEXT: __syncthreads();
__global__ void skip(const int* data, int* out) {
  __shared__ int row[64];
  const int t = threadIdx.x;
  int total = 0;
  for (int i = 0; i < 8; ++i) {
    const int v = data[i * 64 + t];
    row[t] = v;
    __syncthreads();
    if (v % 2 == 0) continue;
    total += row[63 - t];
    __syncthreads();
  }
  out[t] = total;
}

// The thread's own load stays behind its bounds check; that of the tile does not depend on it.
// CHECK-LABEL: void pairs(
// CHECK:      if (i < n) mine = x[i];
// CHECK:      {{^    }}tile[t] = y[k + t];
// CHECK:      if (i < n) out[i] = total;
__global__ void pairs(const float* x, const float* y, int n, float* out) {
  __shared__ float tile[64];
  const int t = threadIdx.x, i = blockIdx.x * 64 + t;
  if (i >= n) return;
  const float mine = x[i];
  float total = 0;
  for (int k = 0; k < 256; k += 64) {
    tile[t] = y[k + t];
    __syncthreads();
    for (int j = 0; j < 64; ++j) total += mine * tile[j];
    __syncthreads();
  }
  out[i] = total;
}

// CHECK-LABEL: void table(
// CHECK:      weights[t] = w[t];
// CHECK-NEXT: __syncthreads();
// CHECK-NEXT: if (i >= n) return;
__global__ void table(const int* w, int n, int* data) {
  __shared__ int weights[64];
  const int t = threadIdx.x, i = blockIdx.x * 64 + t;
  if (i >= n) return;
  weights[t] = w[t];
  __syncthreads();
  const int v = data[i];
  data[i] = v * weights[63 - t];
}

// CHECK-LABEL: void hoisted(
// CHECK:      __syncthreads();
// CHECK-NEXT: for (
__global__ void hoisted(const int* in, int* out) {
  __shared__ int s[66];
  for (int i = threadIdx.x; i < 66; i += 64) s[i] = in[i];
  for (int i = threadIdx.x; i < 65; i += 64) {
    __syncthreads();
    out[i] = s[i + 1];
  }
}

// A thread that has left goes on counting for the loads, and then gets its own count back.
// CHECK-LABEL: void counter(
// CHECK:      final_i = i;
// CHECK-NEXT: active = false;
// CHECK:      if (!active) i = final_i;
__global__ void counter(const int* in, int* out) {
  __shared__ int s[64];
  int i = 0;
  for (; i < 8; ++i) {
    s[threadIdx.x] = in[i * 64 + threadIdx.x];
    __syncthreads();
    if (s[63 - threadIdx.x] == 0) break;
    __syncthreads();
  }
  out[threadIdx.x] = i;
}

void launch(int* p, float* f, int n) {
  search<<<1, 64>>>(p, p, n, p);
  bound<<<1, 64>>>(p, p, p);
  until<<<1, 64>>>(p, p);
  skip<<<1, 64>>>(p, p);
  pairs<<<(n + 63) / 64, 64>>>(f, f, n, f);
  table<<<(n + 63) / 64, 64>>>(p, n, p);
  counter<<<1, 64>>>(p, p);
  hoisted<<<1, 64>>>(p, p);
}
