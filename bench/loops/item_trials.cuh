// Times for_each_until beside one thread per item.
#pragma once

#include <warpsafe/loops.cuh>

#include "harness.cuh"

template <int kUnroll, class Items, class Init, class Step, class Finish>
__global__ void threadPerItem(Items items, int count, int* results, Init init, Step step, Finish finish) {
  const int item = blockIdx.x * blockDim.x + threadIdx.x;
  if (item >= count) return;
  auto state = init(items[item]);
  [&] {
    while (true) {
#pragma unroll
      for (int i = 0; i < kUnroll; ++i) {
        if (step(state)) return;
      }
    }
  }();
  results[item] = finish(state);
}

template <class Items, class Init, class Step, class Finish>
void timeForEachUntil(const std::string& name, Items items, int count, Init init, Step step, Finish finish,
                      std::optional<std::int64_t> checksum = {}) {
  Trial trial("for_each_until, " + name, count);
  forEachConstant<1, 4, 16, 32>([&](auto unroll) {
    for (const int threads : {64, 128, 256}) {
      trial.baseline([&] {
        threadPerItem<decltype(unroll)::value>
            <<<(count + threads - 1) / threads, threads>>>(items, count, trial.results(), init, step, finish);
      });
    }
  });
  trial.addColumn("default", trial.time([&] {
    check(warpsafe::for_each_until(items, count, trial.results(), init, step, finish));
  }));
  trial.report(checksum);
}
