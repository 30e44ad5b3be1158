#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

#include <array>
#include <map>
#include <vector>

#include "report/shape.h"

namespace warpsafe {

/// Remembers which lanes' values each warp call gave to which, and so tells whether one lane's store was computed from
/// another's load. Such a store cannot come first, although no warp call orders memory.
class LaneFlow {
 public:
  /// For each lane, the lanes whose values went into its result.
  using Sources = std::array<uint32_t, kWarpSize>;
  struct Event {
    const llvm::Instruction* instruction;
    unsigned thread;
    uint32_t time;
  };

  void record(const Event& firstLane, const Sources& sources);
  void clear() { exchanges_.clear(); }

  /// Whether the code leads from the load through a warp call to the stored value.
  bool mayFeed(const llvm::Instruction& load, const llvm::Instruction& store) {
    return !callsBetween(load, store).empty();
  }
  bool feeds(const Event& load, const Event& store);

 private:
  struct Exchange {
    const llvm::Instruction* call;
    uint32_t time;
    Sources sources;
  };
  using Calls = llvm::SmallPtrSet<const llvm::Instruction*, 4>;

  const Calls& callsBetween(const llvm::Instruction& load, const llvm::Instruction& store);

  std::map<unsigned, std::vector<Exchange>> exchanges_;  ///< By warp.
  std::map<std::pair<const llvm::Instruction*, const llvm::Instruction*>, Calls> calls_;
};

}  // namespace warpsafe
