#pragma once

#include "analysis/search/block_proof.h"
#include "analysis/search/trials.h"

namespace warpsafe {

/// Decides which accesses must be shown to stay in their buffers, and which may be taken to.
///
/// An index that comes from data may. So may one that an open size takes outside, provided that some value of that size
/// does not: trials look for one.
class Bounds {
 public:
  enum class Duty {
    Assumed,
    Demanded,  ///< An overrun is a fault.
    Doubtful,  ///< It needs a proof, but the inputs of an overrun may be ones that the program never has.
  };

  Bounds(KernelModel& model, Solver& solver, Simulator& simulator, const BlockProof& proof)
      : model_(model), solver_(solver), simulator_(simulator), proof_(proof) {}

  Duty dutyOf(const llvm::Instruction& access);
  /// Whether it is known that no size keeps the index inside, so that only a guard can spare the access.
  bool isAlwaysOutside(const llvm::Instruction& access) const { return alwaysOutside_.contains(&access); }

 private:
  bool noSizeFits(const BlockProof::Overruns& overruns);
  Duty lookForRoom(const llvm::Instruction& access, const BlockProof::Overruns& overruns);
  Answer askForRoom(const BlockProof::Overruns& overruns);
  void tryEverydaySizes(const llvm::Instruction& access);
  void attempt(const std::optional<Scenario>& scenario);

  KernelModel& model_;
  Solver& solver_;
  Simulator& simulator_;
  const BlockProof& proof_;
  std::optional<Trials> trials_;
  size_t nextWish_ = 0;
  llvm::DenseMap<const llvm::Instruction*, Duty> duties_;
  /// The accesses that some trial has made and kept inside, and those that some trial has taken outside.
  llvm::DenseSet<const llvm::Instruction*> fitting_, overrunning_;
  llvm::DenseSet<const llvm::Instruction*> alwaysOutside_;
};

}  // namespace warpsafe
