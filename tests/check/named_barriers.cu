// RUN: %verify %s --block=128
__global__ void each_half_has_its_own() {
  asm volatile("bar.sync %0, 64;" ::"r"(1 + threadIdx.x / 64));
}

__global__ void one_half_only(int rounds) {
  if (threadIdx.x < 64)
    for (int i = 0; i < rounds; ++i) asm volatile("bar.sync 1, 64;");
}

__global__ void hands_over(int* out) {
  __shared__ int box[64];
  if (threadIdx.x < 64) {
    box[threadIdx.x] = 1;
    asm volatile("bar.arrive 1, 128;");
  } else {
    asm volatile("bar.sync 1, 128;");
    out[threadIdx.x] = box[threadIdx.x - 64];
  }
}

__global__ void arrives_too_early(int* out) {
  __shared__ int box[64];
  if (threadIdx.x < 64) {
    asm volatile("bar.arrive 1, 128;");
    box[threadIdx.x] = 1;
  } else {
    asm volatile("bar.sync 1, 128;");
    out[threadIdx.x] = box[threadIdx.x - 64];  // expect: error shared-race
  }
}

__global__ void counts_too_many() {
  if (threadIdx.x < 64) asm volatile("bar.sync 1, 96;");  // expect: error divergent-barrier
}

__global__ void splits_a_warp() {
  if (threadIdx.x < 48) asm volatile("bar.sync 1, 64;");  // expect: warning divergent-barrier
}

// Each warp makes the one load at another time, and sees another value.
__global__ void store_between_two_turns() {
  __shared__ int flag;  // expect: undecided
  if (threadIdx.x >= 64) return;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x >= 32) {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    if (threadIdx.x == 32) flag = 1;
    __syncwarp();
  }
  const int seen = flag;
  if (threadIdx.x < 32) asm volatile("bar.arrive 1, 64;" ::: "memory");
  if (seen) __syncthreads();  // expect: warning divergent-barrier
}

__global__ void counts_a_warp_that_has_returned() {
  if (threadIdx.x >= 96) return;
  asm volatile("bar.sync 1, 128;");  // expect: error divergent-barrier
}

__global__ void counts_a_warp_that_has_a_lane_left() {
  if (threadIdx.x > 96) return;
  asm volatile("bar.sync 1, 128;");
}

__global__ void counts_a_block_that_returns_as_one(int n) {
  if (blockIdx.x >= n) return;
  asm volatile("bar.sync 1, 128;");
}

__global__ void two_statements(int* data) {
  __shared__ int box[32];
  if (threadIdx.x < 32) {
    box[threadIdx.x] = data[threadIdx.x];
    asm volatile("barrier.sync 1;" ::: "memory");
  } else {
    asm volatile("bar.sync 1;" ::: "memory");
    data[threadIdx.x] = box[threadIdx.x % 32];
  }
}

__global__ void two_statements_in_one_warp() {
  if (threadIdx.x < 16)
    asm volatile("bar.sync 1;" ::: "memory");  // expect: error divergent-barrier
  else
    asm volatile("bar.sync 1;" ::: "memory");
}

__global__ void two_ids() {
  if (threadIdx.x < 32)
    asm volatile("bar.sync 1;" ::: "memory");  // expect: error divergent-barrier
  else
    asm volatile("bar.sync 2;" ::: "memory");
}

__global__ void one_warp_comes_twice() {
  if (threadIdx.x < 32) asm volatile("bar.sync 1;" ::: "memory");  // expect: undecided
  asm volatile("bar.sync 1;" ::: "memory");  // expect: warning divergent-barrier
}

__global__ void id_past_15() {
  asm volatile("bar.sync %0, 64;" ::"r"(threadIdx.x < 64 ? 1 : 16) : "memory");  // expect: error divergent-barrier
}

void launch_countless(int* data) {
  two_statements<<<1, 128>>>(data);
  two_statements_in_one_warp<<<1, 128>>>();
  two_ids<<<1, 128>>>();
  one_warp_comes_twice<<<1, 128>>>();
  id_past_15<<<1, 128>>>();
}
