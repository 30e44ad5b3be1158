// A witness is one that the author would accept.
// RUN: %verify %s
// RUN: not warpsafe check --no-repairs %s | FileCheck %s
// CHECK: race on `trail` when `n` > 10
__global__ void row_is_too_short(const int* in, int* out, int depth) {
  __shared__ int trail[96][10];
  const int me = threadIdx.x;
  trail[me][0] = in[me];
  for (int d = 0; d + 1 < depth; ++d) trail[me][d + 1] = trail[me][d] * 3 + 1;  // expect: warning shared-race
  out[me] = trail[me][depth > 0 ? depth - 1 : 0];
}

__global__ void needs_a_wide_shift(unsigned* out, int bits) {
  extern __shared__ unsigned pool[];
  const unsigned bins = 1 << bits;
  pool[bins + threadIdx.x] = 1;
  for (unsigned i = threadIdx.x; i < bins; i += blockDim.x) pool[i] = 0;
  __syncthreads();
  out[threadIdx.x] = pool[0] + pool[bins];
}

__global__ void needs_an_overflow(int n) {
  if (n > 0 && n * 65536 + static_cast<int>(threadIdx.x) < 0) {
    if (threadIdx.x < 5) __syncthreads();  // expect: undecided
  }
}

__global__ void needs_a_negative_size(int n) {
  if (static_cast<int>(threadIdx.x) - 128 < n) __syncthreads();  // expect: undecided
}

__global__ void tests_the_sign(int mode) {
  if (mode < 0 && threadIdx.x < 5) __syncthreads();  // expect: warning divergent-barrier
}

void launch(int* data, int n, int bits) {
  row_is_too_short<<<1, 96>>>(data, data + 96, n);
  needs_a_wide_shift<<<1, 256, ((1 << bits) + 256) * sizeof(unsigned)>>>(reinterpret_cast<unsigned*>(data), bits);
  needs_an_overflow<<<1, 128>>>(n);
  needs_a_negative_size<<<1, 128>>>(n);
  tests_the_sign<<<1, 128>>>(n);
}

// The program settles these shapes, so none is invented and none is taken for whole warps.
__global__ void narrow(float* d) {
  __shared__ float tile[72][4];  // expect: undecided
  tile[threadIdx.y + 4][threadIdx.x] = d[threadIdx.y * 4 + threadIdx.x];
  __syncthreads();
  d[threadIdx.y * 4 + threadIdx.x] = tile[67 - threadIdx.y][threadIdx.x];
}

__global__ void sums_a_warp(int* data) {
  data[threadIdx.x] += __shfl_down_sync(0xffffffff, data[threadIdx.x], 16);  // expect: undecided
}

__global__ void has_a_default(int* data) {
  data[threadIdx.x] += __shfl_down_sync(0xffffffff, data[threadIdx.x], 16);  // expect: warning warp-mask
}

dim3 shapes[8];
void launch_settled(float* d, int* data, int count, int chosen) {
  for (int i = 0; i < count && i < 8; ++i) shapes[i] = dim3(4, 64);
  narrow<<<1, shapes[count % 8]>>>(d);
  sums_a_warp<<<1, shapes[count % 8].x>>>(data);
  has_a_default<<<1, count > 1 ? chosen : 70>>>(data);
}

// Whole warps would go the same way, and the lost block may well be made of those.
__global__ void data_parts_the_rows(const int* busy, float* x) {
  const unsigned rank = threadIdx.y * 8 + threadIdx.x;
  if (busy[rank / 32]) x[rank] += __shfl_xor_sync(0xffffffff, x[rank], 1);  // expect: undecided
}
void launch_lost(const int* busy, float* x, int count) { data_parts_the_rows<<<1, shapes[count % 8]>>>(busy, x); }

// A key is taken to stay among the bins, and not to reach the keys that follow them.
__global__ void carved(const int* in, int* out, int bins) {
  extern __shared__ int parts[];  // expect: undecided
  int *counts = parts, *keys = parts + bins;
  for (int i = threadIdx.x; i < bins; i += 128) counts[i] = 0;
  keys[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  atomicAdd(&counts[keys[127 - threadIdx.x]], 1);
}
void launch_carved(const int* in, int* out, int bins) { carved<<<1, 128, (bins + 128) * sizeof(int)>>>(in, out, bins); }

// The store of a bit-field loads the rest of its word.
struct Cell {
  unsigned kind : 4, owner : 8;
};
__global__ void bit_fields(int* out) {
  __shared__ Cell cells[64];  // expect: undecided
  cells[threadIdx.x].kind = 1;
  cells[threadIdx.x].owner = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = cells[63 - threadIdx.x].kind;
}
void launch_bit_fields(int* out) { bit_fields<<<1, 64>>>(out); }
