#pragma once

#include "analysis/logic/families.h"
#include "analysis/simulation/access.h"

namespace warpsafe {

/// What neighbouring threads do at one instruction, where their offsets and guards make a family.
class Sweep {
 public:
  /// The longest sweep that `accesses` starts with. They are in order of thread.
  Sweep(Terms& terms, llvm::ArrayRef<SharedAccess> accesses);

  size_t size() const { return size_; }
  const SharedAccess& first() const { return first_; }

  struct Member {
    Term thread;
    Term offset;
    Term happens;
  };
  /// Any one of the accesses.
  Member any();
  /// That one of the accesses, in some iteration, is sure to touch the byte at `offset`. The symbols that stand for the
  /// iterations must be among `iterations`.
  Term covers(Term offset, const llvm::DenseSet<uint32_t>& iterations);

 private:
  Terms& terms_;
  SharedAccess first_;
  size_t size_ = 1;
  /// The offsets, and the same but far outside any buffer where the guard is false.
  std::vector<Term> offsets_, guarded_;
};

}  // namespace warpsafe
