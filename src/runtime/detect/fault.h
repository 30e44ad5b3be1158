#pragma once

#include "runtime/allocations.h"
#include "runtime/grid.h"

namespace warpsafe::rt {

/// What a detector saw, in numbers. `findings.h` puts it into words.
struct Fault {
  enum Kind : uint8_t {
    SkippedBarrier,
    SkippedGridBarrier,
    OtherGridBarrier,
    WrongTotal,
    NoSuchBarrier,
    BarrierIdInUse,
    Deadlock,
    NotInMask,
    SkippedWarpCall,
    Maskless,
    AbsentLane,
    WarpRace,
    SharedRace,
    DependentStore,
    SameValue,
    Unwritten,
    Stale,
    OutOfBounds,
    Misaligned,
    LocalAtomic,
    EarlyExit,
  };

  Kind kind = SkippedBarrier;
  uint32_t site = 0;
  uint32_t otherSite = 0;  ///< The second access, the use, or where `otherThread` is instead.
  uint32_t thread = 0;
  uint32_t otherThread = 0;  ///< At a grid's barrier, a block.
  uint64_t detail = 0;       ///< An offset into shared memory, an address, a mask, or how many threads arrived.
  uint64_t amount = 0;       ///< The size of an access, another lane's mask, or a barrier's count.
  uint32_t thirdSite = 0;    ///< The last store to a slot that is stale or holds garbage.
  bool isShared = false;     ///< `detail` is an offset.
  std::optional<Allocation> nearest;
  uint64_t count = 1;

  /// It leaves its lowest 16 bits free, which is room for a word of shared memory.
  uint64_t key() const { return ((uint64_t{kind} * kMaxSites + site) * kMaxSites + otherSite) << 16; }
  bool isRace() const { return kind == WarpRace || kind == SharedRace; }
  bool isHarmlessRace() const { return kind == SameValue || kind == DependentStore; }
  bool isOnStandIn() const {
    return nearest && nearest->kind == MemoryKind::StandIn && contains(nearest->span, {detail, detail + 1});
  }
  bool isBadAccess() const { return kind == OutOfBounds || kind == Misaligned || kind == LocalAtomic; }
};

/// The use at `site` of a value with an origin.
Fault faultOfUse(Origin origin, uint32_t site, uint32_t thread);

}  // namespace warpsafe::rt
