#include "cli/checking.h"

#include "cli/output.h"
#include "cli/progress_bar.h"
#include "project/sift.h"
#include "report/paths.h"

namespace warpsafe {

Option CheckRequest::blockOption() {
  return {"--block", "X[,Y[,Z]]", "the block shape where no launch gives one; 1 to 1024 threads",
          [this](llvm::StringRef text) { return (check.block = parseBlock(text)).has_value(); }};
}

std::vector<Option> CheckRequest::databaseOptions() {
  return {{"--no-database", "", "look for no compile_commands.json",
           [this](llvm::StringRef) { return selection.database.emplace(), true; }},
          textOption("-p", "BUILD", "take files and flags from BUILD/compile_commands.json (default: the nearest)",
                     selection.build)};
}

void CheckRequest::complete(const Arguments& arguments) {
  selection.paths = arguments.paths;
  llvm::append_range(selection.paths, arguments.afterDashes);
  selection.flags = arguments.flags;
  selection.cudaPath = arguments.cudaPath;
  selection.caches = !arguments.noCache;
  jobs = arguments.jobs;
}

llvm::Expected<CheckedProject> checkAsRequested(const CheckRequest& request) {
  CheckedProject result;
  if (llvm::Error error = openProject(request.selection).moveInto(result.project)) return error;
  for (Unit& unit : result.project.units) unit.flags = underEnvironment(unit.flags);
  if (!result.project.database.empty() && request.selection.build.empty())
    llvm::errs() << "Using the flags of " << printable(displayPath(result.project.database)) << ".\n";
  if (result.project.units.empty() && result.project.excluded > 0)
    llvm::errs() << ".warpsafe.yaml excludes every file, so nothing is checked.\n";
  {
    ProgressBar progress;
    result.checked = checkProject(result.project, request.check, request.jobs, progress);
  }
  SourceText sources;
  if (llvm::Error error = sift(result.checked.report, result.project.config, sources)) {
    printError(toString(std::move(error)));
    result.hasBadComment = true;
  }
  result.byKernel = result.checked.report.findings;
  mergeKernels(result.checked.report);
  return result;
}

}  // namespace warpsafe
