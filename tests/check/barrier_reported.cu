// RUN: %verify %s --block=128
__global__ void branch() {
  if (threadIdx.x < 64) __syncthreads();  // expect: error divergent-barrier
  __syncthreads();
}

__global__ void reaches_no_other() {
  if (threadIdx.x < 64) __syncthreads();  // expect: warning divergent-barrier
}

__global__ void both_arms() {
  if (threadIdx.x & 32)
    __syncthreads();  // expect: error divergent-barrier
  else
    __syncthreads();
}

__global__ void by_break(const int* in) {
  for (int i = 0; i < 8; ++i) {
    __syncthreads();  // expect: error divergent-barrier
    if (in[i * 128 + threadIdx.x] == 123456) break;
  }
  __syncthreads();
}

// Every thread passes the barrier four times, but not in the same iterations.
__global__ void by_continue() {
  for (unsigned i = 0; i < 8; ++i) {
    if ((i + threadIdx.x) % 2) continue;
    __syncthreads();  // expect: error divergent-barrier
  }
}

__global__ void by_switch() {
  switch (threadIdx.x / 32) {
    case 0:
    case 1:
      __syncthreads();  // expect: error divergent-barrier
      break;
  }
  __syncthreads();
}

__global__ void by_short_circuit(const float* in, int* out) {
  *out = in[threadIdx.x] > 1e6f && __syncthreads_or(1);  // expect: error divergent-barrier
  __syncthreads();
}

__global__ void ragged_size(int n) {
  for (int i = threadIdx.x; i < n; i += 128) __syncthreads();  // expect: warning divergent-barrier
  __syncthreads();
}

__global__ void in_ptx_through_lambda() {
  auto wait = [] { asm volatile("bar.sync 0;"); };  // expect: error divergent-barrier
  if (threadIdx.x == 77) wait();
  __syncthreads();
}

__global__ void through_a_local_array(int which) {
  int limit[2] = {0, 0};
  limit[which & 1] = threadIdx.x;
  for (int i = 0; i < limit[0] + limit[1]; ++i) __syncthreads();  // expect: error divergent-barrier
  __syncthreads();
}

__global__ void after_an_atomic(int* counter) {
  if (atomicAdd(counter, 1) % 2) __syncthreads();  // expect: error divergent-barrier
  __syncthreads();
}

__global__ void value_left_by_a_ragged_loop() {
  unsigned steps = 0;
  while (steps * 32 < threadIdx.x) ++steps;
  if (steps == 1) __syncthreads();  // expect: error divergent-barrier
  __syncthreads();
}
