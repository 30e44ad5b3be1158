#pragma once

#include "runtime/detect/position.h"
#include "runtime/detect/profile.h"
#include "runtime/detect/shadow.h"
#include "runtime/exec/block_memory.h"
#include "runtime/exec/grid_barrier.h"

namespace warpsafe::rt {

/// Runs the threads of one block, a warp at a time, and makes them meet. It is reused for block after block.
///
/// Every thread runs until it has to wait. When none can go on, the waiters that are furthest behind show what the
/// others skipped: that is the fault, and they are let through so that the program goes on.
class Block : public Context {
 public:
  enum class Status { Done, Working, Spinning };

  Block();
  Block(const Block&) = delete;

  void start(const Grid& grid, uint64_t rank);
  /// Runs until all threads have left, or until those that could go on are polling.
  Status run();
  /// Hands the block's faults to the session.
  void finish();
  /// For a block that has been spinning while no other could help it.
  void reportDeadlock();
  /// The current thread adds to the counter of `gridBarrier`.
  void arriveAtGridBarrier();

  const Grid& grid() const { return *grid_; }
  uint64_t rank() const { return rank_; }

  GridBarrier* gridBarrier = nullptr;
  FaultLog log;
  Order order{*this};
  Relays relays;
  Shadow shadow{*this, order, relays, log};
  BlockMemory memory{*this, order, shadow, log};
  Profile profile;

 private:
  /// Each lane that is `present` is in exactly one of the sets from `ready` to `left`.
  struct Warp {
    unsigned index = 0;
    Thread* first = nullptr;
    uint32_t present = 0;
    uint32_t ready = 0;
    uint32_t polling = 0;
    uint32_t gathering = 0;  ///< At `__activemask`, or at a counter of the profile.
    uint32_t calling = 0;
    uint32_t atBarrier = 0;
    uint32_t atNamedBarrier = 0;  ///< One with a count, or with an id other than 0.
    uint32_t left = 0;
    uint32_t excused = 0;  ///< Those of `left` that no later barrier or call needs.
    bool arrived = false;  ///< It counts towards its named barrier.
    uint64_t key = 0;      ///< What `Entry` gave for all of `atBarrier`; zero if it did not.
  };

  using Arrivals = llvm::SmallVector<Record, 0>;  ///< One for each warp.

  struct NamedBarrier {
    uint32_t count = 0;
    bool isBlockWide = false;  ///< No arrival has stated a count, so it waits for all threads that are not excused.
    uint32_t waiters = 0;      ///< A set of warps.
    Order::ClockRef clock = nullptr;
    Arrivals arrivals;
    Arrivals previous;  ///< Those that completed it last time.

    uint32_t arrivedThreads() const { return arrivals.size() * kLanes; }
  };

  Thread& thread(const Warp& warp, unsigned lane) const {
    return *reinterpret_cast<Thread*>(reinterpret_cast<std::byte*>(warp.first) + lane * frameBytes_);
  }
  const Site& siteOf(const Thread& thread) const { return grid_->site(thread.site); }
  template <class Test>
  uint32_t lanesWhere(const Warp& warp, uint32_t lanes, Test test) const {
    for (const unsigned lane : Bits{lanes})
      if (!test(thread(warp, lane))) lanes &= ~(1U << lane);
    return lanes;
  }

  // block.cpp
  void layOut();
  void runWarp(Warp& warp);
  void park(Warp& warp, uint32_t lanes, uint64_t key);
  const Thread* earliest(const Warp& warp, uint32_t lanes, const Thread* best = nullptr);
  void releaseGathered(Warp& warp);
  /// Of the `lanes` that have left, those that went past `waiter`'s place first.
  uint32_t skippers(const Warp& warp, uint32_t lanes, const Thread& waiter);
  void breakDeadlock();
  uint64_t hashOfPollers();

  // barriers.cpp
  uint32_t lanesWith(const Warp& warp, uint32_t lanes, const Thread& waiter) const;
  bool tryBarrier();
  void forceBarrier(const Thread& waiter);
  void passBarrier(const Thread& waiter);
  void beginEpoch();
  void vote(SyncKind kind, uint32_t warps, uint32_t Warp::* voters);

  // named_barriers.cpp
  NamedBarrier& namedBarrierOf(const Thread& waiter) { return named_[waiter.barrierId() % kBarriers]; }
  /// Any warps that make up the count complete a barrier, so each use of an id must be over before the next begins.
  void checkTurn(const Warp& warp, uint32_t lanes);
  void tryNamedBarrier(Warp& warp);
  void arrive(Warp& warp, const Thread& waiter);
  void passNamedBarrier(NamedBarrier& barrier);
  void forceNamedBarrier(const Thread& waiter);
  void excuseOrBlameAbsentWarps(NamedBarrier& barrier);

  // warp_calls.cpp
  void tryWarpCalls(Warp& warp);
  uint32_t partners(const Warp& warp, const Thread& caller);
  void forceWarpCall(Warp& warp, const Thread& caller, uint32_t missing);
  void completeWarpCall(Warp& warp, uint32_t lanes);

  const Grid* grid_ = nullptr;
  uint64_t serial_ = 0;
  uint64_t rank_ = 0;
  size_t frameBytes_ = 0;
  std::vector<Warp> warps_;
  std::array<NamedBarrier, kBarriers> named_;
  Positions positions_;
  bool progressed_ = false;  ///< Something other than polling has happened in this turn.
  uint64_t pollersHash_ = 0;
};

}  // namespace warpsafe::rt
