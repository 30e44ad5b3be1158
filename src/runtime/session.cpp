#include "runtime/session.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <mutex>

#include "report/nolint.h"
#include "report/render.h"
#include "report/serialize.h"
#include "report/source_text.h"
#include "runtime/detect/findings.h"
#include "runtime/interrupts.h"
#include "runtime/stack_guard.h"

namespace warpsafe::rt {
namespace {

struct Session {
  std::recursive_mutex mutex;
  Findings findings;
  std::vector<const FaultLog*> logs;
  Profile profile;
  std::string reportPath;
  pid_t process = getpid();
  bool finished = false;
};

Session& session() {
  static auto& instance = *new Session;
  return instance;
}

/// Returns whether an error or a warning must fail the program.
bool finish(bool refused = false) {
  Session& state = session();
  const std::scoped_lock lock(state.mutex);
  if (std::exchange(state.finished, true) || getpid() != state.process) return false;
  for (const FaultLog* log : state.logs)
    for (Sighting& sighting : log->sightings()) {
      sighting.isCutShort = true;
      state.findings.add(sighting);
    }
  llvm::raw_fd_ostream errors(STDERR_FILENO, false);
  errors.enable_colors(false);
  state.profile.print(errors);
  Report report = state.findings.report();
  report.lanes = state.profile.byLine();
  SourceText sources;
  // A misspelt rule silences nothing, and `warpsafe` itself says so.
  if (state.reportPath.empty()) llvm::consumeError(obeyNolint(report, sources));
  const RenderOptions options{.verdicts = false};
  const bool failed = exitStatus(report, options) != 0;
  if (state.reportPath.empty()) {
    if (failed) render(report, options, errors);
    return failed;
  }
  report.filesFailed = refused;
  std::error_code error;
  llvm::raw_fd_ostream file(state.reportPath, error);
  if (!error) file << serialize(report);
  return false;
}

/// Findings often explain a crash or a hang, so it is worth calling what a signal handler should not.
void onFatalSignal(int signal, siginfo_t* cause, void* /*context*/) {
  constexpr unsigned kGraceSeconds = 5;
  alarm(kGraceSeconds);
  if (signal == SIGSEGV && isStackOverflow(cause->si_addr))
    std::fputs("warpsafe: error: a stack overflowed, as under recursion without end\n", stderr);
  std::fflush(nullptr);
  finish();
  std::raise(signal);
}

void onInterrupt() {
  // Only this stream: flushing them all would wait for a thread that is reading its input.
  std::fflush(stdout);
  finish();
}

[[gnu::constructor]] void start() {
  if (const char* path = std::getenv(kReportVariable)) session().reportPath = path;
  unsetenv(kReportVariable);
  on_exit(
      [](int status, void*) {
        std::fflush(nullptr);
        if (finish() && status == 0) _exit(1);
      },
      nullptr);
  guardStack();
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_sigaction = onFatalSignal;
    action.sa_flags = SA_RESETHAND | SA_NODEFER | SA_ONSTACK | SA_SIGINFO;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

void watch(const FaultLog& log) {
  const std::scoped_lock lock(session().mutex);
  // Until a kernel runs there is nothing to lose.
  if (session().logs.empty()) catchInterrupts(onInterrupt);
  session().logs.push_back(&log);
}

void recordFaults(FaultLog& log) {
  if (log.empty()) return;
  const std::vector<Sighting> sightings = log.sightings();
  const std::scoped_lock lock(session().mutex);
  for (const Sighting& sighting : sightings) session().findings.add(sighting);
  log.clear();
}

void recordProfile(Profile& profile) {
  const std::scoped_lock lock(session().mutex);
  session().profile.take(profile);
}

void stopProgram(const llvm::Twine& message, int status) {
  session().mutex.lock();
  std::fflush(nullptr);
  std::fprintf(stderr, "warpsafe: error: %s\n", printable(message.str()).c_str());
  finish(status == 2);
  _exit(status);
}

void refuse(const llvm::Twine& feature) { stopProgram(feature + " is not supported on the CPU", 2); }

}  // namespace warpsafe::rt
