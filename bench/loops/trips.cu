// Loops with their own trip count for each item, which is also each result.
#include <thrust/iterator/counting_iterator.h>

#include <cmath>

#include "item_trials.cuh"

namespace {

constexpr int kUsualItems = 1 << 22;

std::optional<std::int64_t> atUsualSize(int count, std::int64_t checksum) {
  return count == kUsualItems ? std::optional(checksum) : std::nullopt;
}

// Steps join their two exit tests with `|`: for `||` nvcc adds four instructions, to the baseline as well.

struct Orbit {
  float2 c;
  float x, y;
  int trips;
};

void mandelbrot(int count, bool shuffled) {
  const int side = static_cast<int>(std::ceil(std::sqrt(count)));
  const auto centre = [&](double origin, int cell) { return static_cast<float>(origin + 3 * (cell + 0.5) / side); };
  std::vector<float2> points(count);
  for (int i = 0; i < count; ++i) points[i] = {centre(-2, i % side), centre(-1.5, i / side)};
  Random random(3);
  for (int i = count - 1; shuffled && i > 0; --i) std::swap(points[i], points[random.next() % (i + 1)]);

  const DeviceArray items(points);
  timeForEachUntil(
      shuffled ? "shuffled" : "raster", items.data(), count, [] __device__(float2 c) { return Orbit{c, 0, 0, 0}; },
      [] __device__(Orbit & z) {
        const float x = fmaf(z.x, z.x, fmaf(-z.y, z.y, z.c.x));
        z.y = fmaf(2 * z.x, z.y, z.c.y);
        z.x = x;
        return (++z.trips == 1024) | (fmaf(z.x, z.x, z.y * z.y) > 4);
      },
      [] __device__(const Orbit& z) { return z.trips; }, atUsualSize(count, 741002420));
}

struct Hailstone {
  std::uint64_t value;
  int trips;
};

void collatz(int count) {
  timeForEachUntil(
      "Collatz", thrust::counting_iterator<std::uint64_t>(2), count,
      [] __device__(std::uint64_t start) { return Hailstone{start, 0}; },
      [] __device__(Hailstone & stone) {
        stone.value = stone.value % 2 != 0 ? 3 * stone.value + 1 : stone.value / 2;
        ++stone.trips;
        return stone.value == 1;
      },
      [] __device__(const Hailstone& stone) { return stone.trips; }, atUsualSize(count, 613409802));
}

struct Walker {
  unsigned seed;
  int position;
  int trips;
};

__device__ unsigned mix(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  x = (x ^ x >> 15) * 0x846ca68bU;
  return x ^ x >> 16;
}

__device__ unsigned pcg(unsigned& seed) {
  seed = seed * 747796405U + 2891336453U;
  const unsigned word = (seed >> ((seed >> 28) + 4) ^ seed) * 277803737U;
  return word >> 22 ^ word;
}

void walk(const char* name, int count, unsigned threshold, int cap, std::int64_t checksum) {
  timeForEachUntil(
      name, thrust::counting_iterator<unsigned>(1), count, [] __device__(unsigned i) { return Walker{mix(i), 0, 0}; },
      [threshold, cap] __device__(Walker & walker) {
        const unsigned draw = pcg(walker.seed);
        walker.position += static_cast<int>(draw % 2) * 2 - 1;
        return (++walker.trips == cap) | (draw < threshold);
      },
      // No walker gets further than its trips, but the compiler cannot tell, so it has to compute the position.
      [] __device__(const Walker& walker) { return max(walker.trips, walker.position); }, atUsualSize(count, checksum));
}

/// The two angles in x and y, and their rates in z and w.
struct Pendulum {
  float4 phase;
  int trips;
};

__device__ float4 slopeAt(float4 phase) {
  const float sine = sinf(phase.x - phase.y);
  const float cosine = cosf(phase.x - phase.y);
  const float upper = -sine * phase.w * phase.w - 2 * sinf(phase.x);
  const float lower = sine * phase.z * phase.z - sinf(phase.y);
  const float mass = 2 - cosine * cosine;
  return {phase.z, phase.w, (upper - cosine * lower) / mass, (2 * lower - cosine * upper) / mass};
}

__device__ float4 moved(float4 phase, float4 slope, float time) {
  return {phase.x + time * slope.x, phase.y + time * slope.y, phase.z + time * slope.z, phase.w + time * slope.w};
}

/// A large step: the midpoint rule on a double pendulum, until its lower arm flips over.
void pendulum(int count) {
  Random random(6);
  std::vector<float4> starts(count);
  const auto draw = [&] { return static_cast<float>(6 * random.uniform() - 3); };
  for (float4& start : starts) start = {draw(), draw(), 0, 0};

  const DeviceArray items(starts);
  timeForEachUntil(
      "double pendulum", items.data(), count, [] __device__(float4 start) { return Pendulum{start, 0}; },
      [] __device__(Pendulum & p) {
        p.phase = moved(p.phase, slopeAt(moved(p.phase, slopeAt(p.phase), 0.025F)), 0.05F);
        return (++p.trips == 512) | (fabsf(p.phase.y) > 3.14159F);
      },
      [] __device__(const Pendulum& p) { return p.trips; });
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int kNoCap = std::numeric_limits<int>::max();
  for (const int count : sizesFrom(argc, argv, kUsualItems)) {
    mandelbrot(count, true);
    walk("walk 512", count, 1U << 23, kNoCap, 2146905055);
    walk("walk 64", count, 1U << 26, kNoCap, 268463839);
    collatz(count);
    mandelbrot(count, false);
    walk("walk 8", count, 1U << 29, kNoCap, 33570036);
    walk("equal", count, 0, 256, 1073741824);
    pendulum(count);
  }
}
