// RUN: warpsafe run -I %root/include %s
// RUN: warpsafe check -I %root/include %s
// block_reduce combines values in thread order and tells every thread, in blocks of any shape, call after call.
#include <warpsafe/block_reduce.cuh>

#include "support.cuh"

/// x -> scale * x + offset. Composition is associative but does not commute.
struct Affine {
  unsigned scale, offset;

  __host__ __device__ static Affine of(int seed) { return {hash(seed) | 1, hash(~seed)}; }
  __host__ __device__ Affine then(Affine next) const { return {scale * next.scale, offset * next.scale + next.offset}; }
};

constexpr int kCalls = 2;

__global__ void reduce(Affine* maps, unsigned char* sums) {
  const int thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  for (int call = 0; call < kCalls; ++call) {
    maps[thread * kCalls + call] =
        warpsafe::block_reduce(Affine::of(thread + call), [](Affine a, Affine b) { return a.then(b); });
  }
  sums[thread] = warpsafe::block_reduce<unsigned char>(1, [](int a, int b) { return a + b; });
}

void agreesWithPlainLoop(dim3 block) {
  const int threads = block.x * block.y * block.z;
  const Array<Affine> maps(threads * kCalls);
  const Array<unsigned char> sums(threads);
  reduce<<<1, block>>>(maps.data(), sums.data());
  EXPECT_SUCCESS(cudaGetLastError());
  for (int call = 0; call < kCalls; ++call) {
    Affine expected = Affine::of(call);
    for (int thread = 1; thread < threads; ++thread) expected = expected.then(Affine::of(thread + call));
    for (int thread = 0; thread < threads; ++thread) {
      const Affine map = maps[thread * kCalls + call];
      EXPECT(map.scale == expected.scale && map.offset == expected.offset);
      EXPECT(sums[thread] == threads % 256);
    }
  }
}

int main() {
  for (const int width : kWidths) agreesWithPlainLoop(width);
  for (const dim3 block : {dim3(1023), dim3(1024), dim3(5, 3, 7)}) agreesWithPlainLoop(block);
}
