// scan_until: each pixel blends Gaussian splats from front to back, until it is opaque.
// Pixels in the middle of the cloud stop early, and those at its edge see every splat.
#include <cstdint>
#include <random>

#include <warpsafe/loops.cuh>

#include "support.cuh"

struct Splat {
  float x, y, sharpness, brightness;
};

struct Ray {
  float x, y, light, transmittance;
};

struct Pixel {
  float light;
  bool opaque;
};

int main() {
  constexpr int kSide = 48;
  constexpr int kPixels = kSide * kSide;
  constexpr int kSplats = 800;
  const auto splats = managedArray<Splat>(kSplats);
  const auto centres = managedArray<float2>(kPixels);
  const auto image = managedArray<Pixel>(kPixels);

  auto random = repeatableRandom();
  const auto draw = [&] { return static_cast<float>(random() % 1024) / 1024; };
  for (int i = 0; i < kSplats; ++i) splats[i] = {draw() - draw(), draw() - draw(), 50 + 200 * draw(), draw()};
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) centres[y * kSide + x] = {(2.0F * x + 1) / kSide - 1, (2.0F * y + 1) / kSide - 1};
  }

  const auto start = [] __device__(float2 centre) { return Ray{centre.x, centre.y, 0, 1}; };
  const auto blend = [] __device__(Ray & ray, const Splat& splat) {
    const float dx = ray.x - splat.x;
    const float dy = ray.y - splat.y;
    const float alpha = 0.9F * expf(-splat.sharpness * (dx * dx + dy * dy));
    ray.light += ray.transmittance * alpha * splat.brightness;
    ray.transmittance *= 1 - alpha;
    return ray.transmittance < 0.01F;
  };
  const auto shade = [] __device__(const Ray& ray, std::int64_t stop) {
    return Pixel{ray.light, stop != warpsafe::kNotFound};
  };
  // `blend` changes nothing but its ray, so it may be declared pure.
  check(warpsafe::scan_until(centres.get(), kPixels, splats.get(), kSplats, image.get(), start, warpsafe::pure(blend),
                             shade));
  check(cudaDeviceSynchronize());

  double light = 0;
  int opaque = 0;
  for (int i = 0; i < kPixels; ++i) {
    light += image[i].light;
    opaque += image[i].opaque ? 1 : 0;
  }
  std::printf("mean brightness %.2f, %.0f%% opaque\n", light / kPixels, 100.0 * opaque / kPixels);
}
