// RUN: warpsafe check --dump-launches %s 2>&1 | FileCheck %s
// What the program computes from constants arrives as constants.
#include <algorithm>
#include <cmath>
#include <vector>

int rows = 100;
const dim3 kTile(16, 8);
template <class T>
T ceilDiv(T a, T b) {
  return (a + b - 1) / b;
}
static unsigned nextPow2(unsigned n) {
  unsigned p = 1;
  while (p < n) p <<= 1;
  return p;
}
constexpr dim3 tuned(int rows) {
  unsigned side = 0;
  while (side * side < rows * 100) ++side;
  return {side / 10, 2};
}
struct Plan {
  int width, depth = 3;
  bool fast;
};

// CHECK-LABEL: ; helpers(
// CHECK: define void @warpsafe.setup(ptr nonnull %data)
// CHECK: shape(i32 7, i32 10, i32 1, i32 128, i32 1, i32 1, i64 400)
// CHECK: (ptr {{.*}}%data, ptr noundef null, i32 noundef 100)
__global__ void helpers(float* data, float* none, int n) {}
// CHECK-LABEL: ; fields(
// CHECK: shape(i32 1, i32 5, i32 1, i32 16, i32 8, i32 1, i64 0)
// CHECK: store i32 64
// CHECK: store i32 3
// CHECK: store i8 1
__global__ void fields(Plan plan) {}
// CHECK-LABEL: ; device(
// CHECK: shape(i32 1, i32 1, i32 1, i32 32, i32 32, i32 1, i64 0)
__global__ void device() {}
// CHECK-LABEL: ; void closure<
// CHECK: shape(i32 10, i32 2, i32 1,
// CHECK: store i32 100
template <class F>
__global__ void closure(F f) {
  f();
}

int main() {
  std::vector<float> host(rows);
  for (size_t i = 0; i < host.size(); ++i) host[i] = i;
  float* data = nullptr;
  if (cudaMalloc(&data, 400) != cudaSuccess) return 1;
  helpers<<<dim3(ceilDiv(rows, 16), std::ceil(std::sqrt(90.0))), std::min(nextPow2(rows), 512u), host.size() * 4>>>(
      data, nullptr, host.size());

  dim3 grid;
  grid.y = 5;
  Plan plan;
  plan.width = 64;
  plan.fast = true;
  fields<<<grid, kTile>>>(plan);

  cudaDeviceProp prop;
  cudaGetDeviceProperties(&prop, 0);
  device<<<1, dim3(prop.warpSize, prop.maxThreadsPerBlock / prop.warpSize)>>>();

  int count = rows;
  closure<<<tuned(count), 1>>>([=] __device__() { return count; });
}
