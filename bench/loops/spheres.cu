// Points against 16,384 spheres, with six distributions of where the scan stops.
#include "scan_trials.cuh"

namespace {

constexpr int kSpheres = 16384;
constexpr int kUsualQueries = 1 << 20;

enum class Layout { kGeometric, kShort, kHeavyTail, kStragglers, kSorted, kEqual };

struct Workload {
  const char* name;
  Layout layout;
  double radius;
  std::int64_t firstHitSum;

  bool gaussian() const { return layout == Layout::kHeavyTail || layout == Layout::kSorted; }
};

constexpr Workload kWorkloads[] = {
    {"geometric", Layout::kGeometric, 0.0775, 520741895}, {"short", Layout::kShort, 0.155, 66699319},
    {"heavy tail", Layout::kHeavyTail, 0.31, 924481431},  {"stragglers", Layout::kStragglers, 0.155, 65603173},
    {"sorted", Layout::kSorted, 0.31, 924481431},         {"equal", Layout::kEqual, 0.0775, 2146435072},
};

float4 drawPoint(Random& random, const Workload& workload, double margin) {
  const auto draw = [&] {
    return static_cast<float>(workload.gaussian() ? random.gaussian() : margin + (1 - 2 * margin) * random.uniform());
  };
  return {draw(), draw(), draw(), static_cast<float>(workload.radius * workload.radius)};
}

std::uint32_t mortonCode(float4 point) {
  std::uint32_t code = 0;
  int axis = 0;
  for (const float coordinate : {point.x, point.y, point.z}) {
    const int cell = std::clamp(static_cast<int>((coordinate + 6.0) / 12 * 1024), 0, 1023);
    for (int bit = 0; bit < 10; ++bit) code |= (cell >> bit & 1) << (3 * bit + axis);
    ++axis;
  }
  return code;
}

void sortInMortonOrder(std::vector<float4>& points) {
  std::vector<std::pair<std::uint32_t, float4>> keyed;
  keyed.reserve(points.size());
  for (const float4& point : points) keyed.emplace_back(mortonCode(point), point);
  std::stable_sort(keyed.begin(), keyed.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  std::transform(keyed.begin(), keyed.end(), points.begin(), [](const auto& entry) { return entry.second; });
}

/// Each is x, y, z and the radius squared.
std::vector<float4> makeSpheres(const Workload& workload) {
  Random random(1);
  std::vector<float4> spheres(kSpheres);
  for (int i = 0; i < kSpheres; ++i) {
    spheres[i] = drawPoint(random, workload, 0);
    if (workload.layout != Layout::kEqual) continue;
    if (i % 2048 == 2047) {
      spheres[i].w = 100;
    } else {
      spheres[i].x += 4;
    }
  }
  return spheres;
}

std::vector<float4> makeQueries(const Workload& workload, int count) {
  Random random(2);
  std::vector<float4> queries(count);
  for (float4& query : queries) {
    query = drawPoint(random, workload, workload.radius);
    if (workload.layout == Layout::kStragglers && random.next() % 64 == 0) query.x += 4;
  }
  if (workload.layout == Layout::kSorted) sortInMortonOrder(queries);
  return queries;
}

__device__ float distanceSquared(float4 point, float4 sphere) {
  const float dx = point.x - sphere.x;
  const float dy = point.y - sphere.y;
  const float dz = point.z - sphere.z;
  return fmaf(dz, dz, fmaf(dy, dy, dx * dx));
}

void run(const Workload& workload, int count) {
  const Scene<float4, float4> scene{DeviceArray(makeQueries(workload, count)), DeviceArray(makeSpheres(workload))};
  timeFindFirst(
      workload.name, scene,
      [] __device__(float4 point, float4 sphere) { return distanceSquared(point, sphere) < sphere.w; },
      count == kUsualQueries ? std::optional(workload.firstHitSum) : std::nullopt);

  // The state is the point, with the depth gathered so far in w.
  const float limit = 0.4F * static_cast<float>(workload.radius * workload.radius);
  timeScanUntil(
      workload.name, scene, [] __device__(float4 point) { return make_float4(point.x, point.y, point.z, 0); },
      [limit] __device__(float4 & state, float4 sphere) {
        state.w += fmaxf(0, sphere.w - distanceSquared(state, sphere));
        return state.w > limit;
      });
}

}  // namespace

int main(int argc, char** argv) {
  for (const int count : sizesFrom(argc, argv, kUsualQueries)) {
    for (const Workload& workload : kWorkloads) run(workload, count);
  }
}
