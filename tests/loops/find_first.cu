// RUN: warpsafe run -I %root/include %s
// RUN: warpsafe check -I %root/include %s
// find_first gives the plain loop's answer, and by default calls the predicate exactly as the plain loop does.
#include <warpsafe/find_first.cuh>

#include "support.cuh"

template <int kWords>
struct Padded {
  unsigned words[kWords];

  static Padded holding(unsigned value) {
    Padded padded{};
    padded.words[kWords - 1] = value;
    return padded;
  }
  __host__ __device__ unsigned value() const { return words[kWords - 1]; }
};

/// Queries match every element, one in 8, one in 64, one in 512 or almost none.
__host__ __device__ bool matches(unsigned query, unsigned element) {
  return hash(query * 7919 + element) % (1U << query % 5 * 3) == 0;
}

template <class Query, class Element>
struct Matches {
  int* calls;

  __device__ bool operator()(const Query& query, const Element& element) const {
    if (calls != nullptr) ++calls[query.value()];
    return matches(query.value(), element.value());
  }
};

template <int kQueryWords = 1, int kElementWords = 1>
void agreesWithPlainLoop(int queryCount, int elementCount) {
  using Query = Padded<kQueryWords>;
  using Element = Padded<kElementWords>;
  const Array<Query> queries(queryCount, Query::holding);
  const Array<Element> elements(elementCount, Element::holding);
  const Array<int> calls(queryCount);
  const Array<int> exact(queryCount, -2);
  const Array<std::int64_t> pure(queryCount, std::int64_t{-2});
  EXPECT_SUCCESS(warpsafe::find_first(queries.data(), queryCount, elements.data(), elementCount, exact.data(),
                                      Matches<Query, Element>{calls.data()}));
  EXPECT_SUCCESS(warpsafe::find_first(queries.data(), queryCount, elements.data(), elementCount, pure.data(),
                                      warpsafe::pure(Matches<Query, Element>{nullptr})));
  for (int query = 0; query < queryCount; ++query) {
    int first = 0;
    while (first < elementCount && !matches(query, first)) ++first;
    EXPECT(exact[query] == (first < elementCount ? first : warpsafe::kNotFound));
    EXPECT(pure[query] == exact[query]);
    EXPECT(calls[query] == (first < elementCount ? first + 1 : elementCount));
  }
}

struct AtLeast {
  __device__ bool operator()(int query, int element) const { return element >= query; }
};

void findsAMatchAtEveryPosition() {
  constexpr int kCount = 461;
  const Array<int> numbers(kCount + 1, [](int i) { return i; });
  const Array<int> found(kCount + 1, -2);
  EXPECT_SUCCESS(warpsafe::find_first(numbers.data(), kCount + 1, numbers.data(), kCount, found.data(),
                                      warpsafe::pure(AtLeast{})));
  for (int i = 0; i < kCount; ++i) EXPECT(found[i] == i);
  EXPECT(found[kCount] == warpsafe::kNotFound);
}

/// Element 5 matches only the first time, as a borderline case may when two copies of a predicate round differently.
struct Fickle {
  int* asked;

  __device__ bool operator()(int /*query*/, int element) const {
    return element == 5 ? atomicAdd(asked, 1) == 0 : element == 70;
  }
};

void carriesOnWhenAMatchVanishes() {
  const Array<int> numbers(100, [](int i) { return i; });
  const Array<int> asked(1);
  const Array<int> found(1);
  EXPECT_SUCCESS(
      warpsafe::find_first(numbers.data(), 1, numbers.data(), 100, found.data(), warpsafe::pure(Fickle{asked.data()})));
  EXPECT(found[0] == 70);
}

template <class Result>
cudaError_t statusFor(std::int64_t queryCount, std::int64_t elementCount) {
  const int* none = nullptr;
  return warpsafe::find_first(none, queryCount, none, elementCount, static_cast<Result*>(nullptr),
                              warpsafe::pure(AtLeast{}));
}

void rejectsBadCounts() {
  EXPECT(statusFor<int>(-1, 1) == cudaErrorInvalidValue);
  EXPECT(statusFor<int>(1, -1) == cudaErrorInvalidValue);
  EXPECT(statusFor<int>(0, std::int64_t{1} << 31) == cudaSuccess);
  EXPECT(statusFor<int>(0, (std::int64_t{1} << 31) + 1) == cudaErrorInvalidValue);
  EXPECT(statusFor<std::uint8_t>(0, 255) == cudaSuccess);
  EXPECT(statusFor<std::uint8_t>(0, 256) == cudaErrorInvalidValue);
}

int main() {
  for (const int queries : kWidths) {
    for (const int elements : {0, 1, 7, 32, 65, 128, 1201}) agreesWithPlainLoop(queries, elements);
  }
  agreesWithPlainLoop(0, 7);
  // Enough for two queries to a warp, and then for 32.
  agreesWithPlainLoop(itemsToExceed(128, 1), 203);
  agreesWithPlainLoop(itemsToExceed(128 * 16 + 16, 1), 70);
  agreesWithPlainLoop<7, 11>(65, 301);
  agreesWithPlainLoop<300, 300>(65, 31);
  findsAMatchAtEveryPosition();
  carriesOnWhenAMatchVanishes();
  rejectsBadCounts();
}
