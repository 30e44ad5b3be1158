// Seeded input, timing and the table that the benchmarks print.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

inline void require(bool holds, const std::string& failure) {
  if (holds) return;
  std::fprintf(stderr, "error: %s\n", failure.c_str());
  std::exit(1);
}

inline void check(cudaError_t error) { require(error == cudaSuccess, cudaGetErrorString(error)); }

/// splitmix64.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  double uniform() { return static_cast<double>(next() >> 40) / (1 << 24); }

  double gaussian() {
    double sum = 0;
    for (int i = 0; i < 12; ++i) sum += uniform();
    return sum - 6;
  }

 private:
  std::uint64_t state_;
};

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(int size) : size_(size) { check(cudaMalloc(&data_, bytes())); }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(static_cast<int>(values.size())) {
    check(cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  T* data() const { return data_; }
  int size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(T); }

  std::vector<T> toHost() const {
    std::vector<T> values(size_);
    check(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  int size_;
};

/// Calls `use` with each value as a compile-time constant.
template <int... kValues, class Use>
void forEachConstant(Use use) {
  (use(std::integral_constant<int, kValues>{}), ...);
}

/// One workload at one size. Every version that it times must write the same results as the first.
class Trial {
 public:
  Trial(std::string name, int count) : name_(std::move(name)), results_(count) {}

  int* results() const { return results_.data(); }

  /// The median of 11 calls of `launch`, in milliseconds, after one that warms up and is checked.
  template <class Launch>
  float time(Launch launch) {
    check(cudaMemset(results(), 0xab, results_.bytes()));
    launch();
    check(cudaGetLastError());
    if (expected_.empty()) expected_ = results_.toHost();
    require(results_.toHost() == expected_, name_ + ": two versions disagree");

    cudaEvent_t start = nullptr;
    cudaEvent_t stop = nullptr;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    std::array<float, 11> times{};
    for (float& milliseconds : times) {
      check(cudaEventRecord(start));
      launch();
      check(cudaEventRecord(stop));
      check(cudaEventSynchronize(stop));
      check(cudaEventElapsedTime(&milliseconds, start, stop));
    }
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(stop));
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
  }

  /// Times one more spelling of the baseline. The fastest counts.
  template <class Launch>
  void baseline(Launch launch) {
    baseline_ = std::min(baseline_, time(launch));
  }

  void addColumn(const char* label, float milliseconds) {
    std::array<char, 80> column{};
    std::snprintf(column.data(), column.size(), "  %s %7.4f ms %5.2fx", label, milliseconds, baseline_ / milliseconds);
    columns_ += column.data();
  }

  /// Prints the row. `checksum` is the known sum of the results, where there is one.
  void report(std::optional<std::int64_t> checksum) const {
    const std::int64_t sum = std::accumulate(expected_.begin(), expected_.end(), std::int64_t{0});
    std::printf("%-32s %8d  sum %11lld  baseline %7.4f ms%s\n", name_.c_str(), results_.size(),
                static_cast<long long>(sum), baseline_, columns_.c_str());
    require(sum == checksum.value_or(sum), name_ + ": wrong checksum");
  }

 private:
  std::string name_;
  DeviceArray<int> results_;
  std::vector<int> expected_;
  float baseline_ = std::numeric_limits<float>::infinity();
  std::string columns_;
};

/// The sizes named on the command line as powers of two, or else `usual` alone.
inline std::vector<int> sizesFrom(int argc, char** argv, int usual) {
  std::vector<int> sizes;
  for (int i = 1; i < argc; ++i) {
    char* end = nullptr;
    const long power = std::strtol(argv[i], &end, 10);
    require(*end == '\0' && power >= 2 && power <= 26, "each argument is the log2 of a size, from 2 to 26");
    sizes.push_back(1 << power);
  }
  return sizes.empty() ? std::vector<int>{usual} : sizes;
}
