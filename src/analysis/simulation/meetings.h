#pragma once

#include "analysis/simulation/history.h"
#include "analysis/simulation/shared_checks.h"
#include "analysis/simulation/warp_results.h"

namespace warpsafe {

/// Holds threads at barriers and warp calls until those that they wait for arrive, and finds the ones that never do.
///
/// Only a thread that is certainly there waits. Under a symbolic guard a call completes at once, and the inputs on
/// which a thread would be missing become a risk. After a fault the waiting threads go on, to find any other.
class Meetings {
 public:
  Meetings(BlockState& state, History& history, SharedChecks& shared);

  void arrive(const SyncOp& op, const Group& group);
  /// Lets go the threads that waited only for ones that have now left the kernel.
  void settle();
  /// Whether the group, by entering `block`, leaves behind threads that wait for it.
  bool abandons(const llvm::BasicBlock* block, const Group& group);
  /// To be called when no thread can run. Returns whether any was waiting.
  bool breakDeadlock();
  bool anyWaiting() const { return waiting_ != 0; }
  /// The threads that may go on, by the call that they stand at.
  llvm::MapVector<const llvm::Instruction*, Group> takeReleased() { return std::exchange(released_, {}); }

 private:
  /// One of the block's barriers, while some warps have arrived and others have not.
  struct NamedBarrier {
    uint32_t warps = 0;
    uint64_t count = 0;
    Term guard;
    std::vector<std::pair<ThreadSet, uint32_t>> signals;  ///< Who arrived without waiting, and when.
  };

  Group waitersAt(const llvm::Instruction* call, unsigned from, unsigned to) const;
  void release(unsigned thread);
  void fail(Hazard hazard);
  /// Records the inputs on which one of the threads is at the call and another, still in the kernel, is not.
  void riskAbsence(const llvm::Instruction* call, const Group& present, llvm::function_ref<bool(unsigned)> isExpected,
                   unsigned from, unsigned to);
  bool hasLeft(unsigned thread) const { return thread >= state_.threads || state_.exited[thread].isTrue(); }

  void checkIds(const SyncOp& op, const Group& group);
  /// Whether the thread waits at the same call as `waiter`, or at the same named barrier.
  bool standTogether(unsigned waiter, unsigned thread) const;
  /// Those that stand together with `waiter`, and with the first such lane of their own warp.
  Group partyOf(unsigned waiter) const;
  void settleBlock(unsigned waiter, bool forced);
  void settleNamed(unsigned warp, const SyncOp& op, bool forced);
  void completeNamed(uint64_t id);
  void settleParty(unsigned warp, unsigned caller, bool forced);

  bool waitsFor(unsigned waiter, unsigned thread) const;
  void giveUpOn(unsigned waiter, unsigned absent, Term when);

  BlockState& state_;
  History& history_;
  SharedChecks& shared_;
  std::vector<std::optional<Arrival>> arrivals_;
  unsigned waiting_ = 0;
  std::map<uint64_t, NamedBarrier> named_;
  uint32_t countedWarps_ = 0;  ///< Those that wait at a named barrier for other warps.
  llvm::MapVector<const llvm::Instruction*, Group> released_;
  /// The threads that skipped the barrier of each hazard, until one of them reaches another.
  std::vector<std::pair<size_t, ThreadSet>> skippers_;
};

}  // namespace warpsafe
