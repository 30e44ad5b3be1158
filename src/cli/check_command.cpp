#include "cli/checking.h"
#include "cli/command.h"
#include "cli/output.h"
#include "frontend/worker.h"
#include "repair/repair.h"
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

/// Each trial of a repair is one more check of its file, so `check` makes fewer than `fix`, and none in a large file.
constexpr unsigned kTrialsPerFile = 10, kMaxKernels = 6;

void suggestRepairs(Checked& checked, const CheckOptions& options, unsigned jobs) {
  const repair::Options limits{
      .check = options, .files = checked.files, .accumulates = false, .trialsPerFile = kTrialsPerFile};
  std::erase_if(checked.firstToShow, [](const auto& each) { return each.second > kMaxKernels; });
  const auto search = [&](size_t index) -> WorkResult {
    const auto outcomes = llvm::expectedToOptional(repair::repairFile(checked.firstToShow[index].first, limits));
    if (outcomes) repair::attach(*outcomes, checked.report);
    return serialize({.findings = checked.report.findings});
  };
  runWorkers(checked.firstToShow.size(), jobs, search, [&](size_t, WorkResult result) {
    // A finding stands without its repair.
    const auto repaired = llvm::expectedToOptional(result ? deserializeReport(*result) : result.takeError());
    if (!repaired) return;
    for (auto [known, found] : llvm::zip_equal(checked.report.findings, repaired->findings))
      if (known.repair.summary.empty()) known.repair = found.repair;
  });
}

llvm::Expected<int> check(llvm::ArrayRef<std::string> words) {
  Output output;
  CheckOptions checkOptions;
  std::vector<Option> options = output.options();
  options.push_back(switchOption("--strict", "list the undecided sites, and fail on them", output.render.strict));
  options.push_back(blockOption(checkOptions));
  bool noRepairs = false;
  options.push_back(switchOption("--no-repairs", "do not look for the repair of each finding", noRepairs));
  bool dumpLaunches = false;
  options.push_back(
      switchOption("--dump-launches", "print what is known of each launch, and check nothing", dumpLaunches));
  llvm::Expected<Arguments> arguments = parseArguments(words, kUsage, std::move(options));
  if (!arguments) return arguments.takeError();
  if (arguments->helped) return 0;

  Checked checked = checkPaths(*arguments, checkOptions, dumpLaunches);
  if (!noRepairs) suggestRepairs(checked, checkOptions, arguments->jobs);
  const Report& report = checked.report;
  if (llvm::Error error = output.write(report, llvm::outs())) return error;
  return exitStatus(report, output.render);
}

}  // namespace

constexpr Command kCheckCommand = {
    "check", "prove or refute barriers, warp calls and shared buffers, without running anything", check};

}  // namespace warpsafe
