// What cannot be followed is neither proved nor reported.
// RUN: %verify %s --block=128 -rdc=true
extern __device__ int elsewhere(int*);

__global__ void depends_on_a_call_with_no_body() {
  const int result = elsewhere(nullptr);  // expect: undecided
  if (result) __syncthreads();  // expect: undecided
}

__global__ void handed_to_a_call_with_no_body() {
  __shared__ int s[128];  // expect: undecided
  elsewhere(s);  // expect: undecided
}

__device__ void recurse(int depth) {
  __syncthreads();  // expect: undecided
  if (depth > 0) recurse(depth - 1);
}
__global__ void recursive(int depth) { recurse(depth); }

__global__ void jumps_into_a_loop(int n) {
  if (n > 4) goto inside;
  while (n-- > 0) {
    __syncthreads();  // expect: undecided
  inside:;
  }
}

__global__ void loaded_indices_may_collide(const int* index, int* out) {
  __shared__ int s[128];  // expect: undecided
  s[index[threadIdx.x]] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = s[threadIdx.x];
}

__global__ void ordered_by_a_flag(int* out) {
  __shared__ int flag;
  __shared__ int box;  // expect: undecided
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    box = 1;
    __threadfence_block();
    atomicExch(&flag, 1);
  } else if (threadIdx.x == 32 && atomicAdd(&flag, 0) == 1) {
    __threadfence_block();
    *out = box;
  }
}

// The lanes need not be together here, even with no branch in sight.
__global__ void trusts_the_active_mask(int* out) {
  out[threadIdx.x] = __shfl_xor_sync(__activemask(), 1, 1);  // expect: undecided
}

__global__ void may_exit_in_unknown_ptx(int* out) {
  asm volatile("{ .reg .pred p; istypep.texref p, 0; setp.eq.u32 p, %0, 3; @p exit; }" ::"r"(threadIdx.x));
  out[threadIdx.x] = __shfl_sync(0xffffffff, 1, 3);  // expect: undecided
}

__global__ void only_loops_in_unknown_ptx(int* out) {
  asm volatile("{ .reg .pred p; AGAIN: istypep.texref p, 0; @p bra AGAIN; }" ::);
  out[threadIdx.x] = __shfl_sync(0xffffffff, 1, 3);
}

// The host may change the table, so nothing is proved. As it is written, it is right.
__constant__ unsigned quarters[4] = {0xffu, 0xff00u, 0xff0000u, 0xff000000u};
__global__ void takes_masks_from_a_table(int* out) {
  out[threadIdx.x] = __reduce_add_sync(quarters[threadIdx.x / 8 % 4], 1);  // expect: undecided
}

// Each rank is a long sum of comparisons, which the solver must give up on and not grind through.
__global__ void rank_sort(int* x) {
  __shared__ int keys[128];
  __shared__ int sorted[128];  // expect: undecided
  const int t = threadIdx.x, key = keys[t] = x[t];
  __syncthreads();
  int rank = 0;
  for (int i = 0; i < 128; ++i) rank += keys[i] < key || (keys[i] == key && i < t);
  sorted[rank] = key;
  __syncthreads();
  x[t] = sorted[t];
}
