#pragma once

#include <llvm/ADT/DenseSet.h>

#include <vector>

#include "analysis/model/kernel_model.h"
#include "analysis/simulation/scenario.h"

namespace warpsafe {

/// The part of a kernel that a simulation must run. Most arithmetic decides no branch and no shared address.
class Slice {
 public:
  struct Options {
    bool followsMemory = false;  ///< Values pass through shared and global memory, as in a trial.
    bool followsValues = false;  ///< It matters what is stored in shared memory, and where loaded values are used.
  };

  Slice(const KernelModel& model, const Focus& focus, Options options);

  bool needs(const llvm::Value* value) const { return needed_.contains(value); }
  bool runs(const llvm::Instruction* instruction) const { return run_.contains(instruction); }
  /// The block's instructions that run, phis and terminator aside.
  llvm::ArrayRef<const llvm::Instruction*> steps(const llvm::BasicBlock* block) const { return steps_.at(block); }
  /// The block that all threads may jump to from this one, since nothing on the way matters; or null.
  const llvm::BasicBlock* shortcut(const llvm::BasicBlock* block) const { return shortcuts_.lookup(block); }
  bool watches(const llvm::Value* pointer) const;

 private:
  void seed(const llvm::Instruction& instruction);
  void seedUses();
  void need(const llvm::Value* value);
  void run(const llvm::Instruction& instruction);
  void propagate();
  bool feedsLoad(const llvm::Value* pointer) const;
  void addWritersAndBranches();

  const KernelModel& model_;
  const Focus& focus_;
  Options options_;
  llvm::DenseSet<const llvm::Value*> needed_;
  llvm::DenseSet<const llvm::Instruction*> run_;
  std::vector<const llvm::Instruction*> todo_;
  llvm::DenseSet<unsigned> objectsRead_;
  llvm::DenseSet<const llvm::Value*> basesRead_;
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::BasicBlock*> followers_, shortcuts_;
  llvm::DenseMap<const llvm::BasicBlock*, std::vector<const llvm::Instruction*>> steps_;
};

}  // namespace warpsafe
