// A remainder need not pick one thread of those that share a slot.
// RUN: cp %s %t.cu && %exits 1 warpsafe fix %t.cu 2>&1 | FileCheck %s
// RUN: cmp %s %t.cu

// CHECK: not repaired: threads that change `counts[t / 32]` also use its value
__global__ void every_third_appends(int* out) {
  __shared__ int counts[2];
  const int t = threadIdx.x;
  if (t < 2) counts[t] = 0;
  __syncthreads();
  if (t % 3 == 0) {
    const int slot = counts[t / 32];
    counts[t / 32] = slot + 1;
    out[t / 32 * 32 + slot] = t;
  }
}

void launch(int* out) { every_third_appends<<<1, 64>>>(out); }
