// RUN: %verify %s --block=64
constexpr unsigned kAll = 0xffffffff;

__global__ void caller_left_out() {
  __syncwarp(0x7fffffff);  // expect: error warp-mask
}

__global__ void named_lane_skips(int* out) {
  if (threadIdx.x % 32 < 16) *out = __ballot_sync(kAll, 1);  // expect: error warp-mask
}

__global__ void masks_differ() {
  __syncwarp(threadIdx.x % 32 < 16 ? kAll : 0xffff0000);  // expect: error warp-mask
}

__global__ void other_iteration() {
  for (unsigned i = 0; i < 2; ++i)
    if (threadIdx.x % 2 == i) __syncwarp();  // expect: error warp-mask
}

__global__ void reads_a_lane_that_returned(int* out) {
  if (threadIdx.x >= 40) return;
  out[threadIdx.x] = __shfl_down_sync(kAll, 1, 4);  // expect: error warp-mask
}

__global__ void reads_outside_the_mask(int* out) {
  if (threadIdx.x < 8) out[threadIdx.x] = __shfl_xor_sync(0xff, 1, 8);  // expect: error warp-mask
}

__global__ void ragged_tail(int* out, int n) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) out[i] = __any_sync(kAll, out[i]);  // expect: warning warp-mask
}

__global__ void active_mask_is_no_repair(int* out) {
  if (out[threadIdx.x] > 0) out[threadIdx.x] = __shfl_sync(__activemask(), 1, 0);  // expect: error warp-mask
}

__global__ void different_operations_in_two_arms(int* out) {
  if (threadIdx.x % 2)
    *out = __any_sync(kAll, 1);  // expect: error warp-mask
  else
    *out = __all_sync(kAll, 1);
}
