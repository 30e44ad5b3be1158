#pragma once

#include <llvm/ADT/STLExtras.h>

#include "runtime/detect/fault_log.h"
#include "runtime/detect/order.h"
#include "runtime/detect/relays.h"

namespace warpsafe::rt {

/// Finds races on a block's shared memory, and reads of what is unwritten or stale. Lowered code handles the common
/// cases on `Context::cells` by itself. Nothing is cleared between blocks, since the clock runs on.
class Shadow {
 public:
  struct Access {
    uint32_t offset;
    uint32_t bytes;
    uint32_t site;
    unsigned thread;
    uint32_t variable;
  };

  Shadow(Context& context, const Order& order, const Relays& relays, FaultLog& log)
      : context_(context), order_(order), relays_(relays), log_(log) {}

  /// Before `Order::startBlock`.
  void startBlock(const Grid& grid);

  /// A value has an origin only if none of its bytes is sound, since structs are copied with their padding.
  /// Unwritten bytes become zero, so that a run does not depend on which block came before.
  Origin read(const Access& access);
  /// Before the store. `value` is as `Site::valueIsSource` says.
  void write(const Access& access, uint64_t value);
  Origin accessAtomically(const Access& access);
  /// After the check of a store whose value has an origin: whoever reads these bytes gets that origin.
  void passOn(const Access& access, Origin origin);
  Record startCopy(const Access& access);
  /// When its own thread has waited for it. `start` is what `startCopy` gave.
  void finishCopy(const Access& access, Record start);

  /// Before `Order::passBarrier`, in a block that some threads have left.
  void markStale(unsigned leavers, llvm::function_ref<bool(unsigned)> hasLeft);

 private:
  /// What a cell holds besides, while its write is marked with `kAttention`.
  struct Detail {
    bool split = false;  ///< Each byte of this word has a cell of its own.
    bool stale = false;
    bool copying = false;
    uint32_t garbageSince = 0;  ///< The site of an atomic update to what no thread wrote.
    Origin passedOn = 0;        ///< That of the value which was stored.

    std::vector<Record> others;  ///< Unordered accesses that a trail had no room for.
  };

  /// A word or a byte.
  struct Unit {
    uint32_t cell;
    uint32_t offset;
    uint32_t bytes;
  };

  template <class Visit>
  void forEachUnit(const Access& access, Visit visit);
  void split(uint32_t word);
  Detail& attend(uint32_t cell);
  const Detail* detailOf(uint32_t cell) const { return cells_[cell].write & kAttention ? &details_[cell] : nullptr; }
  Record recordOf(const Access& access) const { return context_.now | access.site << kSiteShift | access.thread; }

  bool isCopying(uint32_t cell) const { return detailOf(cell) && details_[cell].copying; }
  /// Whether the cell's latest write is over, as far as `thread` can know.
  bool isWriteOver(uint32_t cell, unsigned thread) const;
  /// Whether the store leaves the unit as it is.
  bool holdsAlready(const Unit& unit, const Access& access, uint64_t value) const;
  void checkRead(const Unit& unit, const Access& access, bool isAtomic);
  void writeUnit(const Unit& unit, const Access& access, uint64_t value);
  void report(const Unit& unit, const Access& access, Record earlier, bool isSameValue = false);
  Origin originAt(const Unit& unit, const Access& access);
  bool isWritten(uint32_t cell) const;
  auto othersOf(uint32_t cell) const { return llvm::concat<const Record>(atomics_[cell].reads, details_[cell].others); }
  void remember(Trail& trail, uint32_t cell, Record record);

  Context& context_;
  const Order& order_;
  const Relays& relays_;
  FaultLog& log_;
  const Grid* grid_ = nullptr;
  uint32_t words_ = 0;
  std::vector<Cell> cells_;    ///< One for each word, then one for each byte.
  std::vector<Cell> atomics_;  ///< Like `details_`, they count only under `kAttention`.
  std::vector<Detail> details_;
  std::vector<uint32_t> attended_;
  unsigned leavers_ = 0;
  bool hasOrphans_ = false;  ///< Some slot that is not stale yet was last written by a thread that has left.
};

}  // namespace warpsafe::rt
