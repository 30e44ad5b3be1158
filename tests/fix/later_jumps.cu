// A jump that the working threads all make, after others have become idle.
// RUN: cp %s %t.cu && warpsafe fix --block=64 %t.cu && warpsafe check --block=64 %t.cu
// RUN: grep -v "^ *//" %t.cu | FileCheck %s

// A thread that is through with the loop has its store ahead of it, so it must not return with the others.
// CHECK-LABEL: void bound_then_return(
// CHECK:      if (active && *stop) return;
__global__ void bound_then_return(const int* counts, const int* stop, int* out) {
  int total = 0;
  for (int i = 0; i < counts[threadIdx.x]; ++i) {
    total += counts[i * 64 + threadIdx.x];
    __syncthreads();
    if (*stop) return;
  }
  __syncthreads();
  out[threadIdx.x] = total;
}

// CHECK-LABEL: void break_then_return(
// CHECK:      active = false;
// CHECK-NEXT: __syncthreads();
// CHECK-NEXT: if (active && i == n) return;
__global__ void break_then_return(const int* done, int n, int* out) {
  for (int i = 0; i < 8; ++i) {
    if (done[i * 64 + threadIdx.x]) break;
    __syncthreads();
    if (i == n) return;
    __syncthreads();
  }
  __syncthreads();
  out[threadIdx.x] = 1;
}

// It stays in the loop that the idle threads have left, so they must make it too.
// CHECK-LABEL: void break_then_break(
// CHECK:      {{^ *}}if (i == n) break;
__global__ void break_then_break(const int* done, int n, int* out) {
  for (int i = 0; i < 8; ++i) {
    if (done[i * 64 + threadIdx.x]) break;
    __syncthreads();
    if (i == n) break;
    __syncthreads();
  }
  __syncthreads();
  out[threadIdx.x] = 1;
}

// CHECK-LABEL: void counter_behind_a_closure(
// CHECK:      if (!active) i = final_i;
__global__ void counter_behind_a_closure(const int* done, int* out) {
  int i = 0;
  const auto rounds = [&] { return i; };
  for (; i < 8; ++i) {
    if (done[i * 64 + threadIdx.x]) break;
    __syncthreads();
    __syncthreads();
  }
  __syncthreads();
  out[threadIdx.x] = rounds();
}
