// Accesses outside a shared buffer, under a fixed launch or under every size that reaches them.
// RUN: %verify %s
__global__ void one_slot_too_far(int* data) {
  __shared__ int tile[128];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[threadIdx.x + 1];  // expect: error bad-access
}

__global__ void one_slot_too_early(int* data) {
  __shared__ int tile[128];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  if (data[threadIdx.x] > 0) data[threadIdx.x] = tile[static_cast<int>(threadIdx.x) - 1];  // expect: error bad-access
}

__global__ void whole_warp_reads_the_sums(int* data) {
  __shared__ int sums[4];
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = data[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < 32) data[threadIdx.x] = sums[threadIdx.x];  // expect: error bad-access
}

__global__ void size_in_elements(int* data) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = data[threadIdx.x];  // expect: error bad-access
  __syncthreads();
  data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

__global__ void size_left_out(int* data) {
  extern __shared__ int spare[];
  spare[threadIdx.x] = data[threadIdx.x];  // expect: error bad-access
}

__global__ void loop_includes_its_end(const int* in, int n) {
  extern __shared__ int copy[];
  for (int i = threadIdx.x; i <= n; i += blockDim.x) copy[i] = in[i];  // expect: error bad-access
}

// The guard is on the index in the grid, so any block but the last has its last thread.
__global__ void behind_a_guard_on_the_grid(int* data, int n) {
  __shared__ int tile[128];
  const int i = blockIdx.x * 128 + threadIdx.x;
  if (i < n) tile[threadIdx.x + 1] = data[i];  // expect: warning bad-access
}

__global__ void in_a_ring_of_unknown_length(const int* rounds) {
  __shared__ int ring[2][128];
  for (int r = 0; r < *rounds; ++r) {
    ring[r % 2][threadIdx.x + 1] = r;  // expect: error bad-access
    __syncthreads();
  }
}

__global__ void offsets_from_a_local_table(int* data) {
  __shared__ int tile[128];
  const int offsets[] = {0, 1, 2};
  tile[threadIdx.x] = 1;
  __syncthreads();
  for (const int offset : offsets) data[threadIdx.x] += tile[threadIdx.x + offset];  // expect: error bad-access
}

__global__ void vector_past_the_end(int4* out) {
  __shared__ alignas(16) int words[6];
  if (threadIdx.x < 2) reinterpret_cast<int4*>(words)[threadIdx.x] = out[0];  // expect: error bad-access
}

void launch(int* data, int n, int warps) {
  one_slot_too_far<<<1, 128>>>(data);
  one_slot_too_early<<<1, 128>>>(data);
  whole_warp_reads_the_sums<<<1, 128>>>(data);
  size_in_elements<<<1, 32 * warps, 32 * warps>>>(data);
  size_left_out<<<1, 64>>>(data);
  loop_includes_its_end<<<1, 64, n * sizeof(int)>>>(data, n);
  behind_a_guard_on_the_grid<<<(n + 127) / 128, 128>>>(data, n);
  in_a_ring_of_unknown_length<<<1, 128>>>(data);
  offsets_from_a_local_table<<<1, 128>>>(data);
  vector_past_the_end<<<1, 32>>>(reinterpret_cast<int4*>(data));
}

__global__ void data_picks_the_buffer(const int* in) {
  __shared__ int wide[32], narrow[16];
  (*in ? wide : narrow)[threadIdx.x] = 1;  // expect: error bad-access
}
void launch_picked(const int* in) { data_picks_the_buffer<<<1, 32>>>(in); }

__global__ void more_warps_than_rows(const int* in) {
  __shared__ int bins[4][256];
  for (int row = 0; row < 4; ++row) bins[row][threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[threadIdx.x / 32][in[threadIdx.x] & 255], 1);  // expect: error bad-access
}

__global__ void data_spares_no_size(int* data) {
  extern __shared__ int own[];
  own[threadIdx.x] = 1;
  __syncthreads();
  if (data[threadIdx.x] > 100) data[threadIdx.x] = own[threadIdx.x + 1];  // expect: error bad-access
}

// These two are not proved, since their indices are not from data.
__global__ void data_limits_the_threads(int* data, const int* count) {
  __shared__ int few[16];  // expect: undecided
  if (threadIdx.x < *count) few[threadIdx.x] = data[threadIdx.x];
}

__global__ void index_is_a_register() {
  __shared__ int few[4];  // expect: undecided
  unsigned warp;
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(warp));
  few[warp] = 1;
}

void launch_with_data(int* data, int* count, int threads) {
  more_warps_than_rows<<<1, 256>>>(data);
  data_spares_no_size<<<1, threads, threads * sizeof(int)>>>(data);
  data_limits_the_threads<<<1, 128>>>(data, count);
  index_is_a_register<<<1, 256>>>();
}
