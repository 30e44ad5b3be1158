#include <llvm/Support/FileSystem.h>

#include "cli/command.h"
#include "cli/reporting.h"
#include "frontend/compile.h"
#include "frontend/launch/launches.h"
#include "frontend/worker.h"
#include "project/baseline.h"
#include "report/paths.h"

namespace warpsafe {
namespace {

using llvm::StringRef;

constexpr StringRef kUsage = R"(usage: warpsafe check [OPTION...] [PATH...]

Proves or refutes the synchronization in CUDA source, without running it.
A PATH is a file, a header or a folder. With none, it checks the CUDA files of the nearest
compile_commands.json, or else those under the working directory.

exit status: 0 nothing to report, 1 an error or warning, 2 a file could not be checked

examples:
  warpsafe check kernel.cu
  warpsafe check src -Iinclude -DNDEBUG -arch=sm_90
  warpsafe check -p build --write-baseline
  warpsafe check -p build --shard=2/4 --format=sarif --output=report.sarif
)";

Option shardOption(Selection& selection) {
  return {"--shard", "I/N", "check only the I-th of N shares of the files, counted from 1",
          [&selection](StringRef text) {
            const auto [index, count] = text.split('/');
            unsigned number = 0;
            if (index.getAsInteger(10, number) || count.getAsInteger(10, selection.shards)) return false;
            selection.shard = number - 1;
            return number >= 1 && number <= selection.shards;
          }};
}

llvm::Expected<int> dumpLaunches(const Selection& selection) {
  llvm::Expected<Project> project = openProject(selection);
  if (!project) return project.takeError();
  const auto dump = [&](size_t index) -> WorkResult {
    Unit& unit = project->units[index];
    unit.flags = underEnvironment(unit.flags);
    unit.architecture = unit.flags.architecturesOrDefault().front();
    llvm::Expected<DeviceCode> code = compileDevice(unit);
    if (!code) return code.takeError();
    printLaunches(code->launches, llvm::errs());
    return "";
  };
  runWorkers(project->units.size(), 1, dump, [&](size_t index, WorkResult result) {
    if (!result) project->failures[project->units[index].path] = toString(result.takeError());
  });
  for (const auto& [path, reason] : project->failures) printError("cannot check " + displayPath(path) + ": " + reason);
  return project->failures.empty() ? 0 : 2;
}

/// A finding in a header may come from any file, so only a run over them all can say that it is gone.
llvm::Error writeBaseline(const CheckedProject& result, const Reporting& reporting) {
  const auto& [project, checked, byKernel, hasBadComment] = result;
  const std::string& home = project.config.folder.empty() ? project.folder : project.config.folder;
  const bool isBelow = project.config.folder.empty() && isWithin(home, absolutePath("."));
  const std::string path =
      reporting.baselineFor(project).value_or(sourcePath(Baseline::kDefaultName, isBelow ? "." : home));
  llvm::Expected<Baseline> baseline =
      llvm::sys::fs::exists(path) ? Baseline::load(path, Baseline::Damage::Salvage) : Baseline(path);
  if (!baseline) return baseline.takeError();
  const bool sawAll = project.isWhole && checked.report.filesFailed == 0;
  std::set<std::string> files;
  for (const CheckedUnit& each : checked.units) {
    files.insert(absolutePath(each.unit.path));
    if (sawAll) files.insert(each.sources.begin(), each.sources.end());
  }
  SourceText sources;
  baseline->update(
      {.findings = byKernel, .sites = checked.report.sites}, reporting.output.render.strict,
      [&](const std::string& file) { return files.contains(file) || !llvm::sys::fs::exists(file); }, sources);
  if (llvm::Error error = baseline->save()) return error;
  llvm::errs() << "Wrote " << printable(displayPath(path)) << ", which now holds " << baseline->size()
               << (baseline->size() == 1 ? " finding.\n" : " findings.\n");
  return llvm::Error::success();
}

llvm::Expected<int> check(llvm::ArrayRef<std::string> words) {
  CheckRequest request;
  Reporting reporting;
  bool writesBaseline = false, dumpsLaunches = false;
  llvm::Expected<Arguments> arguments = parseArguments(
      words, kUsage,
      joinOptions(
          {request.databaseOptions(),
           reporting.output.options(),
           reporting.options(),
           {switchOption("--write-baseline", "put today's findings in the baseline, so that only new ones fail",
                         writesBaseline),
            request.blockOption(), shardOption(request.selection),
            switchOption("--dump-launches", "print what is known of each launch, and check nothing", dumpsLaunches)}}));
  if (!arguments) return arguments.takeError();
  if (arguments->helped) return 0;
  request.complete(*arguments);
  if (dumpsLaunches) return dumpLaunches(request.selection);

  CheckedProject result;
  Report& report = result.checked.report;
  llvm::Error error = checkAsRequested(request).moveInto(result);
  if (error) report.filesFailed = std::max<size_t>(1, request.selection.paths.size());
  if (!error && writesBaseline) error = writeBaseline(result, reporting);
  if (!error) error = reporting.prepare(result, request.jobs);
  const bool hasFailed = static_cast<bool>(error);
  if (hasFailed) printError(toString(std::move(error)));
  if (llvm::Error unwritten = reporting.output.write(report, llvm::outs())) return unwritten;
  return hasFailed || result.hasBadComment ? 2 : exitStatus(report, reporting.output.render);
}

}  // namespace

constexpr Command kCheckCommand = {
    "check", "prove or refute barriers, warp calls and shared buffers, without running anything", check};

}  // namespace warpsafe
