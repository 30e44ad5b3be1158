#include "project/repairs.h"

#include "frontend/cache_store.h"
#include "frontend/worker.h"
#include "project/result_cache.h"
#include "project/sift.h"
#include "repair/rewrites/rewrite.h"
#include "report/fields.h"
#include "report/rules.h"
#include "report/serialize.h"
#include "report/summary.h"

namespace warpsafe {
namespace {

constexpr unsigned kQuickTrials = 10, kQuickKernels = 6;

/// A note that the configuration raises is still nothing to repair.
bool isFault(const Finding& finding) {
  return finding.level != Level::Note && kRules[static_cast<size_t>(finding.rule)].level != Level::Note;
}

Report faultsOf(const CheckedUnit& unit, const Report& all) {
  Report own;
  llvm::copy_if(all.findings, std::back_inserter(own.findings),
                [&](const Finding& each) { return isFault(each) && unit.causes.contains({each.rule, each.cause}); });
  return own;
}

/// A repair changes files that its finding points into, and is tried on every unit that reads those.
std::string keyOfRepairs(const Report& faults, const Checked& checked, const Config& config) {
  std::set<std::string> files;
  std::string key = "repairs";
  for (const Finding& finding : faults.findings) {
    archive::write(key, std::tuple(finding.rule, finding.cause));
    files.insert(finding.primary.at.file);
    for (const Label& label : finding.related) files.insert(label.at.file);
  }
  for (const CheckedUnit& unit : checked.units)
    if (llvm::any_of(files, [&](const std::string& file) { return unit.sources.contains(file); })) key += unit.digest;
  for (const std::string& file : files) {
    archive::write(key, config.excludes(file));
    for (const auto& [rule, level] : config.at(file).levels)
      archive::write(key, std::tuple(rule, level.value_or(Level::Note)));
  }
  return key;
}

/// A finding stands without its repair, so a failure is passed over.
void adopt(llvm::StringRef bytes, Report& report) {
  for (Finding& found : llvm::expectedToOptional(deserializeReport(bytes)).value_or(Report()).findings)
    for (Finding& known : report.findings)
      if (known.rule == found.rule && known.cause == found.cause && known.repair.summary.empty())
        known.repair = std::move(found.repair);
}

}  // namespace

repair::Options repairOptions(const Checked& checked, const Config& config) {
  repair::Options options;
  options.check = [&](DeviceCode& code, const Unit& unit) {
    return checkOrRecall(code, unit, {.block = checked.options.block, .kernelBlocks = config.at(unit.path).blocks});
  };
  for (const CheckedUnit& each : checked.units) options.units.push_back({&each.unit, &each.sources});
  options.sift = [&config](Report& report, const repair::Overlay& overlay) {
    SourceText sources(overlay);
    llvm::consumeError(sift(report, config, sources));
    std::erase_if(report.findings, std::not_fn(isFault));
    mergeKernels(report);
  };
  options.isExcluded = [&config](const std::string& path) { return config.excludes(path); };
  return options;
}

std::vector<const CheckedUnit*> faultyUnits(const Checked& checked, bool firstOnly) {
  std::set<std::pair<Rule, Location>> open;
  for (const Finding& finding : checked.report.findings)
    if (isFault(finding) && repair::isRepairable(finding.rule)) open.emplace(finding.rule, finding.cause);
  std::vector<const CheckedUnit*> units;
  for (const CheckedUnit& unit : checked.units)
    if (llvm::count_if(unit.causes,
                       [&](const auto& cause) { return firstOnly ? open.erase(cause) : open.count(cause); }))
      units.push_back(&unit);
  return units;
}

void suggestRepairs(Checked& checked, const Config& config, Effort effort, unsigned jobs) {
  repair::Options options = repairOptions(checked, config);
  options.accumulates = false;
  options.compilesHost = effort == Effort::Full;
  if (effort == Effort::Quick) options.trialsPerFile = kQuickTrials;
  struct Search {
    Unit unit;
    Report faults;
    std::string key;
  };
  std::vector<Search> due;
  for (const CheckedUnit* each : faultyUnits(checked, /*firstOnly=*/true)) {
    if (effort == Effort::Quick && each->kernels > kQuickKernels) continue;
    Search search{each->unit, faultsOf(*each, checked.report)};
    if (effort == Effort::Quick)
      search.unit.flags.architectures.assign(each->faultyArchitectures.begin(), each->faultyArchitectures.end());
    search.key = keyOfRepairs(search.faults, checked, config) + archive::bytesOf(effort);
    if (const auto entry = search.unit.cacheHeaders ? loadCacheEntry(Shelf::Results, search.key) : std::nullopt)
      adopt(entry->payload, checked.report);
    else
      due.push_back(std::move(search));
  }
  const auto work = [&](size_t index) -> WorkResult {
    auto& [unit, faults, key] = due[index];
    auto outcomes = repair::repairFile(unit, options);
    if (!outcomes) return outcomes.takeError();
    repair::attach(*outcomes, faults);
    if (unit.cacheHeaders) storeCacheEntry(Shelf::Results, key, serialize(faults));
    return serialize(faults);
  };
  runWorkers(due.size(), jobs, work, [&](size_t, WorkResult result) {
    adopt(llvm::expectedToOptional(std::move(result)).value_or(""), checked.report);
  });
}

}  // namespace warpsafe
