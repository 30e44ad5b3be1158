// Calls that take a whole grid or warpgroup, and those that do not say whom they take.
// RUN: %verify %s -arch=sm_90a
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void ragged_rounds(int* out, int rows) {
  for (int row = blockIdx.x; row < rows; row += gridDim.x) {
    out[row] = 1;
    cg::this_grid().sync();  // expect: error divergent-barrier
  }
}

__global__ void ragged_for_some_sizes(int rows) {
  for (int row = blockIdx.x; row < rows; row += gridDim.x) cg::sync(cg::this_grid());  // expect: warning divergent-barrier
}

__global__ void even_rounds(int* out, int rows) {
  for (int first = 0; first < rows; first += gridDim.x) {
    if (first + blockIdx.x < rows) out[first + blockIdx.x] = 1;
    cg::this_grid().sync();
  }
}

__global__ void until_nothing_changes(int* data, int* changed) {
  const cg::grid_group grid = cg::this_grid();
  do {
    grid.sync();
    if (grid.thread_rank() == 0) *changed = 0;
    grid.sync();
    if (--data[grid.thread_rank()] > 0) *changed = 1;
    grid.sync();
  } while (*changed);
}

// The other blocks would wait for ever, though the rules excuse a `return`.
__global__ void blocks_return() {
  if (blockIdx.x == 3) return;
  cg::this_grid().sync();  // expect: undecided
}

__global__ void one_warp_of_four() {
  if (threadIdx.x < 32) asm volatile("wgmma.fence.sync.aligned;");  // expect: error warp-mask
}

__global__ void one_warpgroup_of_two() {
  if (threadIdx.x < 128) asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");  // expect: undecided
}

__global__ void maskless(int* data) {
  int v = data[threadIdx.x];
  v += __shfl_down(v, 16);  // expect: error warp-mask
  v += __shfl_down(v, 8);
  data[threadIdx.x] = v;
}

__global__ void maskless_vote(unsigned* out) {
  asm volatile("{ .reg .pred p; setp.eq.u32 p, %1, 0; vote.ballot.b32 %0, p; }" : "=r"(*out) : "r"(threadIdx.x));  // expect: error warp-mask
}

void launch(int* data, int* flag, int n) {
  ragged_rounds<<<4, 64>>>(data, 6);
  ragged_for_some_sizes<<<4, 64>>>(n);
  even_rounds<<<4, 64>>>(data, n);
  until_nothing_changes<<<4, 64>>>(data, flag);
  blocks_return<<<4, 64>>>();
  one_warp_of_four<<<1, 128>>>();
  one_warpgroup_of_two<<<1, 256>>>();
}
