#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

#include "analysis/model/kernel_model.h"

namespace warpsafe {

enum class Scope { Block, Warp, Grid };

inline Scope scopeOf(const SyncOp& op) { return op.isBarrier() ? Scope::Block : Scope::Warp; }

using BlockSet = llvm::DenseSet<const llvm::BasicBlock*>;

/// Which bits of each value can differ between two threads of one warp, block or grid.
///
/// Invariant: if two threads of the scope run an instruction in the same iteration of every loop around it, their
/// results agree outside its varying bits. Everything starts out uniform, and variation spreads until nothing
/// changes: from `threadIdx`, atomics and unknown calls; along operands; and from each *split*, a branch on a varying
/// condition, to the phis where its sides meet, the values that leave the loops it makes ragged, and the local
/// variables written under it. Threads that only go on to `return` split off nobody.
class Uniformity {
 public:
  /// Threads take this side of a split while others, which stay in the kernel, take the other.
  struct Parting {
    const llvm::BasicBlock* branch;
    unsigned side;
  };

  /// The branches in `agreed` are known to go one way, whatever their conditions look like.
  Uniformity(const KernelModel& model, Scope scope, BlockSet agreed = BlockSet());

  Scope scope() const { return scope_; }
  bool isUniform(const llvm::Value* value) const { return varyingBits(value) == 0; }
  bool isRagged(const llvm::Loop* loop) const { return ragged_.contains(loop); }
  /// Whether a load reads memory that holds the same for every thread.
  bool readsCommonMemory(const llvm::LoadInst& load) const;
  llvm::ArrayRef<const llvm::BasicBlock*> splits() const { return splits_.getArrayRef(); }
  /// Whether the threads on this side only go on to leave the kernel.
  bool excuses(const Split::Side& side) const;
  /// Every way in which threads may reach `block` without the others.
  llvm::SmallVector<Parting> partings(const llvm::BasicBlock* block) const;
  /// The splits whose threads meet at the phis of `block`.
  llvm::ArrayRef<const llvm::BasicBlock*> splitsMergedAt(const llvm::BasicBlock* block) const;

 private:
  uint64_t varyingBits(const llvm::Value* value) const { return varying_.lookup(value); }
  void findThreadIndexBits();
  void visit(const llvm::Instruction& instruction);
  void addSplit(const llvm::BasicBlock* branch);
  void visitWrites(const llvm::Instruction& instruction);
  uint64_t transfer(const llvm::Instruction& instruction) const;
  uint64_t transferArithmetic(const llvm::Instruction& instruction, uint64_t operands) const;
  uint64_t transferPhi(const llvm::PHINode& phi) const;
  uint64_t transferSync(const SyncOp& op) const;

  const KernelModel& model_;
  Scope scope_;
  BlockSet agreed_;
  std::array<uint64_t, 3> threadIndexBits_{};
  bool changed_ = true;
  llvm::DenseMap<const llvm::Value*, uint64_t> varying_;
  llvm::SetVector<const llvm::BasicBlock*> splits_;
  BlockSet parted_;
  llvm::DenseMap<const llvm::BasicBlock*, llvm::SmallVector<const llvm::BasicBlock*, 1>> merges_;
  llvm::DenseSet<const llvm::Loop*> ragged_;
  llvm::DenseSet<unsigned> varyingLocals_;
};

}  // namespace warpsafe
