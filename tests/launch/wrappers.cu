// RUN: warpsafe check --dump-launches %s 2>&1 | FileCheck %s
// A launch is followed through the runtime's functions, wrappers and pointers to kernels.
#include <utility>

// CHECK-LABEL: ; timed(
// CHECK: shape(i32 1, i32 1, i32 1, i32 128,
// CHECK-NOT: define
__global__ void timed() {}
// CHECK-LABEL: ; plain(
// CHECK: shape(i32 2, i32 1, i32 1, i32 64, i32 1, i32 1, i64 16)
// CHECK-NEXT: (i32 noundef 7)
__global__ void plain(int n) {}
// CHECK-LABEL: ; extended(
// CHECK: shape(i32 3, i32 1, i32 1, i32 96, i32 1, i32 1, i64 0)
// CHECK-NEXT: (i64 noundef 8)
__global__ void extended(long n) {}
// CHECK-LABEL: ; node(
// CHECK: shape(i32 4, i32 1, i32 1, i32 160, i32 1, i32 1, i64 0)
// CHECK-NEXT: (i32 noundef 7)
__global__ void node(int n) {}
// CHECK-LABEL: ; void chosen<32>(
// CHECK: icmp slt i32 %argc, 3
// CHECK: shape(i32 1, i32 1, i32 1, i32 32,
// CHECK-LABEL: ; void chosen<256>(
// CHECK: icmp sge i32 %argc, 3
// CHECK: shape(i32 1, i32 1, i32 1, i32 256,
template <int N>
__global__ void chosen(int n) {}

template <class Kernel, class... Args>
void launch(Kernel kernel, const dim3& block, Args&&... args) {
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 0);
  kernel<<<1, block>>>(std::forward<Args>(args)...);
}
void run(int threads) { timed<<<1, threads>>>(); }
template <class F>
void repeat(F f, int threads) {
  for (int i = 0; i < 100; ++i) f(threads);
}

int main(int argc, char**) {
  int n = 7;
  void* args[] = {&n};
  cudaLaunchCooperativeKernel((void*)plain, 2, 64, args, 16);

  cudaLaunchConfig_t config = {};
  config.gridDim = 3;
  config.blockDim = 96;
  cudaLaunchKernelEx(&config, extended, 8);

  cudaKernelNodeParams params = {(void*)node, 4, 160, 0, args};
  cudaGraphNode_t added;
  cudaGraphAddKernelNode(&added, nullptr, nullptr, 0, &params);

  auto kernel = argc < 3 ? chosen<32> : chosen<256>;
  [&] { launch(kernel, argc < 3 ? 32 : 256, argc); }();

  repeat(run, 128);
}

// CHECK-LABEL: ; configured(
// CHECK: (i1 %wide) {
// CHECK: select i1 %{{.*}}, i32 {{64, i32 256|256, i32 64}}
__global__ void configured() {}
constexpr dim3 tuning(int warps) { return {32u * warps}; }
dim3 tuningFor(bool wide) {
  if (wide) return tuning(8);
  return tuning(2);
}
void launchConfigured(bool wide) { configured<<<1, tuningFor(wide)>>>(); }
