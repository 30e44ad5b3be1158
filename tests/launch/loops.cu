// RUN: warpsafe check --dump-launches %s 2>&1 | FileCheck %s
// Short loops are unrolled. In others a counter is open within its range, and what else they change is lost.
#include <vector>

// CHECK-LABEL: ; listed(
// CHECK: shape(i32 1, i32 1, i32 1, i32 32,
// CHECK: shape(i32 1, i32 1, i32 1, i32 64,
// CHECK: shape(i32 1, i32 1, i32 1, i32 96,
// CHECK-NOT: shape
__global__ void listed() {}
void launchListed() {
  int sizes[] = {32, 64};
  for (int j = 0; j < 2; ++j) listed<<<1, sizes[j]>>>();
  for (int size : {64, 96}) listed<<<1, size>>>();
}

// CHECK-LABEL: ; indexed(
// CHECK: (i32 %j) {
// CHECK: select i1 %{{.*}}, i32 32, i32 64
__global__ void indexed() {}
void launchIndexed(int j) {
  static const int sizes[] = {32, 64};
  indexed<<<1, sizes[j]>>>();
}

// CHECK-LABEL: ; counted(
// CHECK: (i32 %i, i32 "warpsafe.lost" %sum) {
// CHECK-DAG: icmp sge i32 %i, 2
// CHECK-DAG: icmp slt i32 %i, 1000
__global__ void counted(int i, int sum) {}
void launchCounted() {
  for (int i = 2, sum = 0; i < 1000; ++i) {
    counted<<<1, 32>>>(i, sum);
    sum += i;
  }
}

// CHECK-LABEL: ; skipping(
// CHECK: (i32 "warpsafe.lost" %i
__global__ void skipping(int i) {}
void launchSkipping() {
  for (int i = 0; i < 1000; ++i) {
    skipping<<<1, 32>>>(i);
    i *= 2;
  }
}

// A write that only a late iteration makes is seen too.
// CHECK-LABEL: ; late(
// CHECK: (i32 "warpsafe.lost" %b) {
__global__ void late(int b) {}
void launchLate(int n) {
  int a = 0, b = 0;
  for (int i = 0; i < n; ++i) {
    if (a == 50) b = 1;
    ++a;
  }
  late<<<1, 32>>>(b);
}

// CHECK-LABEL: ; doubled(
// CHECK: (i32 %n) {
// CHECK: select i1 %{{.*}}i32 128
__global__ void doubled() {}
void launchDoubled(int n) {
  int threads = 32;
  while (threads < n && threads < 128) threads *= 2;
  doubled<<<1, threads>>>();
}

// CHECK-LABEL: ; merged(
// CHECK: (i32 %launch) {
// CHECK-COUNT-11: select
// CHECK-NOT: define
__global__ void merged(int step) {}
void launchMerged() {
  for (int step = 0; step < 12; ++step) merged<<<1, 32>>>(step);
}

// Each read of the table may see any of thousands of writes.
// CHECK-LABEL: ; afterTable(
// CHECK: shape(i32 %n, i32 1, i32 1, i32 128,
__global__ void afterTable() {}
struct Cell {
  int count, near[26][4];
};
void launchAfterTable(Cell* cells, int n) {
  for (int x = 0, at = 0; x < n; ++x)
    for (int y = 0; y < n; ++y)
      for (int z = 0; z < n; ++z, ++at)
        for (int i = -1; i < 2; ++i)
          for (int j = -1; j < 2; ++j)
            for (int k = -1; k < 2; ++k)
              if (x + i >= 0 && y + j >= 0 && z + k >= 0 && x + i < n && y + j < n && z + k < n) {
                Cell& cell = cells[at];
                cell.near[cell.count][0] = x + i, cell.near[cell.count][1] = y + j, cell.near[cell.count][2] = z + k;
                cell.near[cell.count][3] = cell.near[cell.count][0] + cell.near[cell.count][1] * n;
                ++cell.count;
              }
  afterTable<<<n, 128>>>();
}

// Each pass over this loop writes through another pointer that is not followed.
// CHECK-LABEL: ; afterFill(
// CHECK-NEXT: () {
__global__ void afterFill() {}
void launchAfterFill(int n) {
  std::vector<int> values(n);
  for (int& value : values) value = 1;
  afterFill<<<1, 128>>>();
}
