// Lets one program hold several scenarios, so that a test builds once and runs each by name.
#pragma once

#include <cassert>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

static const char* wanted = "";
static int* data = nullptr;  // 4096 managed integers, each holding its index.

static void start(int argc, char** argv) {
  if (argc > 1) wanted = argv[1];
  cudaMallocManaged(&data, 4096 * sizeof(int));
  for (int index = 0; index < 4096; ++index) data[index] = index;
}

/// With no name given, every scenario whose name starts with `ok` runs.
#define SCENARIO(name) if (*wanted ? !std::strcmp(wanted, #name) : !std::strncmp(#name, "ok", 2))
#define RUN(kernel, ...) SCENARIO(kernel) kernel<<<__VA_ARGS__>>>(data)

#define EXPECT(condition)                                       \
  if (cudaDeviceSynchronize(), !(condition)) {                  \
    std::printf("FAIL at line %d: %s\n", __LINE__, #condition); \
    std::exit(3);                                               \
  }

static int finish() {
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  std::puts("PASS");
  return 0;
}
