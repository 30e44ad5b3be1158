// RUN: warpsafe run -I %root/include %s
// RUN: warpsafe check -I %root/include %s
// In block_tiled_loop each thread sees its elements once and in order, in blocks of any shape, call after call.
#include <warpsafe/block_tiled_loop.cuh>

#include "support.cuh"

constexpr int kCalls = 2;

struct Outcome {
  std::int64_t stop;
  unsigned digest;
};

__host__ __device__ bool takesPart(int thread, int call) { return (thread + call) % 5 != 4; }

/// In the first call every thread stops early, and in the second some never do.
__host__ __device__ bool stopsAt(unsigned digest, int call) { return digest % (call == 0 ? 8 : 256) == 0; }

template <int kTile>
__global__ void scan(const unsigned* elements, int count, Outcome* outcomes) {
  const int thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  for (int call = 0; call < kCalls; ++call) {
    Digest<1> digest(thread);
    const std::int64_t stop = warpsafe::block_tiled_loop<kTile>(
        elements + call, count, [&](unsigned element) { return stopsAt(digest.absorb(element), call); },
        takesPart(thread, call));
    outcomes[thread * kCalls + call] = {stop, digest.sum()};
  }
}

template <int kTile>
void agreesWithPlainLoop(dim3 block, int count) {
  const int threads = block.x * block.y * block.z;
  const Array<unsigned> elements(count + kCalls - 1, hash);
  const Array<Outcome> outcomes(threads * kCalls);
  scan<kTile><<<1, block>>>(elements.data(), count, outcomes.data());
  EXPECT_SUCCESS(cudaGetLastError());
  for (int thread = 0; thread < threads; ++thread) {
    for (int call = 0; call < kCalls; ++call) {
      Digest<1> digest(thread);
      std::int64_t stop = warpsafe::kNotFound;
      for (int i = 0; takesPart(thread, call) && i < count && stop == warpsafe::kNotFound; ++i) {
        if (stopsAt(digest.absorb(elements[i + call]), call)) stop = i;
      }
      EXPECT(outcomes[thread * kCalls + call].stop == stop);
      EXPECT(outcomes[thread * kCalls + call].digest == digest.sum());
    }
  }
}

int main() {
  for (const int count : {0, 1, 37, 256, 601}) {
    for (const int width : kWidths) {
      agreesWithPlainLoop<256>(width, count);
      agreesWithPlainLoop<7>(width, count);
    }
    agreesWithPlainLoop<256>({5, 3, 7}, count);
  }
}
