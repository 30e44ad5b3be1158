#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

#include <mutex>

#include "runtime/detect/fault.h"

namespace warpsafe::rt {

/// A fault, with the launch and the block in which it was seen.
struct Sighting {
  Fault fault;
  Grid grid;
  uint64_t block = 0;
  bool isCutShort = false;  ///< The program ended while the block ran.
};

/// One block's faults, less those that only follow from others. Only the block's own thread changes it.
class FaultLog {
 public:
  void start(const Grid& grid, uint64_t block);
  void add(const Fault& fault);
  /// For threads that fail to meet. Nothing that the block does afterwards means much.
  void derail(const Fault& fault);
  void passBarrier();
  /// The word at `offset` is polled, so its volatile accesses count as atomic, the earlier ones too.
  void addFlag(uint32_t offset);

  bool empty() const { return settled_.empty() && sinceBarrier_.empty(); }
  /// Any thread may ask, since a program can end while the block still runs.
  std::vector<Sighting> sightings() const;
  void clear();

 private:
  using Faults = llvm::SmallMapVector<uint64_t, Fault, 2>;

  static void insert(Faults& faults, const Fault& fault);
  bool isRaceOnFlag(const Fault& fault) const;

  mutable std::recursive_mutex mutex_;  ///< Guards the faults and `raced_`. A crash reports on the block's own thread.
  const Grid* grid_ = nullptr;
  uint64_t block_ = 0;
  Faults settled_;
  Faults sinceBarrier_;
  llvm::DenseSet<uint32_t> raced_;  ///< Words of shared memory.
  llvm::DenseSet<uint32_t> flags_;  ///< Likewise.
  bool derailed_ = false;
};

}  // namespace warpsafe::rt
