// RUN: warpsafe check --dump-launches %s 2>&1 | FileCheck %s
// A guard binds to the very input that the kernel is passed.
#include <cassert>
#include <stdexcept>

struct Tensor {
  long ne[4];
};
[[noreturn]] void fail(const char*);
static void require(bool ok) {
  if (!ok) throw std::runtime_error("no");
}

// CHECK-LABEL: ; asserted(
// CHECK: (i32 %n) {
// CHECK-NEXT: [[REM:%.*]] = srem i32 %n, 32
// CHECK-NEXT: [[OK:%.*]] = icmp eq i32 [[REM]], 0
// CHECK-NEXT: assume(i1 [[OK]])
// CHECK-NEXT: shape(i32 1, i32 1, i32 1, i32 %n, i32 1, i32 1, i64 0)
// CHECK-NEXT: (i32 noundef %n)
__global__ void asserted(int n) {}
void launchAsserted(int n, int unrelated) {
  assert(n % 32 == 0 && "whole warps");
  if (unrelated < 0) fail("negative");
  asserted<<<1, n>>>(n);
}

// CHECK-LABEL: ; field(
// CHECK: (i64 %"src->ne[0]") {
// CHECK-DAG: icmp sle i64 %"src->ne[0]", 1024
// CHECK-DAG: icmp sgt i64 %"src->ne[0]", 0
// CHECK-COUNT-2: assume
__global__ void field(long n) {}
void launchField(const Tensor* src) {
  if (src->ne[0] > 1024) return;
  require(src->ne[0] > 0);
  field<<<1, 32>>>(src->ne[0]);
}

// CHECK-LABEL: ; caught(
// CHECK: %exception
__global__ void caught(int n) {}
void launchCaught(int n) {
  try {
    require(n > 0);
  } catch (...) {
  }
  caught<<<1, 32>>>(n);
}

// CHECK-LABEL: ; later(
// CHECK-NOT: assume
// CHECK: ret void
__global__ void later(int n) {}
void launchLater(int n) {
  later<<<1, 32>>>(n);
  assert(n == 4);
}

// CHECK-LABEL: ; jumped(
// CHECK: icmp sge i32 %n, 8
__global__ void jumped(int n) {}
void launchJumped(int n) {
  if (n < 8) goto done;
  jumped<<<1, 32>>>(n);
done:;
}

// CHECK-LABEL: ; dead(
// CHECK: assume(i1 false)
// CHECK-NOT: ; unnamed(
__global__ void dead() {}
__global__ void unnamed() {}
static void launchIf(bool wanted) {
  if (wanted) dead<<<1, 32>>>();
}
void launchDead() { launchIf(false); }

// CHECK-LABEL: ; cased(
// CHECK: () {
// CHECK-NEXT: shape(i32 1, i32 1, i32 1, i32 64, i32 1, i32 1, i64 0)
__global__ void cased() {}
void launchCased(int threads) {
  switch (threads) {
    case 32:
      break;
    case 64:
      if (cudaSetDevice(0) != cudaSuccess) fail("no device");
      cased<<<1, threads>>>();
  }
}

// CHECK-LABEL: ; contradicted(
// CHECK: assume(i1 false)
__global__ void contradicted() {}
void launchContradicted(int n) {
  assert(n == 4);
  if (n > 9) contradicted<<<1, 32>>>();
}

// Neither a first value nor a message in between makes an input lost.
// CHECK-LABEL: ; scanned(
// CHECK-NEXT: (i32 %count, i32 %"plan->size") {
__global__ void scanned(int, int) {}
struct Plan {
  int size;
  float* data;
};
static void ask(int* answer) { scanf("%d", answer); }
void launchScanned(Plan* plan) {
  int count = 0;
  ask(&count);
  cudaMalloc(&plan->data, 4);
  fprintf(stderr, "ready");
  scanned<<<1, 32>>>(count, plan->size);
}
