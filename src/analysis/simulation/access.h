#pragma once

#include "analysis/simulation/block_state.h"
#include "kernel/memory_op.h"

namespace warpsafe {

/// One thread's access to a shared buffer.
struct SharedAccess {
  const llvm::Instruction* instruction = nullptr;
  Term offset;  ///< From the start of the buffer, in 32 bits.
  Term guard;
  /// The bytes that it may touch: exactly those that it does, unless the offset is symbolic.
  uint32_t begin = 0, end = 0;
  uint32_t size = 0;
  uint16_t object = 0;
  uint16_t thread = 0;
  bool reads = false, writes = false, atomic = false, async = false;
  /// It is a row of a matrix that a warp moves, so which lane makes it is not specified.
  bool collective = false;
};

/// What `op` does to the buffers in focus, thread by thread. An access outside its buffer is noted as an overrun.
std::vector<SharedAccess> sharedAccesses(BlockState& state, const llvm::Instruction& instruction, const MemoryOp& op,
                                         const Group& group);

/// The greatest size, up to a word, at whose multiples every access to the buffers in focus starts and ends.
unsigned granuleOf(const KernelModel& model, const Slice& slice);

/// What is equal for two writes of the same bytes: the value stored, or the address copied from. Else null.
const llvm::Value* contentOf(const KernelModel& model, const llvm::Instruction& instruction, const MemoryOp& op);

inline Subject subjectOf(const KernelModel& model, unsigned object) { return model.objects[object].names.front(); }

}  // namespace warpsafe
