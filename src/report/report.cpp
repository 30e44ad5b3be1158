#include "report/report.h"

#include <algorithm>
#include <utility>

namespace warpsafe {

void absorb(Finding& into, const Finding& other) {
  into.count += other.count;
  const auto mention = [&](const Label& label) {
    const auto isOnItsLine = [&](const Label& known) { return known.at.isOnLineOf(label.at); };
    if (label.role != Role::Launch && !isOnItsLine(into.primary) && std::ranges::none_of(into.related, isOnItsLine))
      into.related.push_back({label.at, "also takes part"});
  };
  mention(other.primary);
  std::ranges::for_each(other.related, mention);
}

void Report::add(Finding finding) {
  const auto twin = std::ranges::find_if(findings, [&](const Finding& each) {
    return each.rule == finding.rule && each.cause == finding.cause && each.function == finding.function;
  });
  if (twin == findings.end()) {
    findings.push_back(std::move(finding));
    return;
  }
  if (finding.level > twin->level) std::swap(*twin, finding);
  absorb(*twin, finding);
}

void Report::add(const Site& site, Verdict verdict) {
  const auto [entry, fresh] = sites.try_emplace(site, verdict);
  // Of two proofs, the one that has more to say is told.
  const auto weight = [](const Verdict& each) {
    return std::pair(each.state, each.state == State::Proved ? each.reason.size() : 0);
  };
  if (!fresh && weight(verdict) > weight(entry->second)) entry->second = std::move(verdict);
}

void Report::add(const Location& line, LineReach how) {
  const auto [entry, fresh] = reach.try_emplace(line, how);
  if (!fresh && how.reach > entry->second.reach) entry->second = std::move(how);
}

void Report::merge(Report other) {
  for (Finding& finding : other.findings) add(std::move(finding));
  for (auto& [site, verdict] : other.sites) add(site, std::move(verdict));
  for (auto& [line, how] : other.reach) add(line, std::move(how));
  lanes.merge(other.lanes);
  failures.merge(other.failures);
  assumptions.merge(other.assumptions);
  architectures.merge(other.architectures);
  kernels += other.kernels;
  filesChecked += other.filesChecked;
  filesFailed += other.filesFailed;
}

}  // namespace warpsafe
