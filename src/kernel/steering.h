#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instructions.h>

namespace warpsafe {

/// Roughly, which branches decide who reaches a block, and what they depend on. It only chooses labels, tells a
/// cause from its effects and knows idioms; whether there is a fault is decided elsewhere. The function must be in
/// LCSSA form.
class Steering {
 public:
  explicit Steering(llvm::Function& function);

  /// Whether the value depends on the thread's index. A load from an address that all threads share does not.
  bool isPerThread(const llvm::Value* value) const { return perThread_.contains(value); }
  /// The nearest branch that decides who reaches `block`, and if possible one that is per-thread. Null if none does.
  const llvm::Instruction* decidingBranch(const llvm::BasicBlock* block) const;
  /// Whether the value feeds a branch that decides who reaches a barrier or a warp call.
  bool steers(const llvm::Value* value) const { return steering_.contains(value); }
  /// The branches that directly decide who reaches `block`.
  llvm::SmallVector<const llvm::Instruction*> branchesTo(const llvm::BasicBlock* block) const;
  /// The branches whose arms meet at `phi`, and so choose its value.
  llvm::SmallVector<const llvm::Instruction*> branchesOf(const llvm::PHINode& phi) const;

 private:
  void findPerThread(llvm::Function& function);
  void findSteering(llvm::Function& function);

  llvm::DenseMap<const llvm::BasicBlock*, llvm::SmallVector<const llvm::BasicBlock*, 2>> controllers_;
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::BasicBlock*> joins_;
  llvm::DenseSet<const llvm::Value*> perThread_;
  llvm::DenseSet<const llvm::Value*> steering_;
};

}  // namespace warpsafe
