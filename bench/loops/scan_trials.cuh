// Times find_first and scan_until beside the kernels that one would write by hand.
#pragma once

#include <warpsafe/loops.cuh>

#include "harness.cuh"

/// The textbook answer: load a tile, barrier, scan it, leave on a vote.
template <int kTile, class Query, class Element, class Init, class Step>
__global__ void textbook(const Query* queries, int queryCount, const Element* elements, int elementCount, int* results,
                         Init init, Step step) {
  __shared__ Element tile[kTile];
  const int query = blockIdx.x * blockDim.x + threadIdx.x;
  auto state = init(queries[min(query, queryCount - 1)]);
  int found = -1;
  for (int first = 0; first < elementCount; first += kTile) {
    for (int i = threadIdx.x; i < kTile; i += blockDim.x) tile[i] = elements[first + i];
    __syncthreads();
    if (found < 0) {
#pragma unroll 16
      for (int i = 0; i < kTile; ++i) {
        if (step(state, tile[i])) {
          found = first + i;
          break;
        }
      }
    }
    if (!__syncthreads_or(found < 0)) break;
  }
  if (query < queryCount) results[query] = found;
}

template <int kPerLane, class Query, class Element, class Predicate>
__global__ void warpPerQuery(const Query* queries, const Element* elements, int elementCount, int* results,
                             Predicate predicate) {
  const int index = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  const Query query = queries[index];
  for (int first = 0; first < elementCount; first += 32 * kPerLane) {
    Element held[kPerLane];
#pragma unroll
    for (int i = 0; i < kPerLane; ++i) held[i] = elements[first + 32 * i + lane];
#pragma unroll
    for (int i = 0; i < kPerLane; ++i) {
      if (const unsigned hits = __ballot_sync(0xffffffff, predicate(query, held[i]))) {
        if (lane == 0) results[index] = first + 32 * i + __ffs(hits) - 1;
        return;
      }
    }
  }
  if (lane == 0) results[index] = -1;
}

/// The hand-written kernels need a multiple of 4 queries and of 1,024 elements.
template <class Query, class Element>
struct Scene {
  DeviceArray<Query> queries;
  DeviceArray<Element> elements;
};

template <class Query, class Element, class Init, class Step>
void timeTextbook(Trial& trial, const Scene<Query, Element>& scene, Init init, Step step) {
  forEachConstant<32, 64, 128, 256, 1024>([&](auto tile) {
    for (const int threads : {32, 64, 128, 256, 512}) {
      trial.baseline([&] {
        textbook<decltype(tile)::value><<<(scene.queries.size() + threads - 1) / threads, threads>>>(
            scene.queries.data(), scene.queries.size(), scene.elements.data(), scene.elements.size(), trial.results(),
            init, step);
      });
    }
  });
}

template <class Query, class Element, class Predicate>
void timeFindFirst(const std::string& name, const Scene<Query, Element>& scene, Predicate predicate,
                   std::optional<std::int64_t> checksum = {}) {
  const int count = scene.queries.size();
  Trial trial("find_first, " + name, count);
  const auto library = [&](auto test) {
    check(warpsafe::find_first(scene.queries.data(), count, scene.elements.data(), scene.elements.size(),
                               trial.results(), test));
  };
  timeTextbook(trial, scene, warpsafe::detail::QueryAsState{}, predicate);
  trial.addColumn("default", trial.time([&] { library(predicate); }));
  trial.addColumn("pure", trial.time([&] { library(warpsafe::pure(predicate)); }));
  float byWarp = std::numeric_limits<float>::infinity();
  forEachConstant<1, 2, 4, 8>([&](auto perLane) {
    const auto launch = [&] {
      warpPerQuery<decltype(perLane)::value><<<count / 4, 128>>>(scene.queries.data(), scene.elements.data(),
                                                                 scene.elements.size(), trial.results(), predicate);
    };
    byWarp = std::min(byWarp, trial.time(launch));
  });
  trial.addColumn("warp per query", byWarp);
  trial.report(checksum);
}

template <class Query, class Element, class Init, class Step>
void timeScanUntil(const std::string& name, const Scene<Query, Element>& scene, Init init, Step step) {
  Trial trial("scan_until, " + name, scene.queries.size());
  const auto library = [&](auto advance) {
    check(warpsafe::scan_until(scene.queries.data(), scene.queries.size(), scene.elements.data(), scene.elements.size(),
                               trial.results(), init, advance, warpsafe::detail::StopAsResult{}));
  };
  timeTextbook(trial, scene, init, step);
  trial.addColumn("default", trial.time([&] { library(step); }));
  trial.addColumn("pure", trial.time([&] { library(warpsafe::pure(step)); }));
  trial.report({});
}
