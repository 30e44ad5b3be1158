#include "runtime/interrupts.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <thread>

namespace warpsafe::rt {
namespace {

/// After this long the program ends, even if its report is stuck behind a full pipe.
constexpr unsigned kGraceSeconds = 5;

sem_t arrived;
std::atomic<int> caught = 0;
pid_t owner = 0;

void endBy(int signal) {
  std::signal(signal, SIG_DFL);
  kill(getpid(), signal);
}

void onSignal(int signal) {
  // A forked child has no thread to report.
  if (getpid() != owner) return endBy(signal);
  const int saved = errno;
  caught = signal;
  sem_post(&arrived);
  // The program should get no further. But this thread may hold a lock that the report needs, so it goes on in the end.
  sleep(1);
  errno = saved;
}

void awaitSignal(void (*report)()) {
  while (sem_wait(&arrived) != 0) {
  }
  alarm(kGraceSeconds);
  report();
  endBy(caught);
}

}  // namespace

void catchInterrupts(void (*report)()) {
  owner = getpid();
  sem_init(&arrived, 0, 0);
  // The new thread takes no signal, so that it is never the one that sleeps in the handler.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread(awaitSignal, report).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);

  for (const int signal : kInterrupts) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_handler = onSignal;
    action.sa_flags = SA_RESTART | SA_NODEFER;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace warpsafe::rt
