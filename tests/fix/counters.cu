// An atomic or a barrier would silence each race in the first part, and change what is computed.
// RUN: rm -rf %t && split-file --leading-lines %s %t && cd %t
// RUN: cp declined.cu before.cu && %exits 1 warpsafe fix declined.cu 2>&1 | FileCheck %s
// RUN: cmp before.cu declined.cu
// RUN: warpsafe fix repaired.cu && FileCheck %s --check-prefix=FIXED <repaired.cu

//--- declined.cu
#define START_AT_ZERO(name)       \
  if (threadIdx.x == 0) name = 0; \
  __syncthreads()

// CHECK: not repaired: threads that change `count` also use its value
// CHECK-NEXT: choices: use what one atomic call returns
__global__ void append(const int* in, int* list) {
  __shared__ int count;
  START_AT_ZERO(count);
  if (in[threadIdx.x] > 0) {
    list[count] = in[threadIdx.x];
    count++;
  }
}

// CHECK: not repaired: threads that change `end` also use its value
__global__ void ticket(int* list) {
  __shared__ int end;
  START_AT_ZERO(end);
  atomicAdd(&end, 1);
  list[end - 1] = 1;
}

// CHECK: not repaired: threads that change `ends[warp]` also use its value
__global__ void per_warp(int* list) {
  __shared__ int ends[2];
  const int warp = threadIdx.x / 32;
  if (threadIdx.x < 2) ends[threadIdx.x] = 0;
  __syncthreads();
  const int slot = ends[warp];
  ends[warp] = slot + 1;
  list[warp * 32 + slot] = 1;
}

// CHECK: not repaired: threads that change `taken` also use its value
__global__ void claim(int* jobs) {
  __shared__ int taken;
  START_AT_ZERO(taken);
  if (!taken) {
    taken = 1;
    atomicAdd(jobs, 1);
  }
}

// CHECK: not repaired: {{.*}}`sum` may not be in shared memory for every caller
__device__ void accumulate(float& sum, float a) { sum += a; }
__global__ void on_local(const float* x, float* out) {
  __shared__ float all;
  START_AT_ZERO(all);
  float mine = 0;
  accumulate(mine, x[threadIdx.x]);
  accumulate(all, mine);
  __syncthreads();
  out[threadIdx.x] = all;
}

// CHECK: not repaired: `tally` is compiled for the host too
__host__ __device__ void tally(int* total, int v) {
  if (v > 0) *total += v;
}
__global__ void with_host(int* data) {
  __shared__ int total;
  START_AT_ZERO(total);
  tally(&total, data[threadIdx.x]);
  __syncthreads();
  data[threadIdx.x] = total;
}

// CHECK: not repaired: {{.*}}`trade` is compiled for the host too
__host__ __device__ int trade(int* row, int me) {
  row[me] = me;
  return row[63 - me];
}
__global__ void barrier_with_host(int* data) {
  __shared__ int row[64];
  data[threadIdx.x] = trade(row, threadIdx.x);
}

// CHECK: not repaired: the type of `hits` is not sure to be one that `atomicAdd` takes
#define COUNT int
__global__ void chosen_type(int* data) {
  __shared__ COUNT hits;
  START_AT_ZERO(hits);
  if (data[threadIdx.x] > 0) hits++;
  __syncthreads();
  data[threadIdx.x] = hits;
}

// CHECK: not repaired: `atomicAdd` would round what is added to `level`
__global__ void fraction(const float* steps, int* out) {
  __shared__ int level;
  START_AT_ZERO(level);
  level += steps[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = level;
}

void launch(int* p, float* f) {
  append<<<1, 64>>>(p, p + 64);
  ticket<<<1, 64>>>(p);
  per_warp<<<1, 64>>>(p);
  claim<<<1, 64>>>(p);
  on_local<<<1, 64>>>(f, f + 64);
  with_host<<<1, 64>>>(p);
  barrier_with_host<<<1, 64>>>(p);
  chosen_type<<<1, 64>>>(p);
  fraction<<<1, 64>>>(f, p);
}

//--- repaired.cu
// FIXED: {{^}}__device__ void add(int* total, int v) { atomicAdd(total, v); }
__device__ void add(int* total, int v) { *total += v; }
__global__ void only_on_shared(int* data) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  add(&total, data[threadIdx.x]);
  __syncthreads();
  data[threadIdx.x] = total;
}

// FIXED:      {{^ *}}atomicAdd(&total, data[threadIdx.x]);
// FIXED-NEXT: __syncthreads();
__global__ void share_of_total(int* data) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 1;
  __syncthreads();
  atomicAdd(&total, data[threadIdx.x]);
  data[threadIdx.x] /= total;
}

// FIXED:      {{^ *}}const int base = cursor;
// FIXED-NEXT: __syncthreads();
__global__ void one_thread_advances(int* data) {
  __shared__ int cursor;
  if (threadIdx.x == 0) cursor = 0;
  __syncthreads();
  const int base = cursor;
  if (threadIdx.x == 0) cursor += 64;
  data[base + threadIdx.x] = 1;
}

// The barrier can stand between the calls.
// FIXED:      {{^ *}}put(row, threadIdx.x);
// FIXED-NEXT: __syncthreads();
__host__ __device__ void put(int* row, int me) { row[me] = me; }
__global__ void outside_the_helper(int* data) {
  __shared__ int row[64];
  put(row, threadIdx.x);
  data[threadIdx.x] = row[63 - threadIdx.x];
}

void launch(int* p) {
  only_on_shared<<<1, 64>>>(p);
  share_of_total<<<1, 64>>>(p);
  one_thread_advances<<<1, 64>>>(p);
  outside_the_helper<<<1, 64>>>(p);
}
