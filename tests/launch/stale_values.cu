// RUN: warpsafe check --dump-launches %s 2>&1 | FileCheck %s
// Each size is 256 in plain sight, and is then changed out of sight.
#include <cstring>
#include <functional>
#include <memory>
#include <thread>

struct Setter {
  int* target;
  ~Setter() { *target = 200; }
};
static int bySide, untouched, *kept;
static void large() {
  for (int i = 0; i < 99; ++i)
    for (int j = 0; j < 99; ++j)
      for (int k = 0; k < 99; ++k)
        for (int l = 0; l < 99; ++l) printf("%d %d %d %d", i, j, k, l), bySide = *kept = 200;
}
__managed__ int counted;
__device__ int* stored;
__global__ void writer() { counted = *stored = 200; }

// CHECK-LABEL: ; destroyed(
// CHECK-NEXT: (i32 "warpsafe.lost" %scoped, i32 "warpsafe.lost" %temporary, i32 "warpsafe.lost" %deleted) {
__global__ void destroyed(int, int, int) {}
static void destructors() {
  int scoped = 256, temporary = 256, deleted;
  {
    Setter setter{&scoped};
  }
  Setter{&temporary};
  Setter* setter = new Setter{&deleted};
  deleted = 256;
  delete setter;
  destroyed<<<1, 32>>>(scoped, temporary, deleted);
}

// CHECK-LABEL: ; skipped(
// CHECK-NEXT: (i32 "warpsafe.lost" %local, i32 "warpsafe.lost" %bySide) {
// CHECK: %bySide, i32 noundef 256)
__global__ void skipped(int, int, int) {}
static void globals() {
  int local;
  kept = &local;
  local = bySide = untouched = 256;
  large();
  skipped<<<1, 32>>>(local, bySide, untouched);
}

// CHECK-LABEL: ; aliased(
// CHECK-NEXT: (i32 "warpsafe.lost" %cast, i32 "warpsafe.lost" %listed, i32 "warpsafe.lost" %pair.second) {
__global__ void aliased(int, int, int) {}
static void aliases(int index) {
  int cast = 256, listed = 256, *list[64] = {&listed};
  *(int*)(size_t)&cast = 200;
  *list[index] = 200;
  struct {
    int first, second;
  } pair = {256, 256};
  memset(&pair.first, 1, sizeof pair);
  aliased<<<1, 32>>>(cast, listed, pair.second);
}

// CHECK-LABEL: ; written(
// CHECK-NEXT: (i32 "warpsafe.lost" %counted, i32 "warpsafe.lost" %"*managed") {
__global__ void written(int, int) {}
static void kernels() {
  int* managed;
  cudaMallocManaged(&managed, sizeof(int));
  cudaMemcpyToSymbol(stored, &managed, sizeof managed);
  counted = *managed = 256;
  writer<<<1, 1>>>();
  cudaDeviceSynchronize();
  written<<<1, 32>>>(counted, *managed);
}

// CHECK-LABEL: ; calledBack(
// CHECK-NEXT: (i32 "warpsafe.lost" %captured, i32 "warpsafe.lost" %shared) {
__global__ void calledBack(int, int) {}
static void callbacks() {
  int captured, shared;
  std::function<void()> later = [&] { captured = 200; };
  captured = 256;
  later();
  std::thread thread([](int* target) { *target = 200; }, &shared);
  shared = 256;
  thread.join();
  calledBack<<<1, 32>>>(captured, shared);
}

int main(int argc, char**) { destructors(), globals(), aliases(argc), kernels(), callbacks(); }
