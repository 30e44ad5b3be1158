#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>

#include "runtime/grid.h"

namespace warpsafe::rt {

/// Compares the places at which threads wait or have left. A place is a site and an iteration of each loop round it.
class Positions {
 public:
  void start(const Grid& grid);

  bool same(const Thread& a, const Thread& b) const {
    return a.site == b.site && std::equal(a.trips.begin(), a.trips.begin() + depth(a), b.trips.begin());
  }
  /// Whether `a` may still get to where `b` is. If so, `b` has come past the place of `a` without stopping there.
  bool before(const Thread& a, const Thread& b);
  /// Whether they are in different arms of a branch, in one iteration.
  bool abreast(const Thread& a, const Thread& b) { return !before(a, b) && !before(b, a); }

 private:
  size_t depth(const Thread& thread) const { return grid_->site(thread.site).loops.size(); }
  const llvm::BitVector& reachable(uint32_t from, uint32_t closedHeader);

  const Grid* grid_ = nullptr;
  const Kernel* kernel_ = nullptr;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, llvm::BitVector> reachable_;
};

}  // namespace warpsafe::rt
