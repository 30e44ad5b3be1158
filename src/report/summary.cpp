#include "report/summary.h"

#include <algorithm>
#include <tuple>

namespace warpsafe {

bool isUndecided(const Verdict& verdict) {
  return verdict.state == State::Undecided || verdict.state == State::Unseen || verdict.state == State::NeverRun;
}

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
  std::ranges::sort(shown, {},
                    [](const Finding* it) { return std::tie(it->primary.at, it->rule, it->cause, it->function); });
  return shown;
}

std::vector<std::pair<Site, const Verdict*>> undecidedSites(const Report& report) {
  std::vector<std::pair<Site, const Verdict*>> sites;
  for (const auto& [site, verdict] : report.sites)
    if (isUndecided(verdict) && !verdict.isWaived) sites.emplace_back(site, &verdict);
  std::ranges::sort(sites, {}, [](const auto& each) { return std::tie(each.first.at, each.first.kind); });
  return sites;
}

std::string describe(const Site& site, const Verdict& verdict) {
  const char* state = isUndecided(verdict)              ? "undecided"
                      : verdict.state == State::Proved  ? "proved safe"
                      : verdict.state == State::Refuted ? "refuted"
                                                        : "in no instance of its function";
  return "this " + kSiteKinds[static_cast<size_t>(site.kind)].noun.str() + " is " + state +
         (verdict.reason.empty() ? "" : ": " + verdict.reason);
}

std::string describe(const Finding& finding) {
  std::string text = finding.message;
  for (const std::string& line : finding.witness) text += "\nwitness: " + line;
  return finding.help.empty() ? text : text + "\nhelp: " + finding.help;
}

}  // namespace warpsafe
