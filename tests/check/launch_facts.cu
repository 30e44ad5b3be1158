// The same code is proved, an error, a warning or undecided, by what the host says.
// RUN: %verify %s
// RUN: not warpsafe check %s | FileCheck %s
#include <cstdlib>

#define KERNEL(name)                                                              \
  __global__ void name(int n) {                                                   \
    if (blockIdx.x * blockDim.x + threadIdx.x < n) __syncthreads();               \
    __syncthreads();                                                              \
  }

KERNEL(round_size)
KERNEL(guarded_size)
KERNEL(size_is_the_block)
KERNEL(ragged_size)  // expect: error divergent-barrier
KERNEL(open_size)    // expect: warning divergent-barrier
KERNEL(lost_size)    // expect: undecided

int lost = 256;

void launch(int n) {
  round_size<<<4, 256>>>(1024);
  size_is_the_block<<<1, n>>>(n);
  // CHECK: in block 3 of the launch <<<4, 256>>>, with `n` = 1000
  ragged_size<<<4, 256>>>(1000);
  // CHECK: warning: {{.*}} when `n` is not a multiple of 256
  open_size<<<(n + 255) / 256, 256>>>(n);
  lost_size<<<4, 256>>>(lost *= 2);
  if (n % 256 != 0) std::abort();
  guarded_size<<<n / 256, 256>>>(n);
}
