// RUN: warpsafe check --dump-launches %s 2>&1 | FileCheck %s
// What every trip of a counted loop adds to is followed, however long the loop.
#include <string>
#include <vector>

// CHECK-LABEL: ; steady(
// CHECK: (i64 noundef 50, i64 noundef 200, i32 noundef 205)
__global__ void steady(size_t, size_t, int) {}
void launchSteady() {
  std::vector<int> values;
  for (int i = 1; i <= 50; ++i) values.push_back(i);
  std::vector<std::string> names;
  for (int i = 0; i < 100; ++i) names.push_back("a"), names.emplace_back("b");
  int count = 5;
  for (int i = 10; i >= -9; --i)
    for (int j = 0; j < 19; j += 2) ++count;
  steady<<<1, 32>>>(values.size(), names.size(), count);
}

// CHECK-LABEL: ; unsteady(
// CHECK-NEXT: (i32 "warpsafe.lost" %odd, i32 "warpsafe.lost" %met, i32 %stop, i32 "warpsafe.lost" %early) {
__global__ void unsteady(int, int, int) {}
void launchUnsteady(int stop) {
  int odd = 0, met = 0, early = 0;
  for (int i = 0; i < 100; ++i)
    if (i % 2) ++odd;
  for (int i = 0, end = 100; i < end; ++i) ++met, --end;
  for (int i = 0; i < 100; ++i, ++early)
    if (i == stop) break;
  unsteady<<<1, 32>>>(odd, met, early);
}

// The loop picks the block's size, so a second launch takes away what is assumed of an open one.
// CHECK-LABEL: ; swept(
// CHECK-NEXT: (i32 %threads) {
// CHECK: define {{.*}}(i32 "warpsafe.lost" %threads) {
__global__ void swept() {}
void launchSwept() {
  for (int threads = 1; threads <= 1000; ++threads) swept<<<1, threads>>>();
}

// CHECK-LABEL: ; computed(
// CHECK-DAG: add nsw i32 %n, 127
// CHECK-DAG: add i32 %wraps, 1
// CHECK-DAG: icmp ult i32 %shift, 32
__global__ void computed(int, unsigned, int) {}
void launchComputed(int n, unsigned wraps, int shift) { computed<<<1, 32>>>(n + 127, wraps + 1, 1 << shift); }
