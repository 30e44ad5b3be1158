// for_each_until: Monte Carlo transport of photons through a scattering slab.
// Many come straight back out, and a few scatter hundreds of times.
#include <cstdint>
#include <random>

#include <warpsafe/loops.cuh>

#include "support.cuh"

enum Fate { kReflected, kTransmitted, kAbsorbed };

/// In mean free paths.
constexpr float kThickness = 10;
constexpr float kAlbedo = 0.99F;

struct Photon {
  std::uint64_t seed;
  float depth, cosine;

  /// Uniform in (0, 1].
  __device__ float draw() {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return static_cast<float>((seed >> 40) + 1) / (1 << 24);
  }
};

int main() {
  constexpr int kPhotons = 20000;
  const auto seeds = managedArray<std::uint64_t>(kPhotons);
  const auto fates = managedArray<Fate>(kPhotons);
  auto random = repeatableRandom<std::mt19937_64>();
  for (int i = 0; i < kPhotons; ++i) seeds[i] = random();

  const auto emit = [] __device__(std::uint64_t seed) { return Photon{seed, 0, 1}; };
  const auto fly = [] __device__(Photon & photon) {
    photon.depth -= photon.cosine * logf(photon.draw());
    photon.cosine = 2 * photon.draw() - 1;
    return photon.depth < 0 || photon.depth > kThickness || photon.draw() > kAlbedo;
  };
  const auto judge = [] __device__(const Photon& photon) {
    if (photon.depth < 0) return kReflected;
    return photon.depth > kThickness ? kTransmitted : kAbsorbed;
  };
  check(warpsafe::for_each_until(seeds.get(), kPhotons, fates.get(), emit, fly, judge));
  check(cudaDeviceSynchronize());

  double percent[3] = {};
  for (int i = 0; i < kPhotons; ++i) percent[fates[i]] += 100.0 / kPhotons;
  std::printf("%.0f%% reflected, %.0f%% transmitted, %.0f%% absorbed\n", percent[kReflected], percent[kTransmitted],
              percent[kAbsorbed]);
}
