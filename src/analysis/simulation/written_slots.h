#pragma once

#include <map>

#include "analysis/simulation/access.h"

namespace warpsafe {

/// Keeps, for each slot of the shared buffers, the condition under which it holds a value that may be used.
class WrittenSlots {
 public:
  WrittenSlots(BlockState& state, unsigned granule)
      : state_(state), granule_(granule), buffers_(state.model.objects.size()) {}

  /// All made by one instruction.
  void write(llvm::ArrayRef<SharedAccess> accesses, const Group& group);
  Taint read(const SharedAccess& access);
  void barrier();

 private:
  struct Slot {
    Term written = Term::truth(false);
    /// That its writer has left and others have repeated the store, so that the next barrier makes it stale.
    Term outdated = Term::truth(false);
    const llvm::Instruction* store = nullptr;
    unsigned writer = 0;
  };
  struct Buffer {
    std::vector<Slot> slots;
    bool anyOutdated = false;
    /// It was written at a symbolic offset, so more slots may be written than are known.
    bool scattered = false;
    /// For a range of bytes: a symbol for an offset, and that it is an unwritten one of these.
    std::map<std::pair<uint32_t, uint32_t>, std::pair<Term, Term>> gaps;
  };

  Term isUnwritten(const Buffer& buffer, uint32_t byte, Term guard);
  Term mayBeUnwritten(Buffer& buffer, const SharedAccess& access);

  BlockState& state_;
  unsigned granule_;
  std::vector<Buffer> buffers_;
};

}  // namespace warpsafe
