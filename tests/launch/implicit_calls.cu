// RUN: warpsafe check --dump-launches %s 2>&1 | grep -E '^; |^define|call ptx' | paste - - - | sort | FileCheck %s
// Each kernel is launched in plain sight with 256, which must not hide its other launch.
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <thread>
#include <vector>

template <int>
__global__ void kernel(int) {}
template <int Which>
static int launch(int n) {
  kernel<Which><<<1, 32>>>(n);
  return n;
}
template <int Which>
struct Job {
  Job(int n = 200) { launch<Which>(n); }
};

// CHECK: kernel<10>{{.*}}(i32 noundef 200)
static const int fromGlobal = launch<10>(200);

// CHECK: kernel<11>{{.*}}(i32 noundef 200)
template <int N>
struct Registered {
  static inline Job<11> job{N};
};

// CHECK: kernel<12>{{.*}}"warpsafe.lost"
struct Closer {
  int n;
  ~Closer() { launch<12>(n); }
};

// CHECK: kernel<13>{{.*}}"warpsafe.lost"
static void makeJob() { std::make_shared<Job<13>>(200); }

// CHECK: kernel<14>{{.*}}"warpsafe.lost"
struct Heir : Job<14> {
  using Job::Job;
};

// CHECK: kernel<15>{{.*}}"warpsafe.lost"
struct Key {
  int n;
  bool operator<(const Key&) const { return launch<15>(n); }
};

// CHECK: kernel<16>{{.*}}"warpsafe.lost"
static std::map<int, int (*)(int)> handlers = {{1, launch<16>}};

// CHECK: kernel<17>{{.*}}"warpsafe.lost"
static void release(int* n) { launch<17>(*n); }

// CHECK: kernel<18>{{.*}}"warpsafe.lost"
static void hostOnly(int n) { launch<18>(n); }
__host__ __device__ void either() {
#ifndef __CUDA_ARCH__
  hostOnly(200);
#endif
}

int main() {
  launch<10>(256), Job<11>(256), Closer{256}.~Closer(), Job<13>(256), Job<14>(256), launch<16>(256), hostOnly(256);
  (void)Registered<200>::job;
  makeJob();
  Heir heir(200);
  std::vector<Key> keys(2, {200});
  if (Key{256} < keys[0]) std::sort(keys.begin(), keys.end());
  handlers[1](200);
  int plain = 256;
  release(&plain);
  __attribute__((cleanup(release))) int cleaned = 200;

  // CHECK: kernel<19>{{.*}}(i32 noundef 200)
  Job<19> filled[3] = {256};

  // CHECK: kernel<20>{{.*}}"warpsafe.lost"
  launch<20>(256);
  std::thread(launch<20>, 200).join();

  // CHECK: kernel<21>{{.*}}(i32 noundef 200)
  launch<21>(256);
  int sized[launch<21>(200)];

  // CHECK: kernel<22>{{.*}}"warpsafe.lost"
  static int atEnd = 256;
  const auto last = [] { launch<22>(atEnd); };
  atEnd = 256, last(), std::atexit(last), atEnd = 200;

  // A library's template that is given none of this launches nothing.
  // CHECK: kernel<23>{{.*}}(i32 noundef 256)
  // CHECK-NOT: kernel<23>
  Job<23> only(256);
  std::make_shared<int>(200);
}
