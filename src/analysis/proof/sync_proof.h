#pragma once

#include <optional>
#include <string>

#include "analysis/logic/solver.h"
#include "analysis/proof/thread_pair.h"
#include "analysis/proof/uniformity.h"

namespace warpsafe {

/// Inputs on which a proof failed, and so a good place to look for a fault.
struct Lead {
  Model model;
  unsigned thread = 0;
  /// What each load gives to that thread, and to every other.
  std::array<llvm::DenseMap<const llvm::Instruction*, uint64_t>, 2> loads;
};

/// Proves, for all inputs, what `divergent-barrier` and `warp-mask` ask of each call.
///
/// Two threads that are together at the start stay together until a branch parts them. So a call is safe if no branch
/// that decides whether it is reached can part two threads that must both make it. Uniformity shows that for most
/// branches, and the solver is asked about the rest.
class SyncProof {
 public:
  SyncProof(KernelModel& model, Solver& solver);

  /// Whether all the threads that must make this call together do.
  bool isMet(const llvm::Instruction* call) const { return met_.contains(call); }
  /// And, for a shuffle, whether its source lane is one of them.
  bool isProved(const llvm::Instruction* call) const { return isMet(call) && !unsourced_.contains(call); }
  /// Whether the solver gave up on the call.
  bool hitLimit(const llvm::Instruction* call) const { return tooHard_.contains(call); }
  /// Whether every thread of the grid makes the call, and none has returned.
  bool isMadeByGrid(const llvm::Instruction* call);
  const Lead* lead(const llvm::Instruction* call) const;
  const Uniformity& uniformity(Scope scope);
  /// Whether some threads of a block, or of a warp, may take `side` of `branch` while others do not.
  bool canPart(const llvm::BasicBlock* branch, unsigned side, Scope scope = Scope::Block);

 private:
  void refine(Scope scope);
  BlockSet splitsThatMatter(const Uniformity& uniformity) const;
  llvm::SmallVector<Uniformity::Parting> exitsBefore(const llvm::BasicBlock* site, const Uniformity& uniformity) const;
  bool proveBarrier(const SyncOp& op);
  bool proveId(const SyncOp& op);
  void withdrawTwinsOfUnmetBarriers();
  bool proveMask(const SyncOp& op);
  bool proveSource(const SyncOp& op);
  /// Whether no thread that takes the parting's side to the call leaves behind one that `needs` says it needs.
  bool proveTogether(const SyncOp& op, Scope scope, Uniformity::Parting parting,
                     llvm::ArrayRef<const llvm::Value*> operands, llvm::function_ref<Term(ThreadPair&)> needs);
  const llvm::Instruction* voteBehind(const llvm::Value* mask) const;
  bool refutes(const SyncOp& op, ThreadPair& pair, llvm::ArrayRef<Term> goals);
  bool isUnreachable(const llvm::BasicBlock* site, Scope scope);

  KernelModel& model_;
  Solver& solver_;
  std::array<std::optional<Uniformity>, 3> uniformity_;
  ThreadPair::CallSet met_;
  ThreadPair::CallSet unsourced_;
  ThreadPair::CallSet tooHard_;
  llvm::DenseMap<const llvm::Instruction*, Lead> leads_;
};

}  // namespace warpsafe
