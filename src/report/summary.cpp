#include "report/summary.h"

#include <algorithm>
#include <tuple>

namespace warpsafe {
namespace {

bool isUndecided(const Verdict& verdict) { return verdict.state == State::Undecided || verdict.state == State::Unseen; }

}  // namespace

Tally tally(const Report& report, SiteKind kind) {
  Tally counts;
  for (const auto& [site, verdict] : report.sites) {
    if (site.kind != kind) continue;
    counts.proved += verdict.state == State::Proved;
    counts.refuted += verdict.state == State::Refuted;
    counts.undecided += isUndecided(verdict);
  }
  return counts;
}

unsigned countFindings(const Report& report, Level level) {
  return std::ranges::count(report.findings, level, &Finding::level);
}

std::vector<const Finding*> shownFindings(const Report& report, bool notes) {
  std::vector<const Finding*> shown;
  for (const Finding& finding : report.findings)
    if (notes || finding.level != Level::Note) shown.push_back(&finding);
  std::ranges::sort(shown, {}, [](const Finding* it) { return std::tie(it->primary.at, it->rule, it->cause); });
  return shown;
}

std::vector<Label> undecidedSites(const Report& report) {
  std::vector<Label> labels;
  for (const auto& [site, verdict] : report.sites) {
    if (!isUndecided(verdict)) continue;
    const llvm::StringRef noun = kSiteKinds[static_cast<size_t>(site.kind)].noun;
    labels.push_back({site.at, "this " + noun.str() + " is undecided: " + verdict.reason});
  }
  std::ranges::sort(labels);
  return labels;
}

}  // namespace warpsafe
