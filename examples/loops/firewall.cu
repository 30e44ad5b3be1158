// find_first: a firewall applies to each packet the first rule that matches it.
// Most packets match one of the first rules, while a few go through the whole list.
#include <cstdint>
#include <random>

#include <warpsafe/loops.cuh>

#include "support.cuh"

struct Packet {
  std::uint32_t address;
  std::uint32_t port;
};

struct Rule {
  std::uint32_t network, netmask;
  std::uint16_t lowestPort, highestPort;
  bool accept;
};

int main() {
  constexpr int kRules = 1000;
  constexpr int kPackets = 4000;
  const auto rules = managedArray<Rule>(kRules);
  const auto packets = managedArray<Packet>(kPackets);
  const auto matched = managedArray<int>(kPackets);

  auto random = repeatableRandom();
  const auto draw = [&] { return static_cast<std::uint32_t>(random()); };
  for (int i = 0; i < kRules; ++i) {
    const std::uint32_t netmask = ~0U << (i < 16 ? 28 : 23);
    rules[i] = {draw() & netmask, netmask, 0, static_cast<std::uint16_t>(draw() | 0x8000), i % 3 != 0};
  }
  for (int i = 0; i < kPackets; ++i) packets[i] = {draw(), draw() % 65536};

  // The test only reads, so it may be declared pure.
  const auto applies = [] __device__(const Packet& packet, const Rule& rule) {
    return (packet.address & rule.netmask) == rule.network && packet.port >= rule.lowestPort &&
           packet.port <= rule.highestPort;
  };
  check(warpsafe::find_first(packets.get(), kPackets, rules.get(), kRules, matched.get(), warpsafe::pure(applies)));
  check(cudaDeviceSynchronize());

  int accepted = 0;
  int unmatched = 0;
  for (int i = 0; i < kPackets; ++i) {
    if (matched[i] == warpsafe::kNotFound) {
      ++unmatched;
    } else if (rules[matched[i]].accept) {
      ++accepted;
    }
  }
  std::printf("%d packets: %d accepted, %d matched no rule\n", kPackets, accepted, unmatched);
}
