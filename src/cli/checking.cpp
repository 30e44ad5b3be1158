#include "cli/checking.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BuryPointer.h>

#include "cli/output.h"
#include "frontend/compile.h"
#include "frontend/inputs.h"
#include "frontend/launch/launches.h"
#include "frontend/worker.h"
#include "report/paths.h"
#include "report/serialize.h"
#include "report/summary.h"

namespace warpsafe {
namespace {

using llvm::StringRef;

bool parseBlock(StringRef text, CheckOptions& options) {
  constexpr std::array<unsigned, 3> kLimits = {1024, 1024, 64};
  std::array<unsigned, 3> block = {1, 1, 1};
  size_t axis = 0;
  for (const StringRef part : llvm::split(text, ',')) {
    if (axis == block.size() || part.trim().getAsInteger(10, block[axis]) || block[axis] > kLimits[axis]) return false;
    ++axis;
  }
  options.block = block;
  const unsigned threads = block[0] * block[1] * block[2];
  return threads > 0 && threads <= 1024;
}

WorkResult checkUnit(const Unit& unit, const CheckOptions& options, bool dumpLaunches) {
  llvm::Expected<DeviceCode> code = compileDevice(unit);
  if (!code) return code.takeError();
  if (dumpLaunches) printLaunches(code->launches, llvm::errs());
  Report report = dumpLaunches ? Report{} : checkDeviceCode(*code, options);
  report.merge({.sites = std::move(code->defaultVerdicts), .architectures = {unit.architecture}});
  llvm::BuryPointer(std::make_unique<DeviceCode>(std::move(*code)));  // The worker is about to exit.
  return serialize(report);
}

/// Each file once, in the order given. A path that stands for none counts as a failed file.
std::vector<std::string> gatherFiles(llvm::ArrayRef<std::string> paths, Report& report) {
  std::vector<std::string> files;
  std::set<std::string> seen;
  for (const std::string& path : paths) {
    auto sources = sourcesAt(path);
    if (!sources) {
      printError("cannot check " + path + ": " + toString(sources.takeError()));
      ++report.filesFailed;
      continue;
    }
    llvm::copy_if(*sources, std::back_inserter(files), [&](const auto& file) { return seen.insert(file).second; });
  }
  return files;
}

Checked checkFiles(const Arguments& arguments, const Toolkit& toolkit, const CheckOptions& options, bool dumpLaunches) {
  Checked checked;
  Report& total = checked.report;
  const std::vector<std::string>& files = checked.files = gatherFiles(arguments.paths, total);
  const std::vector<std::string> architectures = arguments.flags.architecturesOrDefault();
  const auto unitAt = [&](size_t index) {
    return Unit{.path = files[index / architectures.size()],
                .flags = arguments.flags,
                .toolkit = toolkit,
                .architecture = architectures[index % architectures.size()],
                .cacheHeaders = !arguments.noCache};
  };
  std::set<std::string> failed;
  std::map<std::string, unsigned> kernels;  // A kernel counts once, however many architectures it is checked for.
  const auto collect = [&](size_t index, WorkResult result) {
    const Unit unit = unitAt(index);
    llvm::Expected<Report> report = result ? deserializeReport(*result) : result.takeError();
    if (report) {
      const unsigned count = std::exchange(report->kernels, 0);
      kernels[unit.path] = std::max(kernels[unit.path], count);
      const bool isKnown = !checked.faulty.empty() && checked.faulty.back().path == unit.path;
      if (!isKnown && !shownFindings(*report, /*notes=*/false).empty()) checked.faulty.push_back(unit);
      const size_t before = shownFindings(total, /*notes=*/false).size();
      total.merge(std::move(*report));
      if (shownFindings(total, /*notes=*/false).size() > before) checked.firstToShow.emplace_back(unit, count);
      return;
    }
    const std::string reason = toString(report.takeError());
    if (failed.insert(unit.path).second)
      printError("cannot check " + displayPath(unit.path) + " for " + unit.architecture + ": " + reason);
  };
  runWorkers(
      files.size() * architectures.size(), arguments.jobs,
      [&](size_t index) { return checkUnit(unitAt(index), options, dumpLaunches); }, collect);
  for (const auto& [file, count] : kernels) total.kernels += count;
  total.filesFailed += failed.size();
  total.filesChecked = files.size() - failed.size();
  std::erase_if(checked.faulty, [&](const Unit& unit) { return failed.contains(unit.path); });
  return checked;
}

}  // namespace

Option blockOption(CheckOptions& options) {
  return {"--block", "X[,Y[,Z]]", "the block shape where no launch gives one; 1 to 1024 threads",
          [&options](StringRef text) { return parseBlock(text, options); }};
}

Checked checkPaths(Arguments arguments, const CheckOptions& options, bool dumpLaunches) {
  llvm::append_range(arguments.paths, arguments.afterDashes);
  if (arguments.paths.empty()) arguments.paths = {"."};
  llvm::Expected<Toolkit> toolkit = findToolkit(arguments.cudaPath);
  if (toolkit) return checkFiles(arguments, *toolkit, options, dumpLaunches);
  printError(toString(toolkit.takeError()));
  return {.report = {.filesFailed = static_cast<unsigned>(arguments.paths.size())}};
}

}  // namespace warpsafe
