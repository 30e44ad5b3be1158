// What may wait, or touch shared memory, in a way that is not followed is a site, and is never proved.
// RUN: %verify %s -arch=sm_90a --block=128
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/latch>
namespace cg = cooperative_groups;

__global__ void __cluster_dims__(2, 1, 1) cluster_barrier() {
  if (threadIdx.x < 32) cg::this_cluster().sync();  // expect: undecided
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;");  // expect: undecided
}

__global__ void __cluster_dims__(2, 1, 1) remote_read(int* out) {
  __shared__ int mine[128];  // expect: undecided
  __shared__ int untouched[128];
  mine[threadIdx.x] = untouched[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = cg::this_cluster().map_shared_rank(mine, 1)[threadIdx.x] + untouched[0];
}

__global__ void barrier_object() {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> bar;
  if (threadIdx.x == 0) init(&bar, 128);
  __syncthreads();
  if (threadIdx.x < 32) bar.arrive_and_wait();  // expect: undecided
}

__global__ void built_from_atomics(cuda::barrier<cuda::thread_scope_device>* bar, cuda::latch<cuda::thread_scope_device>* latch) {
  bar->arrive_and_wait();  // expect: undecided
  latch->wait();  // expect: undecided
}

__global__ void descriptors_may_lead_anywhere(unsigned long long a, unsigned long long b, float* out) {
  __shared__ float tile[128];  // expect: undecided
  tile[threadIdx.x] = 1;
  float d0 = 0, d1 = 0, d2 = 0, d3 = 0;
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, 1, 1, 1, 0, 0;"  // expect: undecided
               : "+f"(d0), "+f"(d1), "+f"(d2), "+f"(d3) : "l"(a), "l"(b));
  out[threadIdx.x] = d0;
}

__global__ void tensor_memory(unsigned columns) {
  asm volatile("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, 32;" ::"r"(columns));  // expect: undecided
}

__global__ void instruction_of_the_future() {
  __shared__ int tile[128];  // expect: undecided
  tile[threadIdx.x] = 1;
  asm volatile("frobnicate.all;");  // expect: undecided
}

__global__ void bare_shared_address(int* out) {
  __shared__ int tile[128];  // expect: undecided
  tile[threadIdx.x] = 1;
  asm volatile("ld.shared.b32 %0, [%1];" : "=r"(out[threadIdx.x]) : "r"(4 * (127 - threadIdx.x)));
}

// None of these waits or touches shared memory.
__global__ void harmless(int* out, cudaTextureObject_t texture) {
  __shared__ int tile[128];
  unsigned long long policy;
  asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
  asm volatile("discard.global.L2 [%0], 128;" ::"l"(out));
  tile[threadIdx.x] = tex1Dfetch<int>(texture, threadIdx.x) + clock() + policy;
  __nanosleep(10);
  printf("%p", malloc(4));
  __syncthreads();
  out[threadIdx.x] = tile[127 - threadIdx.x];
}
