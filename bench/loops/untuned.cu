// Workloads that played no part in choosing the library's constants: rays against boxes, and Newton's method.
#include "item_trials.cuh"
#include "scan_trials.cuh"

namespace {

struct Ray {
  float3 origin, inverseDirection;
};

struct Box {
  float3 low, high;
};

struct Beam {
  Ray ray;
  float opticalDepth;
};

template <class Draw>
float3 drawVector(Draw draw) {
  return {static_cast<float>(draw()), static_cast<float>(draw()), static_cast<float>(draw())};
}

/// The slab test: the length of the ray inside the box, negative if it misses.
__device__ float chord(const Ray& ray, const Box& box) {
  float enter = 0;
  float leave = 1e30F;
  const auto clip = [&](float low, float high, float origin, float inverse) {
    const float a = (low - origin) * inverse;
    const float b = (high - origin) * inverse;
    enter = fmaxf(enter, fminf(a, b));
    leave = fminf(leave, fmaxf(a, b));
  };
  clip(box.low.x, box.high.x, ray.origin.x, ray.inverseDirection.x);
  clip(box.low.y, box.high.y, ray.origin.y, ray.inverseDirection.y);
  clip(box.low.z, box.high.z, ray.origin.z, ray.inverseDirection.z);
  return leave - enter;
}

/// Rays in all directions from inside a unit cube that holds 4,096 boxes.
void raysAndBoxes(int count) {
  Random random(4);
  std::vector<Box> boxes(4096);
  for (Box& box : boxes) {
    box.low = drawVector([&] { return random.uniform(); });
    const float3 size = drawVector([&] { return 0.02 + 0.08 * random.uniform(); });
    box.high = {box.low.x + size.x, box.low.y + size.y, box.low.z + size.z};
  }
  std::vector<Ray> rays(count);
  for (Ray& ray : rays) {
    ray = {drawVector([&] { return random.uniform(); }), drawVector([&] { return 1 / random.gaussian(); })};
  }

  const Scene<Ray, Box> scene{DeviceArray(rays), DeviceArray(boxes)};
  timeFindFirst("shadow rays", scene, [] __device__(const Ray& ray, const Box& box) { return chord(ray, box) > 0; });
  timeScanUntil(
      "rays through fog", scene, [] __device__(const Ray& ray) { return Beam{ray, 0}; },
      [] __device__(Beam & beam, const Box& box) {
        beam.opticalDepth += fmaxf(0, chord(beam.ray, box));
        return beam.opticalDepth > 0.05F;
      });
}

struct Guess {
  float x, y;
  int trips;
};

/// Newton's method on z^3 - 2z + 2, from random points. Some fall into a cycle and run to the cap.
void newton(int count) {
  Random random(5);
  std::vector<float2> starts(count);
  const auto draw = [&] { return static_cast<float>(4 * random.uniform() - 2); };
  for (float2& start : starts) start = {draw(), draw()};

  const DeviceArray items(starts);
  timeForEachUntil(
      "Newton", items.data(), count, [] __device__(float2 start) { return Guess{start.x, start.y, 0}; },
      [] __device__(Guess & z) {
        const float squareX = z.x * z.x - z.y * z.y;
        const float squareY = 2 * z.x * z.y;
        const float valueX = z.x * (squareX - 2) - z.y * squareY + 2;
        const float valueY = z.x * squareY + z.y * (squareX - 2);
        const float slopeX = 3 * squareX - 2;
        const float slopeY = 3 * squareY;
        const float scale = 1 / (slopeX * slopeX + slopeY * slopeY);
        z.x -= (valueX * slopeX + valueY * slopeY) * scale;
        z.y -= (valueY * slopeX - valueX * slopeY) * scale;
        return (++z.trips == 256) | (valueX * valueX + valueY * valueY < 1e-10F);
      },
      [] __device__(const Guess& z) { return z.trips; });
}

}  // namespace

int main(int argc, char** argv) {
  for (const int count : sizesFrom(argc, argv, 1 << 20)) {
    raysAndBoxes(count);
    newton(count);
  }
}
