#include "runtime/detect/findings.h"

#include <llvm/ADT/IntEqClasses.h>

#include <set>

namespace warpsafe::rt {
namespace {

auto ageOf(const Sighting& s) { return std::tuple(s.grid.serial, s.block, s.fault.thread, s.fault.key()); }

/// Findings of one rule have one cause if they are linked, through any number of others, by a line that they share.
class Causes {
 public:
  /// Returns a member of the finding's group.
  unsigned add(const Sighting& sighting, const Finding& finding) {
    const Rule rule = sighting.fault.isRace() ? Rule::SharedRace : finding.rule;
    const unsigned member = number(rule, finding.primary.at);
    groups_.join(member, number(rule, finding.cause));
    const std::vector<Location>& other = sighting.grid.site(sighting.fault.otherSite).chain;
    if (sighting.fault.isRace() && !other.empty()) groups_.join(member, number(rule, other.front()));
    if (sighting.fault.isRace() && !other.empty() && other.front() == finding.primary.at)
      racingCalls_.insert(finding.primary.at);
    return member;
  }

  /// Whether both sides of a race stand at this very place, as those inside one call of a library do.
  bool racesWithin(const Location& at) const { return racingCalls_.contains(at); }

  unsigned groupOf(unsigned member) const { return groups_.findLeader(member); }

  bool isInRace(const Site& site) const {
    return !site.chain.empty() &&
           numbers_.contains({Rule::SharedRace, site.chain.front().file, site.chain.front().line});
  }

 private:
  unsigned number(Rule rule, const Location& at) {
    const unsigned number = numbers_.try_emplace({rule, at.file, at.line}, numbers_.size()).first->second;
    groups_.grow(numbers_.size());
    return number;
  }

  std::map<std::tuple<Rule, std::string, unsigned>, unsigned> numbers_;
  llvm::IntEqClasses groups_;
  std::set<Location> racingCalls_;
};

/// A block's own log has dropped the unwritten reads that its races explain, unless it did not get as far as those.
bool followsFromRace(const Sighting& sighting, const Finding& finding, const Causes& causes) {
  const auto& [fault, grid, block, isCutShort] = sighting;
  if (fault.kind == Fault::Unwritten && !isCutShort) return causes.racesWithin(finding.primary.at);
  return (finding.rule == Rule::UninitShared || fault.isHarmlessRace()) &&
         (causes.isInRace(grid.site(fault.site)) || causes.isInRace(grid.site(fault.thirdSite)));
}

}  // namespace

void Findings::add(Sighting sighting) {
  const auto [known, fresh] = sightings_.try_emplace({sighting.grid.kernel, sighting.fault.key()}, sighting);
  if (fresh) return;
  const uint64_t count = known->second.fault.count + sighting.fault.count;
  if (ageOf(sighting) < ageOf(known->second)) known->second = sighting;
  known->second.fault.count = count;
}

Report Findings::report() const {
  struct Described {
    const Sighting* sighting;
    Finding finding;
    unsigned member = 0;
  };
  std::vector<Described> all;
  all.reserve(sightings_.size());
  for (const auto& [key, sighting] : sightings_) all.push_back({&sighting, describe(sighting)});
  // The first speaks for its group. A race between warps goes ahead, since `__syncwarp` would not cure it.
  std::ranges::sort(all, {}, [](const Described& each) {
    return std::tuple(!each.sighting->fault.isRace(), each.finding.level != Level::Error, each.finding.rule,
                      ageOf(*each.sighting));
  });

  Causes causes;
  std::erase_if(all, [&](Described& each) {
    if (followsFromRace(*each.sighting, each.finding, causes)) return true;
    each.member = causes.add(*each.sighting, each.finding);
    return false;
  });
  std::map<unsigned, Finding> groups;
  for (const Described& each : all)
    if (const auto [group, fresh] = groups.try_emplace(causes.groupOf(each.member), each.finding); !fresh)
      absorb(group->second, each.finding);
  Report report;
  for (auto& [group, finding] : groups) report.add(std::move(finding));
  return report;
}

}  // namespace warpsafe::rt
