// RUN: warpsafe check -rdc=true --dump-launches %s 2>&1 | FileCheck %s

// CHECK-LABEL: ; child(
// CHECK: (i32 "warpsafe.lost" %n) {
// CHECK-NEXT: shape(i32 2, i32 1, i32 1, i32 64, i32 1, i32 1, i64 0)
__global__ void child(int n) {}
__global__ void parent(int n) { child<<<2, 64>>>(n); }
