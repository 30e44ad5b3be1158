// Only an explicit `return` excuses a thread, though an `if` or a `break` may have the same control flow.
// RUN: %verify %s --block=128
struct Counted {
  int* count;
  __device__ ~Counted() { atomicAdd(count, 1); }
};

__global__ void returns(int n) {
  if (threadIdx.x >= n) return;
  __syncthreads();
}

__global__ void returns_in_the_other_arm(int n) {
  if (threadIdx.x < n)
    __syncthreads();
  else
    return;
  __syncthreads();
}

__global__ void returns_from_a_loop(int* out) {
  for (int i = 0; i < 8; ++i) {
    __syncthreads();
    if (out[threadIdx.x] == i) {
      out[threadIdx.x] = 0;
      return;
    }
  }
}

__global__ void breaks_and_then_returns(int* out, int more) {
  for (int i = 0; i < 8; ++i) {
    __syncthreads();  // expect: warning divergent-barrier
    if (out[threadIdx.x] == i) break;
  }
  if (more) return;
  out[0] = 1;
}

__global__ void returns_after_the_barrier() {
  if (threadIdx.x < 5) {
    __syncthreads();  // expect: warning divergent-barrier
    return;
  }
}

__device__ void last_step(int n) {
  if (threadIdx.x >= n) return;
  __syncthreads();
}
__global__ void helper_ends_the_kernel() { last_step(40); }

__device__ void middle_step(int n) {
  if (threadIdx.x >= n) return;
  __syncthreads();  // expect: warning divergent-barrier
}
__global__ void kernel_goes_on(int* out) {
  middle_step(40);
  out[threadIdx.x] = 1;
}

__global__ void returns_past_a_destructor(int* count, int n) {
  for (int i = 0; i < 8; ++i) {
    Counted guard{count};
    if (threadIdx.x >= n - i) return;
    if (i == n) break;
    __syncthreads();
  }
  __syncthreads();
}

__global__ void breaks_past_a_destructor(int* count) {
  for (int i = 0; i < 8; ++i) {
    Counted guard{count};
    if (i == 6) return;
    if (threadIdx.x == i) break;
    __syncthreads();  // expect: warning divergent-barrier
  }
}

__global__ void exits_in_ptx(int n) {
  if (threadIdx.x >= n) asm volatile("exit;");
  __syncthreads();
}

__global__ void returns_from_an_endless_loop(int* out) {
  for (int i = threadIdx.x;; i += 128) {
    if (i >= 200) return;
    __syncthreads();
    out[i] = 1;
  }
}

__device__ void endless_step(int* out) {
  for (int i = threadIdx.x;; i += 128) {
    if (i >= 200) return;
    __syncthreads();
    out[i] = 1;
  }
}
__global__ void endless_helper_ends_the_kernel(int* out) { endless_step(out); }

__device__ void endless_middle_step(bool again) {
  for (int i = threadIdx.x; again; i += 128) {
    if (i >= 200) return;
    __syncthreads();  // expect: warning divergent-barrier
  }
}
__global__ void kernel_goes_on_after_an_endless_loop(int* out) {
  endless_middle_step(true);
  out[threadIdx.x] = 1;
}
