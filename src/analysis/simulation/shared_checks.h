#pragma once

#include "analysis/simulation/race_detector.h"
#include "analysis/simulation/written_slots.h"

namespace warpsafe {

/// Shows each shared access and barrier to the two detectors, which only observe.
class SharedChecks {
 public:
  explicit SharedChecks(BlockState& state) : SharedChecks(state, granuleOf(state.model, state.slice)) {}

  void access(const llvm::Instruction& instruction, llvm::ArrayRef<MemoryOp> ops, const Group& group);
  void barrier(const llvm::Instruction& call, const Group& group);
  void meet(const ThreadSet& from, uint32_t since, Group to);
  void observe(const llvm::Instruction& instruction, const Group& group) { races_.observe(instruction, group); }
  void observeUnknownOrder() { races_.observeUnknownOrder(); }
  /// Judges the accesses so far, and no more: after a fault of synchronization, theirs would only be knock-on ones.
  void stop();

 private:
  SharedChecks(BlockState& state, unsigned granule)
      : state_(state), races_(state, granule), slots_(state, granule), stopped_(state.focus.buffers.empty()) {}

  bool hasShownAll(unsigned buffer, const llvm::Instruction& barrier);

  BlockState& state_;
  RaceDetector races_;
  WrittenSlots slots_;
  bool stopped_;
  llvm::DenseMap<std::pair<unsigned, const llvm::Instruction*>, unsigned> lateVisits_;
};

}  // namespace warpsafe
