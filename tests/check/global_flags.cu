// Threads agree on a load from global memory only if the kernel cannot write it between their turns.
// RUN: %verify %s
__global__ void reset_too_early(int* data, int* changed) {
  do {
    *changed = 0;
    __syncthreads();  // expect: undecided
    if (--data[threadIdx.x] > 0) *changed = 1;
    __syncthreads();  // expect: undecided
  } while (*changed);
}

__global__ void reset_behind_a_barrier(int* data, int* changed) {
  do {
    __syncthreads();
    *changed = 0;
    __syncthreads();
    if (--data[threadIdx.x] > 0) *changed = 1;
    __syncthreads();
  } while (*changed);
}

__device__ int found;
__global__ void another_block_may_write(const int* data) {
  if (!found) __syncthreads();  // expect: undecided
  __syncthreads();
  if (data[blockIdx.x] == 7) found = 1;
}

__global__ void each_block_has_its_own(int* counts) {
  for (int i = counts[blockIdx.x]; i > 0; --i) __syncthreads();
  __syncthreads();
  counts[blockIdx.x] = 0;
}

struct State {
  int rounds, result;
};
__global__ void another_member(State* state) {
  for (int i = 0; i < state->rounds; ++i) __syncthreads();
  atomicAdd(&state->result, 1);
}

__global__ void writes_elsewhere(const int* rounds, int* out) {
  for (int i = 0; i < *rounds; ++i) {
    out[threadIdx.x] = i;
    __syncthreads();
  }
}

__global__ void launch_ties_them(const int* rounds, int* out) {
  for (int i = 0; i < *rounds; ++i) {
    __syncthreads();  // expect: undecided
    out[threadIdx.x] = 3;
  }
}

void launch(int* data, int* other, State* state) {
  reset_too_early<<<1, 128>>>(data, other);
  reset_behind_a_barrier<<<1, 128>>>(data, other);
  another_block_may_write<<<8, 128>>>(data);
  each_block_has_its_own<<<8, 128>>>(data);
  another_member<<<8, 128>>>(state);
  writes_elsewhere<<<8, 128>>>(other, data);
  launch_ties_them<<<1, 128>>>(data, data);
}

// The same holds of a shared flag, whose race is the finding.
__global__ void shared_flag_reset_too_early(int* data) {
  __shared__ int changed;
  do {
    changed = 0;  // expect: error shared-race
    __syncthreads();  // expect: undecided
    if (--data[threadIdx.x] > 0) changed = 1;
    __syncthreads();  // expect: undecided
  } while (changed);
}
void launch_shared(int* data) { shared_flag_reset_too_early<<<1, 128>>>(data); }
