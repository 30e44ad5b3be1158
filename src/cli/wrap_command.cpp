#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/program_builder.h"
#include "cli/reporting.h"
#include "cli/running.h"
#include "report/paths.h"

namespace warpsafe {
namespace {

constexpr llvm::StringRef kUsage = R"(usage: warpsafe wrap [OPTION...] -- COMPILER [ARG...]

Checks the CUDA files of one compile command, with that command's flags, and then runs the command.
It is meant as a compiler launcher, and says nothing while there is nothing to report.
A file that cannot be checked is reported, and still compiled.

exit status: 1 an error or warning, and the command was not run; 2 a bad call or setting; else that of the command

examples:
  make NVCC='warpsafe wrap -- nvcc'
  warpsafe wrap --keep-going -- ccache nvcc -Iinclude -c kernel.cu
)";

/// Gives the exit status of `check`, but 0 where a file could not be checked.
llvm::Expected<int> checkSources(llvm::ArrayRef<std::string> words, CheckRequest request, const Reporting& reporting) {
  llvm::Expected<CompileCommand> command = readCompileCommand(words, ".");
  if (!command) return command.takeError();
  Database& database = request.selection.database.emplace();
  for (const std::string& input : command->inputs) {
    if (!command->compilesAsCuda(input) || !ProgramBuilder::isSource(input) || !llvm::sys::fs::is_regular_file(input))
      continue;
    request.selection.paths.push_back(input);
    database.commands.emplace(sourcePath(input), *command);
  }
  if (database.commands.empty()) return 0;

  llvm::Expected<CheckedProject> result = checkAsRequested(request);
  if (!result) return result.takeError();
  if (llvm::Error error = reporting.prepare(*result, request.jobs)) return error;
  Report& report = result->checked.report;
  report.filesFailed = 0;
  Output output = reporting.output;
  output.render.verdicts = false;
  const int status = exitStatus(report, output.render);
  if (status != 0 || (output.render.notes && !report.findings.empty()) || !output.path.empty())
    if (llvm::Error error = output.write(report, llvm::errs())) return error;
  return result->hasBadComment ? 2 : status;
}

llvm::Expected<int> wrap(llvm::ArrayRef<std::string> words) {
  CheckRequest request;
  Reporting reporting;
  bool keepsGoing = false;
  llvm::Expected<Arguments> arguments =
      parseArguments(words, kUsage,
                     joinOptions({{switchOption("--keep-going", "run the command even after a finding", keepsGoing)},
                                  reporting.output.options(),
                                  reporting.options(),
                                  {request.blockOption()}}));
  if (!arguments) return arguments.takeError();
  if (arguments->helped) return 0;
  std::vector<std::string> command = std::exchange(arguments->afterDashes, {});
  if (command.empty() || !arguments->paths.empty())
    return llvm::createStringError("the compile command must follow `--`; `warpsafe wrap --help` shows how");
  request.complete(*arguments);

  llvm::Expected<int> status = checkSources(command, request, reporting);
  if (!status || *status == 2 || (*status == 1 && !keepsGoing)) return status;
  execvp(command.front().c_str(), argvOf(command).data());
  return llvm::createStringError("cannot start " + command.front() + ": " + llvm::sys::StrError());
}

}  // namespace

constexpr Command kWrapCommand = {"wrap", "check the file of a compile command, and then run that command", wrap};

}  // namespace warpsafe
