#include "runtime/exec/launcher.h"

#include <llvm/Support/Threading.h>

#include <atomic>
#include <condition_variable>
#include <csetjmp>
#include <mutex>
#include <thread>

#include "runtime/exec/block.h"
#include "runtime/session.h"
#include "runtime/stack_guard.h"

namespace warpsafe::rt {
namespace {

using Time = std::chrono::steady_clock;

/// How long every block must spin, with nothing changing, before that is called a deadlock.
constexpr std::chrono::seconds kDeadlockAfter{3};

struct Job {
  const Grid& grid;
  const std::byte* arguments;
  GridBarrier* barrier;  ///< Null unless the launch is cooperative.
  uint64_t maxResident;
  std::atomic<bool> expired = false;
  std::atomic<Ending> ending = Ending::Finished;
  std::atomic<Ending> failure = Ending::Finished;  ///< One that does not stop the blocks.
  alignas(64) std::atomic<uint64_t> nextBlock = 0;
  alignas(64) std::atomic<uint64_t> extraResident = 0;
  std::atomic<unsigned> busyWorkers = 0;  ///< Those that are neither stuck nor done.
};

class Worker {
 public:
  void serve(Job& job);
  Block& block() const { return *current_; }
  void fail(Ending ending) { job_->failure = ending; }
  [[noreturn]] void abort(Ending ending);

 private:
  bool admit();
  /// Gives each resident block a turn, and returns whether any did more than spin.
  bool takeTurns();
  void runBlocks();

  Job* job_ = nullptr;
  std::vector<std::unique_ptr<Block>> blocks_;
  size_t resident_ = 0;
  Block* current_ = nullptr;
  std::jmp_buf escape_{};
};

thread_local Worker worker;

bool Worker::admit() {
  const uint64_t rank = job_->nextBlock.fetch_add(1, std::memory_order_relaxed);
  if (rank >= volume(job_->grid.gridSize)) return false;
  if (resident_ == blocks_.size()) blocks_.push_back(std::make_unique<Block>());
  Block& block = *blocks_[resident_++];
  const uintptr_t workspace = job_->barrier ? job_->barrier->workspace().begin : 0;
  block.gridBarrier = job_->barrier;
  block.workspace = {uint32_t(workspace >> 32), uint32_t(workspace)};
  block.arguments = job_->arguments;
  block.expired = &job_->expired;
  block.multiprocessor = rank % kMultiprocessors;
  block.start(job_->grid, rank);
  return true;
}

bool Worker::takeTurns() {
  bool progressed = false;
  for (size_t index = 0; index < resident_;) {
    current_ = blocks_[index].get();
    const Block::Status status = current_->run();
    progressed |= status != Block::Status::Spinning;
    if (status != Block::Status::Done) {
      ++index;
      continue;
    }
    current_->finish();
    if (job_->barrier) job_->barrier->leave(current_->rank());
    std::rotate(blocks_.begin() + index, blocks_.begin() + index + 1, blocks_.begin() + resident_);
    if (--resident_ > 0) --job_->extraResident;
  }
  return progressed;
}

void Worker::runBlocks() {
  // A wait with a back-off counter looks like work, so a block that goes on polling gets company in the end too.
  constexpr unsigned kTurnsAlone = 64;
  std::optional<Time::time_point> stuckSince;
  for (unsigned turns = 1; job_->ending == Ending::Finished && (resident_ > 0 || admit()); ++turns) {
    bool progressed = takeTurns();
    if (resident_ == 0) turns = 0;
    if (resident_ > 0 && (!progressed || job_->barrier || turns % kTurnsAlone == 0)) {
      const bool admitted = ++job_->extraResident < job_->maxResident && admit();
      if (!admitted) --job_->extraResident;
      progressed |= admitted;
    }
    if (progressed) {
      if (std::exchange(stuckSince, std::nullopt)) ++job_->busyWorkers;
      continue;
    }
    std::this_thread::yield();
    if (!stuckSince) --job_->busyWorkers;
    if (!stuckSince || job_->busyWorkers > 0) stuckSince = Time::now();
    const bool isCertain = job_->barrier && job_->barrier->absence();
    if (!isCertain && Time::now() - *stuckSince < kDeadlockAfter) continue;
    if (job_->ending.exchange(Ending::Deadlocked) != Ending::Deadlocked || !isCertain)
      blocks_.front()->reportDeadlock();
  }
  if (!stuckSince) --job_->busyWorkers;
}

void Worker::serve(Job& job) {
  job_ = &job;
  ++job.busyWorkers;
  if (setjmp(escape_) == 0) runBlocks();
  for (; resident_ > 0; --resident_) blocks_[resident_ - 1]->finish();
  if (job.grid.program->profile)
    for (const auto& block : blocks_) recordProfile(block->profile);
}

void Worker::abort(Ending ending) {
  job_->ending = ending;
  std::longjmp(escape_, 1);
}

class Pool {
 public:
  void run(Job& job) {
    std::unique_lock lock(mutex_);
    vacancies_ = running_ = std::min<uint64_t>(cores_, volume(job.grid.gridSize));
    for (; threads_ < vacancies_; ++threads_) std::thread([this] { work(); }).detach();
    job_ = &job;
    for (unsigned index = 0; index < vacancies_; ++index) wake_.notify_one();
    const auto isDone = [this] { return running_ == 0; };
    const std::chrono::milliseconds timeout{job.grid.program->timeoutMilliseconds};
    if (timeout.count() != 0 && !done_.wait_for(lock, timeout, isDone)) job.expired = true;
    done_.wait(lock, isDone);
  }

 private:
  void work() {
    guardStack();
    for (std::unique_lock lock(mutex_);;) {
      wake_.wait(lock, [this] { return vacancies_ > 0; });
      --vacancies_;
      lock.unlock();
      worker.serve(*job_);
      lock.lock();
      if (--running_ == 0) done_.notify_one();
    }
  }

  const unsigned cores_ = llvm::hardware_concurrency().compute_thread_count();
  std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable done_;
  Job* job_ = nullptr;
  unsigned threads_ = 0;
  unsigned vacancies_ = 0;
  unsigned running_ = 0;
};

}  // namespace

Ending runGrid(Grid grid, const std::byte* arguments, uint64_t resident, bool cooperative) {
  static std::mutex oneAtATime;
  static Pool& pool = *new Pool;
  static uint64_t launches = 0;
  const std::scoped_lock lock(oneAtATime);
  grid.serial = ++launches;
  GridBarrier barrier(cooperative ? volume(grid.gridSize) : 0);
  Job job{grid, arguments, cooperative ? &barrier : nullptr, resident};
  pool.run(job);
  return job.ending == Ending::Finished ? job.failure : job.ending;
}

Block& currentBlock() { return worker.block(); }

void failLaunch(Ending ending) { worker.fail(ending); }

void abortLaunch(Ending ending) { worker.abort(ending); }

}  // namespace warpsafe::rt
