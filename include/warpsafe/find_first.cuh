// For each query, the lowest index in a common array at which a predicate holds.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include <warpsafe/detail/warp_search.cuh>
#include <warpsafe/pure.cuh>
#include <warpsafe/scan_until.cuh>

namespace warpsafe {
namespace detail {

struct QueryAsState {
  template <class Query>
  __device__ Query operator()(const Query& query) const {
    return query;
  }
};

struct StopAsResult {
  template <class Query>
  __device__ std::int64_t operator()(const Query& /*query*/, std::int64_t stop) const {
    return stop;
  }
};

/// An unsigned result keeps its highest value for kNotFound.
template <class Result>
constexpr bool holdsIndicesBelow(std::int64_t count) {
  if constexpr (std::is_integral_v<Result>) {
    constexpr std::uint64_t kIndices = std::uint64_t{std::numeric_limits<Result>::max()} + std::is_signed_v<Result>;
    return static_cast<std::uint64_t>(count) <= kIndices;
  }
  return true;
}

}  // namespace detail

/// Sets results[i] to the lowest j for which predicate(queries[i], elements[j]), or to kNotFound.
/// Returns cudaErrorInvalidValue if the result type is too narrow for every j.
///
/// The predicate sees each query's elements once, in order, and none past the first match, unless it is wrapped in
/// pure(), which is faster. It must not synchronize.
template <class Queries, class Elements, class Results, class Predicate>
cudaError_t find_first(Queries queries, std::int64_t queryCount, Elements elements, std::int64_t elementCount,
                       Results results, Predicate predicate, cudaStream_t stream = nullptr) {
  using namespace detail;
  if (elementCount < 0 || !holdsIndicesBelow<ValueOf<Results>>(elementCount)) return cudaErrorInvalidValue;
  if constexpr (kIsPure<Predicate> && sizeof(ValueOf<Queries>) <= kMaxSearchQueryBytes) {
    return launchInParts(queryCount, [&](std::int64_t first, int size) {
      return launchWarpSearch(queries + first, size, elements, elementCount, results + first, predicate, stream);
    });
  } else {
    return scan_until(queries, queryCount, elements, elementCount, results, QueryAsState{}, predicate, StopAsResult{},
                      stream);
  }
}

}  // namespace warpsafe
