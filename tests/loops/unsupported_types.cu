// RUN: %exits 2 warpsafe check -I %root/include %s 2>&1 | FileCheck %s
// Types that the library cannot handle fail to compile, with a message that says what to do instead.
#include <warpsafe/loops.cuh>

struct Huge {
  char bytes[9000];
};

struct Owner {
  __device__ ~Owner() {}
};

__global__ void misuse(const Huge* huge, const Owner* owners) {
  // CHECK-DAG: this element type is larger. Scan over indices or pointers instead
  warpsafe::block_tiled_loop(huge, 1, [](const Huge&) { return true; });
  // CHECK-DAG: types must have no destructor
  warpsafe::block_tiled_loop(owners, 1, [](const Owner&) { return true; });
  // CHECK-DAG: each may take at most 1 KiB
  warpsafe::block_reduce(*huge, [](const Huge& a, const Huge&) { return a; });
}
