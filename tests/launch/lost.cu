// RUN: warpsafe check --dump-launches %s 2>&1 | FileCheck %s
// What is not followed is lost, and never taken for a constant or for an open input.
#include <cstdio>
#include <cstdlib>
#include <functional>

int threads = 32;
void configure() { threads = 64; }
void elsewhere();
void watch(int*);
void enlist(void (*)(int));
__host__ __device__ int width() {
#ifdef __CUDA_ARCH__
  return 1;
#else
  return 2;
#endif
}

// CHECK-LABEL: ; wrapped(
// CHECK: (i32 "warpsafe.lost" %n) {
// CHECK-NEXT: shape(i32 1, i32 1, i32 1, i32 64,
__global__ void wrapped(int) {}
static void wrapper(int n) { wrapped<<<1, 64>>>(n); }

// CHECK-LABEL: ; recursive(
// CHECK: (i32 noundef 3)
// CHECK: define {{.*}}(i32 "warpsafe.lost" %depth) {
__global__ void recursive(int) {}
// CHECK-LABEL: ; input(
// CHECK: (i32 %n, i32 %m) {
__global__ void input(int, int) {}
// CHECK-LABEL: ; global(
// CHECK: (i32 "warpsafe.lost" %threads) {
__global__ void global(int) {}
// CHECK-LABEL: ; kept(
// CHECK: (i32 "warpsafe.lost" %watched) {
__global__ void kept(int) {}
// CHECK-LABEL: ; sided(
// CHECK: (i32 "warpsafe.lost" %"width()") {
__global__ void sided(int) {}
// CHECK-LABEL: ; handed(
// CHECK: shape(i32 1, i32 1, i32 1, i32 32,
// CHECK: define {{.*}} "warpsafe.lost" %blockDim.x
__global__ void handed(int) {}
// CHECK-LABEL: ; looped(
// CHECK: define {{.*}} "warpsafe.lost" %blockDim.x
__global__ void looped(int) {}
// CHECK-LABEL: ; deferred(
// CHECK: (i32 "warpsafe.lost" %size) {
__global__ void deferred(int) {}

static void recurse(int depth) {
  recursive<<<1, 32>>>(depth);
  if (depth > 0) recurse(depth - 1);
}

int main(int, char** argv) {
  int n = atoi(argv[1]), m = 0;
  scanf("%d", &m);
  input<<<1, 32>>>(n, m);

  threads = 128;
  elsewhere();
  global<<<1, 32>>>(threads);

  int watched;
  watch(&watched);
  watched = 1;
  elsewhere();
  kept<<<1, 32>>>(watched);

  sided<<<1, 32>>>(width());

  handed<<<1, 32>>>(1);
  enlist(handed);

  std::function<void(int)> later = [](int size) { deferred<<<1, 32>>>(size); };
  later(5);

  recurse(3);
}

void backwards() {
  int i = 0;
again:
  looped<<<1, 32>>>(i);
  wrapper(i);
  if (++i < 3) goto again;
}
