#pragma once

#include <array>
#include <vector>

#include "analysis/logic/solver.h"
#include "analysis/model/global_writes.h"
#include "analysis/model/index_sources.h"
#include "analysis/model/intervals.h"
#include "analysis/model/objects.h"
#include "analysis/model/semantics.h"
#include "kernel/flow.h"
#include "kernel/instance.h"
#include "kernel/sync_op.h"

namespace warpsafe {

/// What every analysis of one instance shares.
class KernelModel {
 public:
  /// `flow` must be reducible.
  KernelModel(const Instance& instance, const Flow& flow, Solver& solver);

  /// The term of a value that the host computes. Else nothing.
  std::optional<Term> hostValue(const llvm::Value* value) const;
  /// The operands of an instruction that has a `hostValue`.
  llvm::SmallVector<Term, 4> hostOperands(const llvm::Instruction& instruction);
  Term blockSize(unsigned axis) const { return *hostValue(instance.block(axis)); }
  Term gridSize(unsigned axis) const { return *hostValue(instance.grid(axis)); }
  Term threadCount();
  /// Whether two barriers may be the same one of the block's sixteen.
  static bool mayShareId(const SyncOp& a, const SyncOp& b) {
    return a.id == b.id || !llvm::isa<llvm::Constant>(a.id) || !llvm::isa<llvm::Constant>(b.id);
  }
  /// Like `model`, which satisfies `goals` and `known`, but with small inputs that are not negative if there are such.
  Model modest(Solver& solver, llvm::ArrayRef<Term> goals, std::vector<Term> known, Model model);
  /// Replaces the solver's guesses at what it cannot model, such as `ceil(n / 256.0)`, with what the host computes.
  void makeExact(Model& inputs);
  /// Loads with the same number have no store, barrier or loop header between them, so they see the same memory.
  unsigned memoryVersion(const llvm::Instruction& load) const { return versions_.at(&load); }
  /// The instructions that may touch a shared buffer.
  llvm::ArrayRef<const llvm::Instruction*> accessesTo(unsigned buffer) const { return accesses_[buffer]; }
  /// Whether a `volatile` access counts as a relaxed atomic: it polls a shared flag, or stores to one that is polled.
  bool isFlagAccess(const llvm::Instruction& access) const { return flagAccesses_.contains(&access); }
  /// Whether a load is meant to see what other threads store meanwhile, as an atomic one is.
  bool watchesOthers(const llvm::LoadInst& load) const;
  /// Whether what a load gives, at one address and one place, is the same for every thread.
  bool isStable(const llvm::LoadInst& load) const { return !watchesOthers(load) && !globalWrites->mayChange(load); }

  const Instance& instance;
  const Flow& flow;
  const Objects objects;
  Intervals intervals;
  Terms terms;
  Semantics semantics;
  std::vector<SyncOp> syncOps;  ///< Barriers and warp calls, in order.
  std::vector<const llvm::Instruction*> gridBarriers;
  bool hasNamedBarrier = false;    ///< One with a count, or one that stands in several places.
  bool hasUnfollowedWait = false;  ///< Threads may be ordered by something that is no `SyncOp`.
  std::array<Term, 3> blockIndex;
  std::vector<Term> facts;  ///< What the host code and CUDA say about the launch.
  // These two work out their answers when they are first asked.
  std::unique_ptr<GlobalWrites> globalWrites;
  std::unique_ptr<IndexSources> indexSources;

 private:
  void evaluateHost();
  void scanBlocks();
  void findFlags();
  std::optional<Term> avoidsOverflow(const llvm::Instruction& instruction);

  llvm::DenseMap<const llvm::Value*, Term> hostValues_;
  llvm::DenseMap<const llvm::Instruction*, unsigned> versions_;
  std::vector<std::vector<const llvm::Instruction*>> accesses_;  ///< By object.
  llvm::DenseSet<const llvm::Instruction*> flagAccesses_;
};

}  // namespace warpsafe
