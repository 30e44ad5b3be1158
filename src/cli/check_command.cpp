#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BuryPointer.h>

#include "analysis/check.h"
#include "cli/command.h"
#include "cli/output.h"
#include "frontend/compile.h"
#include "frontend/inputs.h"
#include "frontend/launch/launches.h"
#include "frontend/worker.h"
#include "report/paths.h"
#include "report/serialize.h"

namespace warpsafe {
namespace {

using llvm::StringRef;

constexpr StringRef kUsage = R"(usage: warpsafe check [OPTION...] [PATH...]

Proves or refutes the synchronization in CUDA source, without running it.
A PATH is a file, a header or a folder (default: the working directory).

exit status: 0 nothing to report, 1 an error or warning, 2 a file could not be checked

examples:
  warpsafe check kernel.cu
  warpsafe check src -Iinclude -DNDEBUG -arch=sm_90 --format=sarif --output=report.sarif
)";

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

Report checkFiles(const Arguments& arguments, const Toolkit& toolkit, const CheckOptions& options, bool dumpLaunches) {
  Report total;
  const std::vector<std::string> files = gatherFiles(arguments.paths, total);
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
      kernels[unit.path] = std::max(kernels[unit.path], std::exchange(report->kernels, 0));
      return total.merge(std::move(*report));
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
  return total;
}

llvm::Expected<int> check(llvm::ArrayRef<std::string> words) {
  Output output;
  CheckOptions checkOptions;
  std::vector<Option> options = output.options();
  options.push_back(switchOption("--strict", "list the undecided sites, and fail on them", output.render.strict));
  options.push_back({"--block", "X[,Y[,Z]]", "the block shape where no launch gives one; 1 to 1024 threads",
                     [&](StringRef text) { return parseBlock(text, checkOptions); }});
  bool dumpLaunches = false;
  options.push_back(
      switchOption("--dump-launches", "print what is known of each launch, and check nothing", dumpLaunches));
  llvm::Expected<Arguments> arguments = parseArguments(words, kUsage, std::move(options));
  if (!arguments) return arguments.takeError();
  if (arguments->helped) return 0;
  llvm::append_range(arguments->paths, arguments->afterDashes);
  if (arguments->paths.empty()) arguments->paths = {"."};

  Report report;
  if (llvm::Expected<Toolkit> toolkit = findToolkit(arguments->cudaPath)) {
    report = checkFiles(*arguments, *toolkit, checkOptions, dumpLaunches);
  } else {
    printError(toString(toolkit.takeError()));
    report.filesFailed = arguments->paths.size();
  }
  if (llvm::Error error = output.write(report, llvm::outs())) return error;
  return exitStatus(report, output.render);
}

}  // namespace

constexpr Command kCheckCommand = {"check", "prove or refute barriers and warp calls, without running anything", check};

}  // namespace warpsafe
