#pragma once

#include "analysis/simulation/block_state.h"

namespace warpsafe {

/// Where each thread has been: which way it last took each branch, and which iteration of each loop it is in.
class History {
 public:
  explicit History(BlockState& state) : state_(state) {}

  void take(const llvm::BasicBlock* branch, const Group& group, unsigned side);
  void enter(const llvm::Loop* loop, const Group& group);
  void repeat(const llvm::Loop* loop, const Group& group);

  /// Whether `thread`, by entering `block`, goes past the place where `waiter` stands.
  bool overtakes(unsigned thread, const llvm::BasicBlock* block, unsigned waiter, const llvm::BasicBlock* place);
  /// Names the branch that kept the hazard's partner from following its thread, and the variables that it tests.
  void blame(Hazard& hazard);

 private:
  struct Step {
    uint32_t time = 0;
    unsigned side = 0;
  };

  BlockState& state_;
  llvm::MapVector<const llvm::BasicBlock*, std::vector<Step>> steps_;
  llvm::DenseMap<const llvm::Loop*, std::vector<uint32_t>> iterations_;
  llvm::DenseMap<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>, bool> closes_;
};

}  // namespace warpsafe
