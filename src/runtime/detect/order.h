#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <vector>

#include "runtime/abi.h"

namespace warpsafe::rt {

inline unsigned threadOf(Record record) { return record & (kMaxBlockThreads - 1); }
inline uint32_t siteOf(Record record) { return record >> kSiteShift & (kMaxSites - 1); }

/// Happens-before within one block. Every synchronizing event advances one clock, which stamps the accesses. A block
/// barrier or a whole warp's `__syncwarp` only notes the time; anything finer passes vector clocks round.
class Order {
 public:
  /// For each thread, the time before which its accesses are known to be over. Once copies are tied to a barrier
  /// object, a second row says the same of each thread's asynchronous copies. Shared, and copied on write.
  struct Clock : llvm::RefCountedBase<Clock> {
    explicit Clock(std::vector<uint32_t> times) : times(std::move(times)) {}
    std::vector<uint32_t> times;
  };
  using ClockRef = llvm::IntrusiveRefCntPtr<Clock>;

  explicit Order(Context& context) : context_(context) {}

  void startBlock(unsigned threads);
  void passBarrier();
  void syncWarp(unsigned warp, uint32_t lanes, bool isWholeWarp);

  /// Adds to `clock` all that these lanes have done and seen.
  void release(unsigned warp, uint32_t lanes, ClockRef& clock);
  void acquire(unsigned warp, uint32_t lanes, const ClockRef& clock);
  /// Whoever acquires `clock` knows that the copies which `thread` has started so far have landed.
  void releaseCopies(unsigned thread, ClockRef& clock);
  /// Tells later accesses from earlier ones, and orders nothing. Returns the new time.
  uint32_t tick();

  void fence(unsigned thread);
  /// A relaxed atomic releases what came before the thread's last fence, and acquires at its next.
  void writeAtomically(unsigned thread, const void* address, bool releases);
  void readAtomically(unsigned thread, const void* address, bool acquires);

  /// Whether `access` comes before what `thread` does now.
  bool precedes(Record access, unsigned thread) const {
    const unsigned other = threadOf(access);
    const uint32_t time = access >> kTimeShift;
    return access < context_.epochStart || other == thread ||
           (other / kLanes == thread / kLanes && time < warpSynced_[thread / kLanes]) ||
           (hasClocks_ && seen_[thread] && time < seen_[thread]->times[other]);
  }

  /// Whether a barrier object has told `thread` that the asynchronous `copy` is over.
  bool hasLanded(Record copy, unsigned thread) const;

 private:
  /// What a thread had done and seen at its last fence, and what its relaxed reads have found since.
  struct Fenced {
    ClockRef seen = nullptr;
    uint32_t time = 0;
    uint32_t warpSynced = 0;
    ClockRef found = nullptr;
  };

  Clock& own(ClockRef& clock) const;
  void join(ClockRef& into, const ClockRef& from) const;
  void stamp(ClockRef& clock, unsigned warp, uint32_t lanes, uint32_t time, uint32_t warpSynced) const;

  Context& context_;
  std::array<uint32_t, kMaxBlockThreads / kLanes> warpSynced_{};
  bool hasClocks_ = false;
  std::vector<ClockRef> seen_;
  ClockRef beforeBarrier_;  ///< All that any thread had seen, for the row of copies: a barrier does not wait for those.
  bool tracksCopies_ = false;
  llvm::DenseMap<unsigned, Fenced> fenced_;
  llvm::DenseMap<const void*, ClockRef> published_;
};

}  // namespace warpsafe::rt
