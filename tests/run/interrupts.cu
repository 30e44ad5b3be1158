// A program that is stopped still reports what it has found, in blocks that are still running too.
// RUN: warpsafe-nvcc %s -o %t
// RUN: not --crash %t launches 15 2>&1 | FileCheck %s
// RUN: not --crash %t endless 15 2>&1 | FileCheck %s
// RUN: not --crash %t sleeps 2 2>&1 | FileCheck %s --implicit-check-not=woke
// RUN: %exits 1 warpsafe run %s -- endless 2 parent 2>&1 | FileCheck %s --check-prefixes=RUN_COMMAND,CHECK
// RUN: %exits 1 warpsafe run %s --format=sarif --output=%t.sarif -- launches 15 parent
// RUN: FileCheck %s --check-prefix=SARIF < %t.sarif
#include <unistd.h>

#include <csignal>
#include <thread>

#include "Inputs/scenarios.cuh"

// RUN_COMMAND: the program was ended by a signal: Interrupt
// CHECK: threads race on `slot` [shared-race]
// CHECK: 1 error
// SARIF: "ruleId": "shared-race"
__global__ void race(volatile int* p, bool ends) {
  __shared__ int slot;
  slot = threadIdx.x;
  __syncthreads();
  while (++p[0], !ends) {
  }
}

int main(int argc, char** argv) {
  start(argc, argv);
  // A shell's background jobs start with it ignored.
  std::signal(SIGINT, SIG_DFL);
  std::thread([=] {
    while (*(volatile int*)data == 0) std::this_thread::yield();
    // Twice, as `timeout` does.
    for (int i = 0; i < 2; ++i) kill(argc > 3 ? getppid() : getpid(), std::atoi(argv[2]));
  }).detach();
  SCENARIO(launches) for (;;) race<<<1, 64>>>(data, true);
  SCENARIO(endless) race<<<1, 64>>>(data, false);
  SCENARIO(sleeps) race<<<1, 64>>>(data, true), sleep(60), std::puts("woke");
}
