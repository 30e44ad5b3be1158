#pragma once

#include <map>

#include "analysis/simulation/sweep.h"

namespace warpsafe {

/// Keeps, for each slot of the shared buffers, the condition under which it holds a value that may be used.
class WrittenSlots {
 public:
  WrittenSlots(BlockState& state, unsigned granule)
      : state_(state),
        granule_(granule),
        buffers_(state.model.objects.size()),
        canExit_(llvm::any_of(state.model.flow.blocks(),
                              [&](const llvm::BasicBlock* block) { return !state.model.flow.passesOn(block); })) {}

  /// All made by one instruction.
  void write(llvm::ArrayRef<SharedAccess> accesses, const Group& group);
  Taint read(const SharedAccess& access);
  void barrier();

 private:
  struct LastStore {
    const llvm::Instruction* store;
    unsigned writer;
    Term when;
  };
  struct Slot {
    Term written = Term::truth(false);
    /// That its writer has left and others have repeated the store, so that the next barrier makes it stale.
    Term outdated = Term::truth(false);
    /// The stores that may have been the last, latest first. There are several only under symbolic guards.
    llvm::SmallVector<LastStore, 1> last;
  };
  struct Buffer {
    std::vector<Slot> slots;
    bool anyOutdated = false;
    /// It was written at symbolic offsets, so more slots may be written than `slots` knows.
    bool scattered = false;
    std::vector<Sweep> sweeps;
    /// The guard under which each thread has itself written so many bytes at a symbolic offset.
    llvm::DenseMap<std::tuple<unsigned, uint32_t, uint64_t, uint32_t>, Term> own;
    /// For a range of bytes and a reader's place: a symbol for an offset, and that it is an unwritten one of these.
    std::map<std::tuple<uint32_t, uint32_t, const llvm::BasicBlock*>, std::pair<Term, Term>> gaps;
  };

  void markOutdated(Buffer& buffer, const llvm::Instruction& store, const Group& group);
  void addSweeps(llvm::ArrayRef<SharedAccess> accesses);
  Term isSwept(Buffer& buffer, Term offset, const llvm::Instruction& reader);
  Term isUnwritten(const Buffer& buffer, uint32_t byte, Term guard);
  Term mayBeUnwritten(Buffer& buffer, const SharedAccess& access);

  BlockState& state_;
  unsigned granule_;
  std::vector<Buffer> buffers_;
  bool canExit_;  ///< Only then can a slot go stale.
};

}  // namespace warpsafe
