#include "report/report.h"

#include <algorithm>
#include <utility>

namespace warpsafe {

void Report::add(Finding finding) {
  const auto twin = std::ranges::find_if(
      findings, [&](const Finding& known) { return known.rule == finding.rule && known.cause == finding.cause; });
  if (twin == findings.end()) {
    findings.push_back(std::move(finding));
    return;
  }
  const uint64_t count = twin->count + finding.count;
  if (finding.level > twin->level) *twin = std::move(finding);
  twin->count = count;
}

void Report::add(const Site& site, Verdict verdict) {
  const auto [known, fresh] = sites.try_emplace(site, verdict);
  if (!fresh && verdict.state > known->second.state) known->second = std::move(verdict);
}

void Report::merge(Report other) {
  for (Finding& finding : other.findings) add(std::move(finding));
  for (auto& [site, verdict] : other.sites) add(site, std::move(verdict));
  assumptions.merge(other.assumptions);
  architectures.merge(other.architectures);
  kernels += other.kernels;
  filesChecked += other.filesChecked;
  filesFailed += other.filesFailed;
}

}  // namespace warpsafe
