// RUN: warpsafe check --dump-launches %s 2>&1 | FileCheck %s
// Aliases, constructors and virtual calls never leave a stale value behind.
#include <algorithm>
#include <memory>
#include <vector>

// CHECK-LABEL: ; overridden(
// CHECK: (i32 "warpsafe.lost" %size) {
__global__ void overridden(int) {}
struct Stage {
  int size = 3;
  virtual void run() { overridden<<<1, 32>>>(size); }
};

// CHECK-LABEL: ; constructed(
// CHECK: (i32 noundef 5)
// CHECK: define {{.*}}(i32 "warpsafe.lost" %n) {
__global__ void constructed(int) {}
struct Job {
  explicit Job(int n) { constructed<<<1, 32>>>(n); }
};

// CHECK-LABEL: ; aliased(
// CHECK: select i1 %{{.*}}, i32 5, i32 1
__global__ void aliased(int) {}
// CHECK-LABEL: ; grown(
// CHECK: (i64 "warpsafe.lost" %"sizes.size()") {
__global__ void grown(size_t) {}
// CHECK-LABEL: ; captured(
// CHECK: i32 "warpsafe.lost" %count) {
__global__ void captured(int) {}

int main(int argc, char**) {
  Job job(5);
  auto other = std::make_unique<Job>(6);
  std::make_unique<Stage>()->run();

  int first = 1, second = 2;
  *(argc > 1 ? &first : &second) = 5;
  aliased<<<1, 32>>>(first);

  std::vector<int> sizes(100);
  sizes.erase(sizes.begin());
  grown<<<1, 32>>>(sizes.size());

  int count = 0;
  std::for_each(sizes.begin(), sizes.end(), [&](int) { ++count; });
  captured<<<1, 32>>>(count);
}
