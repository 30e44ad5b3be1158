#pragma once

#include <array>

#include "analysis/logic/solver.h"
#include "analysis/proof/uniformity.h"

namespace warpsafe {

/// Two arbitrary threads, 0 and 1, of one block or warp, as terms. Both are in the same iteration of every loop
/// around `place`; of any other loop, the terms describe each thread's last iteration.
///
/// What is not modelled becomes a symbol, which the threads share only where `uniformity` allows it. So whatever
/// is impossible here is impossible on a GPU.
class ThreadPair {
 public:
  using CallSet = llvm::DenseSet<const llvm::Instruction*>;

  /// The warp calls in `met` are proved to be made by all the lanes of their masks.
  ThreadPair(KernelModel& model, const Uniformity& uniformity, const llvm::BasicBlock* place, const CallSet& met);

  Term value(const llvm::Value* value, unsigned thread);
  Term reaches(const llvm::BasicBlock* block, unsigned thread) { return between(nullptr, block, thread); }
  Term rank(unsigned thread) const { return ranks_[thread]; }
  Term lane(unsigned thread) { return terms_.binary(Op::And, ranks_[thread], kWarpSize - 1); }
  void assume(Term fact) { facts_.push_back(fact); }
  /// The thread is at `place`, and so the assertions on its way there hold.
  void assumeReached(unsigned thread);
  /// Both are at `place`, where thread 0 takes `side` and thread 1 the other.
  std::vector<Term> part(unsigned side);

  Answer check(Solver& solver, llvm::ArrayRef<Term> goals);
  /// Like `model`, which satisfies `goals`, but with the sizes that a person would pick if there are such.
  Model modestModel(Solver& solver, llvm::ArrayRef<Term> goals, Model model);
  /// What each load that the terms mention gives, for either thread.
  const std::vector<std::pair<const llvm::Instruction*, Term>>& loads(unsigned thread) const { return loads_[thread]; }

 private:
  void placeThreads();
  std::vector<Term> allFacts();
  Term encode(const llvm::Instruction& instruction, unsigned thread);
  Term encodePhi(const llvm::PHINode& phi, unsigned thread);
  Term encodeCounter(const llvm::PHINode& phi, unsigned thread);
  Term encodeLoad(const llvm::LoadInst& load, unsigned thread);
  Term encodeSync(const SyncOp& op, unsigned thread);
  void constrainVote(const SyncOp& op, unsigned thread);
  Term unknown(const llvm::Instruction& instruction, unsigned thread);
  /// Whether the two threads' terms for `block` speak of the same iteration.
  bool inStep(const llvm::BasicBlock* block) const;
  Term between(const llvm::BasicBlock* from, const llvm::BasicBlock* to, unsigned thread);
  Term fromDominator(const llvm::BasicBlock* block, unsigned thread);
  Term arrives(const llvm::BasicBlock* from, const llvm::BasicBlock* to, unsigned thread);

  KernelModel& model_;
  Terms& terms_;
  const Flow& flow_;
  const Uniformity& uniformity_;
  const llvm::BasicBlock* place_;
  const CallSet& met_;
  unsigned depth_ = 0;
  std::vector<Term> facts_;
  std::array<std::array<Term, 3>, 2> threadIndex_;
  std::array<Term, 2> ranks_;
  std::array<llvm::DenseMap<const llvm::Value*, Term>, 2> values_;
  std::array<llvm::DenseMap<const void*, Term>, 2> symbols_;
  std::array<llvm::DenseMap<const llvm::BasicBlock*, Term>, 2> entries_;
  std::array<std::vector<std::pair<const llvm::Instruction*, Term>>, 2> loads_;
  std::vector<std::pair<SyncOp, unsigned>> votes_;  ///< Those not yet constrained.
};

}  // namespace warpsafe
