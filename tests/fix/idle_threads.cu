// What a rewrite may not give to idle threads, and scopes that it may not cut.
// RUN: cp %s %t.cu && %exits 1 warpsafe fix %t.cu 2>&1 | FileCheck %s
// RUN: cmp %s %t.cu

// CHECK: not repaired: {{.*}}an idle thread would load `values[r * 64 + t]`
__global__ void ragged_columns(const int* length, const int* values, int* out) {
  __shared__ int current[64];
  const int t = threadIdx.x;
  int sum = 0;
  for (int r = 0; r < length[t]; r++) {
    current[t] = values[r * 64 + t];
    __syncthreads();
    sum += current[t] + current[0];
    __syncthreads();
  }
  out[t] = sum;
}

// CHECK: not repaired: {{.*}}an idle thread would load `text[r * 64 + t]`
__global__ void terminator(const int* text, int* out) {
  __shared__ int current[64];
  const int t = threadIdx.x;
  int sum = 0;
  for (int r = 0; r < 8; r++) {
    current[t] = text[r * 64 + t];
    __syncthreads();
    sum += current[63 - t];
    if (current[t] == 0) break;
    __syncthreads();
  }
  out[t] = sum;
}

// Whole blocks may be idle, and their row does not exist.
// CHECK: not repaired: {{.*}}an idle thread would load `scales[blockIdx.x]`
__global__ void spare_block(const int* scales, int n, int* out) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) out[i] = __shfl_sync(0xffffffffu, scales[blockIdx.x], 31);
}

// CHECK: not repaired: {{.*}}an idle thread would divide by `parts`
__global__ void divides(const int* in, int* out) {
  const int parts = in[threadIdx.x];
  if (parts != 0) out[threadIdx.x] = __shfl_sync(0xffffffffu, 60 / parts, 31);
}

struct Twice {
  int* value;
  __device__ ~Twice() { *value *= 2; }
};

// CHECK: not repaired: a destructor would run at another time
__global__ void early(int* totals) {
  if (threadIdx.x < 40) {
    Twice guard{totals + threadIdx.x};
    __syncthreads();
    totals[threadIdx.x] += 1;
  }
}

// CHECK: not repaired: a destructor would run at another time
__global__ void kept_alive(int* totals) {
  switch (threadIdx.x % 2) {
    case 0: {
      const Twice& guard = Twice{totals + threadIdx.x};
      __syncthreads();
      totals[threadIdx.x] += 1;
      break;
    }
  }
}

// CHECK: not repaired: a destructor would run at another time
__global__ void late(int* totals) {
  for (int r = 0; r < 4; ++r) {
    Twice guard{totals + threadIdx.x};
    if (totals[threadIdx.x] > 9) break;
    totals[threadIdx.x] += 1;
    __syncthreads();
  }
}

// CHECK: not repaired: more threads would reach a barrier that may be meant for only some
__global__ void counted(int* out) {
  if (threadIdx.x < 32) {
    asm volatile("bar.sync 1, 32;");
    out[threadIdx.x] = 1;
    __syncthreads();
  }
}

// CHECK: not repaired: a variable that has to leave its branch would hide another of its name
__global__ void shadow(int* data) {
  int v = 5;
  if (threadIdx.x < 40) {
    if (data[threadIdx.x] > 0) {
      int v = data[threadIdx.x];
      __syncthreads();
      data[threadIdx.x] = v + 1;
    }
    data[threadIdx.x] += v;
  }
}

// The sum is used only after the loop, and has a stale slot in it.
// CHECK: not repaired: other threads may read the slots
__global__ void stale_until_the_end(const int* in, int* out) {
  __shared__ int s[64];
  int total = 0;
  for (int i = threadIdx.x; i < 100; i += 64) {
    s[threadIdx.x] = in[i];
    __syncthreads();
    total += s[63 - threadIdx.x];
    __syncthreads();
  }
  out[threadIdx.x] = total;
}

// CHECK: not repaired: a thread may wait in a loop for another
__global__ void polls(volatile int* ready, int* out) {
  if (threadIdx.x < 32) {
    __syncthreads();
    *ready = 1;
  } else {
    while (!*ready) {
    }
    out[threadIdx.x] = 1;
  }
}

// An idle thread's 7 could be the least.
// CHECK: not repaired:
__global__ void default_is_not_neutral(int* data) {
  if (threadIdx.x < 20) {
    int v = 7;
    if (data[threadIdx.x] > 0) v = data[threadIdx.x];
    for (int k = 16; k > 0; k /= 2) v = min(v, __shfl_xor_sync(0xffffffffu, v, k));
    data[threadIdx.x] = v;
  }
}

// Zero is neutral to one instance, and not to the other.
// CHECK: not repaired:
struct Add {
  static __device__ int of(int a, int b) { return a += b; }
};
struct Multiply {
  static __device__ int of(int a, int b) { return a *= b; }
};
template <class Op>
__global__ void fold(int* data) {
  if (threadIdx.x < 20) {
    int v = data[threadIdx.x];
    for (int k = 16; k > 0; k /= 2) v = Op::of(v, __shfl_xor_sync(0xffffffffu, v, k));
    data[threadIdx.x] = v;
  }
}

// An idle lane would bring the total of one row to the next.
// CHECK: not repaired
__global__ void sums_of_rows(const int* in, int* out) {
  if (threadIdx.x < 20) {
    int v;
    for (int r = 0; r < 4; r++) {
      v = in[r * 20 + threadIdx.x];
      for (int k = 16; k > 0; k /= 2) v += __shfl_xor_sync(0xffffffffu, v, k);
      out[r * 20 + threadIdx.x] = v;
    }
  }
}

// Zero is no longer below every value when the lanes compare.
// CHECK: not repaired
__global__ void shifted_maximum(const int* in, int* out) {
  if (threadIdx.x < 20) {
    int m = 0;
    for (int r = 0; r < 4; r++) m = max(m, in[r * 20 + threadIdx.x]);
    m = m - 100;
    for (int k = 16; k > 0; k /= 2) m = max(m, __shfl_xor_sync(0xffffffffu, m, k));
    out[threadIdx.x] = m;
  }
}

// An idle thread would add a term of its own.
// CHECK: not repaired
__global__ void serial_sum(const int* in, int* out) {
  __shared__ int terms[64];
  const int t = threadIdx.x, v = t < 40 ? in[t] : 0;
  if (t >= 40) return;
  terms[t] = v + 1;
  __syncthreads();
  int sum = 0;
  for (int j = 0; j < 64; j++) sum += terms[j];
  out[t] = sum;
}

// CHECK: not repaired: {{.*}}an idle thread would load `in[b * 64 + t]`
__global__ void short_last_tile(const int* in, int* out, int n) {
  __shared__ int tile[64];
  const int t = threadIdx.x, i = blockIdx.x * 64 + t;
  if (i >= n) return;
  int sum = 0;
  for (int b = 0; b < gridDim.x; b++) {
    tile[t] = in[b * 64 + t];
    __syncthreads();
    for (int j = 0; j < 64 && b * 64 + j < n; j++) sum += tile[j] * in[i];
    __syncthreads();
  }
  out[i] = sum;
}

void launch(int* p, int* q, int n) {
  sums_of_rows<<<1, 32>>>(p, q);
  shifted_maximum<<<1, 32>>>(p, q);
  serial_sum<<<1, 64>>>(p, q);
  short_last_tile<<<2, 64>>>(p, q, 100);
  ragged_columns<<<1, 64>>>(p, q, p + 64);
  terminator<<<1, 64>>>(p, q);
  spare_block<<<n / 64 + 1, 64>>>(p, n, q);
  divides<<<1, 64>>>(p, q);
  early<<<1, 64>>>(p);
  kept_alive<<<1, 64>>>(p);
  late<<<1, 64>>>(p);
  counted<<<1, 64>>>(p);
  shadow<<<1, 64>>>(p);
  stale_until_the_end<<<1, 64>>>(p, q);
  polls<<<1, 64>>>(p, q);
  default_is_not_neutral<<<1, 32>>>(p);
  fold<Add><<<1, 32>>>(p);
  fold<Multiply><<<1, 32>>>(p);
}
