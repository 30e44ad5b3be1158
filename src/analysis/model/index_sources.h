#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>

#include <map>

#include "analysis/model/dependence.h"

namespace warpsafe {

class KernelModel;

/// What decides how far an access reaches into its buffer, besides constants and the indices of thread and block.
struct Bounding {
  bool byData = false;         ///< Something that the kernel loads.
  bool byOpenSize = false;     ///< One that the source leaves open.
  bool byLostSize = false;     ///< One that the host settles in a way that was not followed.
  bool byFixedBranch = false;  ///< A branch limits it that tests the thread's index and none of those.

  void include(const Bounding& other) {
    byData |= other.byData;
    byOpenSize |= other.byOpenSize;
    byLostSize |= other.byLostSize;
    byFixedBranch |= other.byFixedBranch;
  }
};

/// Traces each shared access back to what its index and its buffer's size are computed from, and to the branches that
/// *limit* it: those that test the same thread index or counter, as `if (t < n)` does for `s[t]`. A branch such as
/// `if (blockIdx.x * 256 + t < n)` or `if (x[t] > 0)` limits nothing, since any thread may pass it.
class IndexSources {
 public:
  explicit IndexSources(const KernelModel& model) : model_(model) {}

  /// Over all the accesses of an instruction to shared memory.
  Bounding of(const llvm::Instruction& access);
  /// For `value`, as if it were an index in `block`.
  Bounding of(const llvm::Value* value, const llvm::BasicBlock* block);

 private:
  /// What a value counts by.
  struct Counters {
    unsigned threadAxes = 0;
    unsigned blockAxes = 0;
    llvm::SmallPtrSet<const llvm::BasicBlock*, 4> loops;  ///< By their headers.
  };

  const Counters& countersOf(const llvm::Value* value);
  bool limits(const llvm::BasicBlock* branch, const Counters& index, const llvm::BasicBlock* block);
  void addSources(const llvm::Value* value, Bounding& bounding);
  /// What a load gives if it is no data: the values stored in a local variable. Returns false for data.
  bool addStoredValues(const llvm::Instruction& load, ValueSet& parts) const;

  const KernelModel& model_;
  llvm::DenseMap<const llvm::Instruction*, Bounding> accesses_;
  std::map<const llvm::Value*, Counters> counters_;
};

}  // namespace warpsafe
