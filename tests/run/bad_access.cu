// An access outside any live allocation is a finding, and the program goes on.
// RUN: warpsafe-nvcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=error --implicit-check-not=warning
// RUN: not %t past_end 2>&1 | FileCheck %s --check-prefixes=PAST_END,ONE
// RUN: not %t before_start 2>&1 | FileCheck %s --check-prefixes=BEFORE_START,ONE
// RUN: not %t freed 2>&1 | FileCheck %s --check-prefixes=FREED,ONE
// RUN: not %t null_pointer 2>&1 | FileCheck %s --check-prefixes=NULL_POINTER,ONE
// RUN: not %t host_memory 2>&1 | FileCheck %s --check-prefixes=HOST_MEMORY,ONE
// RUN: not %t variable 2>&1 | FileCheck %s --check-prefixes=VARIABLE,ONE
// RUN: not %t next_buffer 2>&1 | FileCheck %s --check-prefixes=NEXT_BUFFER,ONE
// RUN: not %t dynamic 2>&1 | FileCheck %s --check-prefixes=DYNAMIC,ONE
// RUN: not %t vector_load 2>&1 | FileCheck %s --check-prefixes=VECTOR_LOAD,ONE
// RUN: not %t shared_vector 2>&1 | FileCheck %s --check-prefixes=SHARED_VECTOR,ONE
// RUN: not %t local_atomic 2>&1 | FileCheck %s --check-prefixes=LOCAL_ATOMIC,ONE
// RUN: not %t stand_in 2>&1 | FileCheck %s --check-prefixes=STAND_IN,ONE
#include "Inputs/scenarios.cuh"

__device__ int table[4];
__constant__ int weights[4] = {1, 2, 3, 4};

__device__ int sum(const int* p, int count) { return count == 0 ? 0 : *p + sum(p + 1, count - 1); }

__global__ void ok_everywhere(int* p) {
  __shared__ int shared[4];
  int local[4] = {1, 1, 1, 1};
  int* heap = static_cast<int*>(malloc(16));
  for (int i = 0; i < 4; ++i) shared[i] = table[i] = heap[i] = p[4092 + i] = 1;
  assert(sum(shared, 4) + sum(local, 4) + sum(table, 4) + sum(heap, 4) + sum(weights, 4) + sum(p + 4092, 4) == 30);
  free(heap);
}

// PAST_END: :[[@LINE+2]]:{{.*}} error: this write of 4 bytes is outside any live allocation [bad-access]
// PAST_END: thread 1 writes offset 16384 of an allocation of 16384 bytes
__global__ void past_end(int* p) { p[4095 + threadIdx.x] = 1; }

// BEFORE_START: reads offset -4 of an allocation
__global__ void before_start(int* p) { p[0] = p[-1]; }

// FREED: of a freed allocation
__global__ void freed(int* p) { *p = 1; }

// NULL_POINTER: a null pointer
__global__ void null_pointer(int* p) { *p = 1; }

// HOST_MEMORY: [bad-access]
__global__ void host_memory(int* p) { *p = 1; }

// VARIABLE: offset 16 of an allocation of 16 bytes
__global__ void variable(int* p) { table[p[4]] = 1; }

// STAND_IN: writes the host's address of a device variable
__global__ void stand_in(int* p) { *p = 1; }

__device__ __managed__ int forBoth[2];

// NEXT_BUFFER: outside its shared buffer [bad-access]
// NEXT_BUFFER: writes `first[40]`, and `first` has 32 bytes
__global__ void next_buffer(int* p) {
  __shared__ int first[8], second[64];
  first[p[40]] = second[0] = 1;
}

// DYNAMIC: `pool[2]`, and `pool` has 8 bytes
__global__ void dynamic(int* p) {
  extern __shared__ int pool[];
  pool[threadIdx.x] = 1;
}

struct alignas(16) Record {
  int first, second, third, fourth;
};

__global__ void ok_aligned(int* p) {
  __shared__ float row[8];
  float own[5] = {};
  *(float4*)(row + 4) = *(float4*)(own + p[1]);
  *(float3*)(p + 9) = *(float3*)(row + 5);
  *(int4*)table = *(int4*)(p + 16);
  memcpy(p + 20, (char*)p + 1, 16);
  // One field alone is a narrow load.
  p[30] = ((Record*)(p + 1))->first;
}

// VECTOR_LOAD: this access is not aligned to 16 bytes [bad-access]
// VECTOR_LOAD: reads offset 8 of an allocation
__global__ void vector_load(int* p) {
  const int4 v = *(int4*)(p + 2 * threadIdx.x);
  p[100] = v.x + v.y + v.z + v.w;
}

// SHARED_VECTOR: this access is not aligned to 8 bytes [bad-access]
// SHARED_VECTOR: writes `pool[1]`
__global__ void shared_vector(int* p) {
  extern __shared__ int pool[];
  double* sums = (double*)(pool + p[1]);
  sums[0] = 1;
}

// LOCAL_ATOMIC: this atomic is on the thread's local memory [bad-access]
__global__ void local_atomic(int* p) {
  int own[2] = {};
  int* counter = p[1] ? own : p;
  *counter = 1;
  atomicAdd(counter, 1);
}

int main(int argc, char** argv) {
  start(argc, argv);
  RUN(ok_everywhere, 1, 1);
  RUN(past_end, 1, 2);
  RUN(before_start, 1, 1);
  SCENARIO(freed) cudaFree(data), freed<<<1, 1>>>(data);
  SCENARIO(null_pointer) null_pointer<<<1, 1>>>(nullptr);
  SCENARIO(host_memory) host_memory<<<1, 1>>>(&argc);
  SCENARIO(stand_in) stand_in<<<1, 1>>>(table);
  SCENARIO(ok_managed) {
    stand_in<<<1, 1>>>(forBoth + 1);
    EXPECT(forBoth[1] == 1);
  }
  RUN(variable, 1, 1);
  RUN(next_buffer, 1, 1);
  RUN(dynamic, 1, 3, 8);
  SCENARIO(ok_aligned) data[1] = 1, ok_aligned<<<1, 1>>>(data);
  RUN(vector_load, 1, 2);
  RUN(shared_vector, 1, 1, 16);
  RUN(local_atomic, 1, 1);
  return finish();
}

// CHECK: PASS
// ONE: {{^(1 error, 0 warnings|0 errors, 1 warning)}}
