// A repair must compile for the host too, where this kernel's helper is another function.
// RUN: cp %s %t.cu && %exits 1 warpsafe fix %t.cu 2>&1 | FileCheck %s
// RUN: cmp %s %t.cu
// CHECK: not repaired: {{.*}}does not compile for the host

#ifdef __CUDA_ARCH__
__device__ void mirror(int* s) {
  const int other = s[63 - threadIdx.x];
  __syncthreads();
  s[threadIdx.x] += other;
}
#else
__device__ void mirror(int*) {}
#endif

__global__ void kernel(int* data) {
  __shared__ int s[64];
  s[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < 40) mirror(s);
  __syncthreads();
  data[threadIdx.x] = s[threadIdx.x];
}

void launch(int* data) { kernel<<<1, 64>>>(data); }
