#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>

#include <map>

#include "analysis/model/dependence.h"

namespace warpsafe {

class KernelModel;

/// What a value is computed from, besides constants and the indices of thread and block.
struct Sources {
  bool data = false;      ///< Something that the kernel loads.
  bool openSize = false;  ///< One that the source leaves open.
  bool lostSize = false;  ///< One that the host settles in a way that was not followed.

  bool any() const { return data || openSize || lostSize; }
  void include(const Sources& other) {
    data |= other.data;
    openSize |= other.openSize;
    lostSize |= other.lostSize;
  }
};

/// What decides how far an access reaches into its buffer.
struct Bounding {
  Sources ofIndex;                   ///< And of the buffer's size.
  Sources ofCounterLimits;           ///< The branches that limit a loop's counter in the index.
  Sources ofThreadLimits;            ///< Those that limit only the index of the thread or block.
  bool hasFixedThreadLimit = false;  ///< As `if (threadIdx.x < 32)` is.

  /// Whether data says how large the index gets, in which case it is taken to stay inside.
  bool isUpToData() const { return ofIndex.data || ofCounterLimits.data; }
  Sources ofLimits() const {
    Sources all = ofCounterLimits;
    all.include(ofThreadLimits);
    return all;
  }
  Sources ofAll() const {
    Sources all = ofLimits();
    all.include(ofIndex);
    return all;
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

  enum class Limit { None, OfThread, OfCounter };

  const Counters& countersOf(const llvm::Value* value);
  Limit limitBy(const llvm::BasicBlock* branch, const Counters& index, const llvm::BasicBlock* block);
  void addIndex(const llvm::Value* value, const llvm::BasicBlock* block, Bounding& bounding);
  Sources sourcesOf(const llvm::Value* value);
  /// What a load gives if it is no data: the values stored in a local variable. Returns false for data.
  bool addStoredValues(const llvm::Instruction& load, ValueSet& parts) const;

  const KernelModel& model_;
  llvm::DenseMap<const llvm::Instruction*, Bounding> accesses_;
  std::map<const llvm::Value*, Counters> counters_;
};

}  // namespace warpsafe
