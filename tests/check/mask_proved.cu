// RUN: %verify %s --block=64
constexpr unsigned kAll = 0xffffffff;

__global__ void whole_warps_branch(int* out, int rows) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  if (row < rows) out[row] = __shfl_xor_sync(kAll, out[threadIdx.x], 1);
}

__global__ void mask_matches_the_branch(int* out) {
  const bool wanted = out[threadIdx.x] > 3;
  const unsigned mask = __ballot_sync(kAll, wanted);
  if (wanted) out[threadIdx.x] = __shfl_sync(mask, threadIdx.x, __ffs(mask) - 1);
}

__global__ void halves_go_their_own_ways(const int* trips) {
  const unsigned half = 0xffffu << (threadIdx.x & 16);
  for (int i = 0; i < trips[threadIdx.x / 16]; ++i) __syncwarp(half);
}

__global__ void meet_in_two_arms() {
  if (threadIdx.x % 2)
    __syncwarp();
  else
    __syncwarp();
}

__global__ void returned_lanes_are_excused(int* out, int n) {
  if (threadIdx.x >= n) return;
  out[threadIdx.x] = __ballot_sync(kAll, 1) + __shfl_up_sync(kAll, 1, 1);
}

__global__ void garbage_is_never_used(int* out) {
  if (threadIdx.x >= 8) return;
  int sum = out[threadIdx.x];
  for (int step = 4; step > 0; step /= 2) sum += __shfl_down_sync(0xff, sum, step);
  if (threadIdx.x == 0) *out = sum;
}

__global__ void past_the_width_is_ones_own_value(int* out) {
  if (threadIdx.x < 8) out[threadIdx.x] = __shfl_down_sync(0xff, 1, 4, 8);
}

__global__ void all_lanes_get_the_same_sum(float* out) {
  float sum = out[threadIdx.x];
  for (int bit = 16; bit > 0; bit /= 2) sum += __shfl_xor_sync(kAll, sum, bit);
  if (sum > 0) __syncwarp();
}

__global__ void whoever_is_here(int* out) {
  while (out[threadIdx.x]-- > 0) __syncwarp(__activemask());
}
