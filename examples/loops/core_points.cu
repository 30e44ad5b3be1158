// block_tiled_loop and block_reduce in a kernel of one's own: the first stage of DBSCAN clustering.
// A point is a core point once it has enough neighbours, so its thread may stop counting there.
#include <random>

#include <warpsafe/loops.cuh>

#include "support.cuh"

constexpr int kRadius = 30;
constexpr int kEnoughNeighbours = 10;

__global__ void countCorePoints(const int2* points, int count, int* total) {
  // Threads past the end do not return, since the block needs them to load tiles.
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  const bool active = index < count;
  const int2 self = active ? points[index] : int2{};

  int neighbours = 0;
  const auto isEnough = [&](int2 other) {
    const int dx = other.x - self.x;
    const int dy = other.y - self.y;
    if (dx * dx + dy * dy <= kRadius * kRadius) ++neighbours;
    return neighbours == kEnoughNeighbours;
  };
  const bool core = warpsafe::block_tiled_loop(points, count, isEnough, active) != warpsafe::kNotFound;

  const int inBlock = warpsafe::block_reduce(core ? 1 : 0, [](int a, int b) { return a + b; });
  if (threadIdx.x == 0) atomicAdd(total, inBlock);
}

int main() {
  constexpr int kPoints = 2000;
  constexpr int kThreads = 96;
  const auto points = managedArray<int2>(kPoints);
  const auto total = managedArray<int>(1);
  auto random = repeatableRandom();
  const auto draw = [&] { return static_cast<int>(random() % 512); };
  for (int i = 0; i < kPoints; ++i) points[i] = {draw() + draw(), draw() + draw()};
  total[0] = 0;

  countCorePoints<<<(kPoints + kThreads - 1) / kThreads, kThreads>>>(points.get(), kPoints, total.get());
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  std::printf("%d of %d points are core points\n", total[0], kPoints);
}
