#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "cli/command.h"
#include "cli/output.h"
#include "cli/program_builder.h"
#include "report/serialize.h"
#include "runtime/abi.h"

namespace warpsafe {
namespace {

using llvm::StringRef;

constexpr StringRef kUsage = R"(usage: warpsafe run [OPTION...] FILE... [-- ARG...]

Builds a CUDA program for the CPU, host code included, and runs it with every check on.
Standard output belongs to the program; the report goes to standard error.

exit status: 0 nothing to report, 1 an error or warning, or the program failed, 2 it could not be built or run

examples:
  warpsafe run test.cu
  warpsafe run -Iinclude main.cpp kernels.cu --timeout=10 -- input.bin
  warpsafe run --profile collatz.cu
)";

/// Returns the program's wait status. It dies with this process, and an interrupt is left to it, so that it can report.
llvm::Expected<int> execute(const std::string& program, std::vector<std::string> words, const std::string& report) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setenv(rt::kReportVariable, report.c_str(), 1);
    execv(program.c_str(), argv.data());
    printError("cannot start " + program + ": " + std::strerror(errno));
    _exit(2);
  }
  std::signal(SIGINT, SIG_IGN);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0) return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  return status;
}

/// Fills in `report`, and returns whether the program itself failed.
llvm::Expected<bool> buildAndRun(const Arguments& arguments, BuildOptions options, Report& report) {
  if (llvm::Error error = options.complete(arguments)) return error;
  ProgramBuilder builder(std::move(options));
  std::string program;
  if (llvm::Error error = builder.scratchPath("program").moveInto(program)) return error;
  if (llvm::Error error = builder.build(arguments.paths, program)) return error;

  // Programs look for their data next to argv[0].
  llvm::SmallString<64> name(arguments.paths.front());
  llvm::sys::path::replace_extension(name, "");
  std::vector<std::string> words{name.str().str()};
  llvm::append_range(words, arguments.afterDashes);
  llvm::Expected<int> status = execute(program, words, program + ".report");
  if (!status) return status.takeError();
  if (WIFSIGNALED(*status))
    printError(llvm::Twine("the program was ended by a signal: ") + strsignal(WTERMSIG(*status)));

  const auto written = llvm::MemoryBuffer::getFile(program + ".report");
  if (!written && !WIFSIGNALED(*status))
    return llvm::createStringError("the program ended without running its exit handlers, so there is no report");
  if (written)
    if (llvm::Error error = deserializeReport((*written)->getBuffer()).moveInto(report)) return error;
  return *status != 0;
}

llvm::Expected<int> run(llvm::ArrayRef<std::string> words) {
  Output output{.render = {.verdicts = false}};
  BuildOptions build;
  std::vector<Option> options = output.options();
  llvm::append_range(options, build.options());
  llvm::Expected<Arguments> arguments = parseArguments(words, kUsage, std::move(options));
  if (!arguments) return arguments.takeError();
  if (arguments->helped) return 0;
  if (arguments->paths.empty()) return llvm::createStringError("no file to run; `warpsafe run --help` shows how");

  Report report;
  bool failed = false;
  if (llvm::Error error = buildAndRun(*arguments, build, report).moveInto(failed)) {
    printError(toString(std::move(error)));
    report.filesFailed = 1;
  }
  if (llvm::Error error = output.write(report, llvm::errs())) return error;
  return std::max<int>(exitStatus(report, output.render), failed);
}

}  // namespace

constexpr Command kRunCommand = {"run", "build a program for the CPU, and run it with every check on", run};

}  // namespace warpsafe
