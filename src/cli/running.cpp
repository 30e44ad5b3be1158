#include "cli/running.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>

#include "cli/output.h"
#include "report/serialize.h"
#include "runtime/abi.h"
#include "runtime/interrupts.h"

namespace warpsafe {
namespace {

std::atomic<pid_t> runningProgram = 0;

void passOn(int signal, siginfo_t* cause, void* /*context*/) {
  // What a terminal sends has reached the program already.
  const bool isFromKeyboard = signal == SIGINT && cause->si_code == SI_KERNEL;
  if (const pid_t program = runningProgram; program > 0 && !isFromKeyboard) kill(program, signal);
}

/// From now on a request to stop goes to the program, and this process stays to write the report.
void passInterruptsTo(pid_t program) {
  runningProgram = program;
  struct sigaction action{};
  action.sa_sigaction = passOn;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : rt::kInterrupts) sigaction(signal, &action, nullptr);
}

/// Returns the program's wait status. It dies with this process.
llvm::Expected<int> execute(const std::string& program, std::vector<std::string> words, const std::string& report,
                            Stream output) {
  std::vector<char*> argv = argvOf(words);
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (output == Stream::Error) dup2(STDERR_FILENO, STDOUT_FILENO);
    setenv(rt::kReportVariable, report.c_str(), 1);
    execv(program.c_str(), argv.data());
    printError("cannot start " + program + ": " + std::strerror(errno));
    _exit(2);
  }
  passInterruptsTo(child);
  int status = 0;
  const bool hasEnded = child > 0 && waitpid(child, &status, 0) == child;
  runningProgram = 0;
  if (!hasEnded) return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  return status;
}

}  // namespace

std::vector<char*> argvOf(std::vector<std::string>& words) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  return argv;
}

llvm::Expected<bool> buildAndRun(const Arguments& arguments, BuildOptions options, Stream output, Report& report) {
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
  llvm::Expected<int> status = execute(program, words, program + ".report", output);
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

}  // namespace warpsafe
