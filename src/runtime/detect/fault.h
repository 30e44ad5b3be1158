#pragma once

#include <llvm/ADT/MapVector.h>

#include "runtime/allocations.h"
#include "runtime/grid.h"

namespace warpsafe::rt {

/// What a detector saw, in numbers. `findings.h` puts it into words.
struct Fault {
  enum Kind : uint8_t {
    SkippedBarrier,
    WrongTotal,
    Deadlock,
    NotInMask,
    SkippedWarpCall,
    AbsentLane,
    WarpRace,
    SharedRace,
    SameValue,
    Unwritten,
    Stale,
    OutOfBounds,
    EarlyExit,
  };

  Kind kind = SkippedBarrier;
  uint32_t site = 0;
  uint32_t otherSite = 0;  ///< The second access, the use, or where `otherThread` is instead.
  uint32_t thread = 0;
  uint32_t otherThread = 0;
  uint64_t detail = 0;     ///< An offset into shared memory, an address, a mask, or how many threads arrived.
  uint64_t amount = 0;     ///< The size of an access, another lane's mask, or a barrier's count.
  uint32_t thirdSite = 0;  ///< The last store to a slot that is stale or holds garbage.
  bool isShared = false;   ///< `detail` is an offset.
  std::optional<Allocation> nearest;
  uint64_t count = 1;

  uint64_t key() const { return uint64_t{kind} << 48 | uint64_t{site} << 24 | otherSite; }
  bool isRace() const { return kind == WarpRace || kind == SharedRace; }
};

/// The use at `site` of a value with an origin.
Fault faultOfUse(Origin origin, uint32_t site, uint32_t thread);

/// One block's faults, less those that only follow from others.
class FaultLog {
 public:
  using Faults = llvm::SmallMapVector<uint64_t, Fault, 2>;

  void start(const Grid& grid);
  void add(const Fault& fault);
  /// For threads that fail to meet. Nothing that the block does afterwards means much.
  void derail(const Fault& fault);
  void passBarrier();
  const Faults& finish();

 private:
  static void insert(Faults& faults, const Fault& fault);

  const Grid* grid_ = nullptr;
  Faults settled_;
  Faults sinceBarrier_;
  bool derailed_ = false;
};

}  // namespace warpsafe::rt
