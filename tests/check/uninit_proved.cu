// RUN: %verify %s --block=128
__global__ void read_but_not_used(int* out) {
  __shared__ int s[129];
  s[threadIdx.x] = 1;
  __syncthreads();
  const int next = s[threadIdx.x + 1];
  if (threadIdx.x < 127) out[threadIdx.x] = next;
}

__global__ void reads_only_what_the_living_wrote(int* out, int n) {
  __shared__ int s[128];
  const int t = threadIdx.x, count = min(n - static_cast<int>(blockIdx.x) * 128, 128);
  if (t >= count) return;
  s[t] = 1;
  __syncthreads();
  out[t] = s[count - 1 - t];
}

__global__ void written_in_both_arms(int* out) {
  __shared__ int s[128];
  if (out[threadIdx.x] > 0)
    s[threadIdx.x] = 1;
  else
    s[threadIdx.x] = 2;
  __syncthreads();
  out[threadIdx.x] = s[127 - threadIdx.x];
}

__global__ void partial_tile(int* out, int n) {
  __shared__ int s[128];
  for (int start = 0; start < n; start += 128) {
    const int count = min(n - start, 128);
    if (static_cast<int>(threadIdx.x) < count) s[threadIdx.x] = out[start];
    __syncthreads();
    for (int j = 0; j < count; ++j) out[threadIdx.x] += s[j];
    __syncthreads();
  }
}

__global__ void garbage_stays_in_idle_lanes(int* out) {
  __shared__ int perWarp[32];
  if (threadIdx.x % 32 == 0) perWarp[threadIdx.x / 32] = 1;
  __syncthreads();
  int sum = perWarp[threadIdx.x % 32];
  for (int step = 2; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
  if (threadIdx.x == 0) *out = sum;
}

__global__ void register_array_is_cleared(int* out) {
  __shared__ int s[4];
  int window[4];
  for (int k = 0; k < 4; ++k) window[k] = s[k];
  memset(window, 0, sizeof window);
  for (int k = 0; k < 4; ++k) out[threadIdx.x] += window[k];
}

__global__ void hidden_by_zero(int* out) {
  __shared__ int s[128];
  const int t = threadIdx.x;
  if (t < 40) s[t] = 1;
  __syncthreads();
  out[t] = s[t] * (t < 40);
  if ((t < 40) & (s[t] > 0)) out[t] = 2;
}
