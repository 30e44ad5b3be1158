// What the tests of the loop library share. Each test is a program that prints its failures and exits with 1.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define EXPECT_SUCCESS(call) EXPECT((call) == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess)

inline void expect(bool holds, const char* condition, const char* file, int line) {
  if (holds) return;
  std::fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
  std::exit(1);
}

/// One lane, part of a warp, one warp, two warps and a lane, and several whole warps.
inline constexpr int kWidths[] = {1, 7, 32, 65, 128};

__host__ __device__ inline unsigned hash(unsigned x) {
  x = (x + 1) * 0x9e3779b1U;
  x = (x ^ x >> 15) * 0x85ebca6bU;
  return x ^ x >> 13;
}

/// Memory that host and device both see, filled by `make(index)`.
template <class T>
class Array {
 public:
  template <class Make>
  Array(int size, Make make) {
    if (size > 0) EXPECT(cudaMallocManaged(&data_, size * sizeof(T)) == cudaSuccess);
    for (int i = 0; i < size; ++i) data_[i] = make(i);
  }
  explicit Array(int size, T value = {}) : Array(size, [&](int) { return value; }) {}
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { cudaFree(data_); }

  T* data() const { return data_; }
  T& operator[](int i) const { return data_[i]; }

 private:
  T* data_ = nullptr;
};

/// The number of items that gives every block more than `perBlock` of them, on this device.
inline int itemsToExceed(int perBlock, int blocksPerMultiprocessor) {
  int multiprocessors = 0;
  EXPECT(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0) == cudaSuccess);
  return multiprocessors * blocksPerMultiprocessor * perBlock + 37;
}

/// A state of `kWords` words, all of which every step depends on sooner or later. It has no default constructor.
template <int kWords>
class Digest {
 public:
  __host__ __device__ explicit Digest(unsigned seed) {
    for (int i = 0; i < kWords; ++i) words_[i] = seed + i;
  }

  __host__ __device__ unsigned absorb(unsigned value) {
    unsigned& word = words_[value % kWords];
    return word = hash(word ^ value);
  }

  __host__ __device__ unsigned sum() const {
    unsigned total = 0;
    for (int i = 0; i < kWords; ++i) total = total * 31 + words_[i];
    return total;
  }

 private:
  unsigned words_[kWords];
};
