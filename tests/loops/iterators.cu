// RUN: warpsafe run -I %root/include %s
// RUN: warpsafe check -I %root/include %s
// The loops take any random-access iterator. With the argument `large`, which needs a GPU, the counts pass 2^31.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>

#include <string_view>

#include <warpsafe/loops.cuh>

#include "support.cuh"

using Tally = unsigned long long;
using Numbers = thrust::counting_iterator<std::int64_t>;

void reachesTheLastElement(std::int64_t count) {
  const Array<std::int64_t> found(4);
  const auto equal = [] __device__(std::int64_t query, std::int64_t element) { return query == element; };
  EXPECT_SUCCESS(warpsafe::find_first(Numbers(count - 1), 2, Numbers(0), count, found.data(), warpsafe::pure(equal)));
  EXPECT_SUCCESS(warpsafe::scan_until(
      Numbers(count - 1), 2, Numbers(0), count, found.data() + 2, [] __device__(std::int64_t query) { return query; },
      warpsafe::pure(equal), [] __device__(std::int64_t, std::int64_t stop) { return stop; }));
  EXPECT(found[0] == count - 1 && found[1] == warpsafe::kNotFound);
  EXPECT(found[2] == count - 1 && found[3] == warpsafe::kNotFound);
}

/// Sums the numbers that are one short of a multiple of `kSampling`, to spare the atomics.
constexpr int kSampling = 1021;

void reachesTheLastItem(std::int64_t count) {
  const Array<Tally> tallies(2);
  Tally* tally = tallies.data();
  const auto keep = [] __device__(std::int64_t number) { return number; };
  EXPECT_SUCCESS(warpsafe::for_each_until(
      Numbers(0), count, thrust::discard_iterator<>(), keep, [] __device__(std::int64_t) { return true; },
      [tally] __device__(std::int64_t number) {
        return number % kSampling == kSampling - 1 ? atomicAdd(tally, static_cast<Tally>(number)) : 0;
      }));
  EXPECT_SUCCESS(warpsafe::scan_until(
      Numbers(0), count, Numbers(0), 1, thrust::discard_iterator<>(), keep,
      [] __device__(std::int64_t, std::int64_t) { return true; },
      [tally] __device__(std::int64_t number, std::int64_t) {
        return number % kSampling == kSampling - 1 ? atomicAdd(tally + 1, static_cast<Tally>(number)) : 0;
      }));
  Tally expected = 0;
  for (std::int64_t number = kSampling - 1; number < count; number += kSampling) expected += number;
  EXPECT(tally[0] == expected && tally[1] == expected);
}

void writesTheLastResult(std::int64_t count) {
  signed char* results = nullptr;
  EXPECT_SUCCESS(cudaMalloc(&results, count));
  EXPECT_SUCCESS(cudaMemset(results, 9, count));
  EXPECT_SUCCESS(warpsafe::find_first(
      Numbers(0), count, Numbers(0), 7, results,
      warpsafe::pure([] __device__(std::int64_t query, std::int64_t element) { return query % 7 == element; })));
  for (const std::int64_t query : {std::int64_t{0}, count / 3, count / 2, count - 1}) {
    signed char result = 0;
    EXPECT_SUCCESS(cudaMemcpy(&result, results + query, 1, cudaMemcpyDeviceToHost));
    EXPECT(result == query % 7);
  }
  EXPECT_SUCCESS(cudaFree(results));
}

int main(int argc, char** argv) {
  const bool large = argc > 1 && std::string_view(argv[1]) == "large";
  const std::int64_t count = large ? (std::int64_t{1} << 32) + 3000 : 3 * kSampling;
  reachesTheLastItem(count);
  writesTheLastResult(count);
  reachesTheLastElement(large ? (std::int64_t{1} << 31) + 3000 : count);
}
