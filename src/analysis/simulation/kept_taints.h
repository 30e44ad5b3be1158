#pragma once

#include <map>

#include "analysis/simulation/block_state.h"
#include "kernel/memory_op.h"

namespace warpsafe {

/// Follows undefined values through local variables and shared memory. Putting one there is no use of it.
class KeptTaints {
 public:
  explicit KeptTaints(BlockState& state) : state_(state) {}

  /// For one thread's load, store, atomic, copy or fill.
  void follow(const llvm::Instruction& instruction, llvm::ArrayRef<MemoryOp> ops, const Active& active);
  /// Whatever the group keeps in these objects is used, as the arguments of `printf` are.
  void use(llvm::ArrayRef<unsigned> objects, const llvm::Instruction& user, const Group& group);
  /// What becomes of the undefined values in these objects is no longer followed.
  void forget(llvm::ArrayRef<unsigned> objects);

 private:
  struct Piece {
    Taint taint;
    uint64_t size = 0;
  };

  /// Of the first byte; nothing if the address is not known, or is not in local or shared memory.
  std::optional<uint64_t> keyOf(const MemoryOp& op, const Active& active);
  Taint read(const MemoryOp& op, const Active& active);
  void overwrite(uint64_t key, uint64_t bytes, Term guard);

  BlockState& state_;
  std::map<uint64_t, Piece> pieces_;
};

/// The value that a store or an atomic puts into local or shared memory for certain; else null.
const llvm::Value* keptValue(const KernelModel& model, const llvm::Instruction& instruction);

}  // namespace warpsafe
