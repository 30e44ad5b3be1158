// RUN: warpsafe run -I %root/include %s
// RUN: warpsafe check -I %root/include %s
// for_each_until ends in the plain loop's state, and calls each lambda exactly as often as the plain loop does.
#include <warpsafe/for_each_until.cuh>

#include "support.cuh"

struct Calls {
  int inits, steps, finishes;
};

template <int kWords>
struct Job {
  int item;
  int left;
  Digest<kWords> digest;
};

/// Most items are short, and some need several bursts.
__host__ __device__ int tripsOf(int item) { return 1 + hash(item) % (item % 8 == 0 ? 130 : 4); }

template <int kWords>
void agreesWithPlainLoop(int count, cudaStream_t stream = nullptr) {
  const Array<int> items(count, [](int i) { return i; });
  const Array<unsigned> results(count);
  const Array<Calls> counted(count);
  Calls* calls = counted.data();
  const auto init = [calls] __device__(int item) {
    ++calls[item].inits;
    return Job<kWords>{item, tripsOf(item), Digest<kWords>(item)};
  };
  const auto step = [calls] __device__(Job<kWords> & job) {
    ++calls[job.item].steps;
    job.digest.absorb(job.left);
    return --job.left <= 0;
  };
  const auto finish = [calls] __device__(const Job<kWords>& job) {
    ++calls[job.item].finishes;
    return job.digest.sum();
  };
  EXPECT_SUCCESS(warpsafe::for_each_until(items.data(), count, results.data(), init, step, finish, stream));
  EXPECT(warpsafe::for_each_until(items.data(), -1, results.data(), init, step, finish) == cudaErrorInvalidValue);

  for (int item = 0; item < count; ++item) {
    Digest<kWords> digest(item);
    for (int left = tripsOf(item); left > 0; --left) digest.absorb(left);
    EXPECT(results[item] == digest.sum());
    EXPECT(calls[item].inits == 1 && calls[item].steps == tripsOf(item) && calls[item].finishes == 1);
  }
}

int main() {
  agreesWithPlainLoop<1>(0);
  for (const int count : kWidths) agreesWithPlainLoop<1>(count);
  agreesWithPlainLoop<1000>(65);

  // More items than threads, so that lanes refill.
  cudaStream_t stream = nullptr;
  EXPECT_SUCCESS(cudaStreamCreate(&stream));
  agreesWithPlainLoop<1>(itemsToExceed(2100, 1), stream);
  agreesWithPlainLoop<40>(itemsToExceed(1100, 1), stream);
  EXPECT_SUCCESS(cudaStreamDestroy(stream));
}
