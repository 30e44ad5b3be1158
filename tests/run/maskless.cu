// The shuffles and votes from before sm_70 are faults, and run among the lanes that are there.
// RUN: %exits 1 warpsafe run %s 2>&1 | FileCheck %s
#include "Inputs/scenarios.cuh"

// CHECK: PASS
__global__ void ok_old(int* p) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: this warp call has no mask{{.*}} [warp-mask]
  p[threadIdx.x] = __shfl_xor(p[threadIdx.x], 1);
  // CHECK: :[[@LINE+1]]:{{.*}} error: this warp call has no mask{{.*}} [warp-mask]
  if (threadIdx.x < 8) p[40] = __ballot(1);
}
// CHECK: 2 errors, 0 warnings

int main(int argc, char** argv) {
  start(argc, argv);
  RUN(ok_old, 1, 32);
  EXPECT(data[0] == 1 && data[40] == 0xff);
  return finish();
}
