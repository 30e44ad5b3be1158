// RUN: warpsafe run -I %root/include %s
// RUN: warpsafe check -I %root/include %s
// scan_until ends in the plain loop's state, and by default never takes a step twice or after it has said stop.
#include <warpsafe/scan_until.cuh>

#include "support.cuh"

template <int kWords>
struct Traveller {
  unsigned query;
  Digest<kWords> digest;
};

struct Outcome {
  std::int64_t stop;
  unsigned digest;
};

template <int kWords>
struct Start {
  __host__ __device__ Traveller<kWords> operator()(unsigned query) const { return {query, Digest<kWords>(query)}; }
};

/// Queries stop at once, or after about 8, 64, 512 or 4,096 steps.
struct Advance {
  int* calls;

  template <class State>
  __host__ __device__ bool operator()(State& state, unsigned element) const {
    if (calls != nullptr) ++calls[state.query];
    return state.digest.absorb(element) % (1U << state.query % 5 * 3) == 0;
  }
};

struct Finish {
  int* calls;

  template <class State>
  __device__ Outcome operator()(const State& state, std::int64_t stop) const {
    ++calls[state.query];
    return {stop, state.digest.sum()};
  }
};

template <int kWords>
void agreesWithPlainLoop(int queryCount, int elementCount) {
  const Array<unsigned> queries(queryCount, [](int i) { return i; });
  const Array<unsigned> elements(elementCount, hash);
  const Array<int> steps(queryCount);
  const Array<int> finishes(queryCount);
  const Array<Outcome> exact(queryCount);
  const Array<Outcome> pure(queryCount);
  EXPECT_SUCCESS(warpsafe::scan_until(queries.data(), queryCount, elements.data(), elementCount, exact.data(),
                                      Start<kWords>{}, Advance{steps.data()}, Finish{finishes.data()}));
  EXPECT_SUCCESS(warpsafe::scan_until(queries.data(), queryCount, elements.data(), elementCount, pure.data(),
                                      Start<kWords>{}, warpsafe::pure(Advance{nullptr}), Finish{finishes.data()}));
  for (int query = 0; query < queryCount; ++query) {
    Traveller<kWords> state = Start<kWords>{}(query);
    int stop = 0;
    while (stop < elementCount && !Advance{nullptr}(state, elements[stop])) ++stop;
    for (const Outcome& outcome : {exact[query], pure[query]}) {
      EXPECT(outcome.stop == (stop < elementCount ? stop : warpsafe::kNotFound));
      EXPECT(outcome.digest == state.digest.sum());
    }
    EXPECT(steps[query] == (stop < elementCount ? stop + 1 : elementCount));
    EXPECT(finishes[query] == 2);
  }
}

void rejectsNegativeCounts() {
  const unsigned* none = nullptr;
  Outcome* nowhere = nullptr;
  EXPECT(warpsafe::scan_until(none, -1, none, 1, nowhere, Start<1>{}, Advance{}, Finish{}) == cudaErrorInvalidValue);
  EXPECT(warpsafe::scan_until(none, 1, none, -1, nowhere, Start<1>{}, Advance{}, Finish{}) == cudaErrorInvalidValue);
}

int main() {
  for (const int queries : kWidths) {
    for (const int elements : {0, 1, 7, 32, 65, 128, 1201}) agreesWithPlainLoop<1>(queries, elements);
  }
  agreesWithPlainLoop<1>(0, 7);
  // The largest state that is repacked, with more queries than the pools hold; then states that stay in place.
  agreesWithPlainLoop<37>(itemsToExceed(256, 4), 50);
  agreesWithPlainLoop<38>(itemsToExceed(256, 8), 3);
  agreesWithPlainLoop<1000>(65, 301);
  rejectsNegativeCounts();
}
