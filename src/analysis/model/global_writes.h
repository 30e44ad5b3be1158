#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instructions.h>

#include <optional>
#include <vector>

#include "analysis/logic/solver.h"

namespace warpsafe {

class KernelModel;

/// What a kernel writes to global memory, and so which of its loads two threads may see differently.
///
/// Threads that load one address at one place agree unless a write comes between their turns. A write of their own
/// block can do so if it lies between the same block barriers as the load, and one of another block if it lies between
/// the same grid barriers.
class GlobalWrites {
 public:
  GlobalWrites(KernelModel& model, Solver& solver);

  /// Whether the kernel may write anywhere in the allocation that `pointer` leads into.
  bool mayReach(const llvm::Value* pointer) const;
  /// Whether a write may come between two threads' turns at the load.
  bool mayChange(const llvm::LoadInst& load);
  /// Whether `mayChange` was false for the load only because different pointers are taken not to overlap.
  bool assumedApart(const llvm::Value* load) const { return assumedApart_.contains(load); }

 private:
  /// Where a pointer came from: an argument or variable, or so many loads away from one. Null stands for anywhere.
  struct Origin {
    const llvm::Value* root = nullptr;
    unsigned loads = 0;
    std::optional<int64_t> member;  ///< The offset in the root of the first of those loads, if it is fixed.
  };
  using Origins = llvm::SmallVector<Origin, 1>;
  struct Write {
    const llvm::Instruction* instruction;
    const llvm::Value* pointer;
    std::optional<uint64_t> size;
    Origins origins;
  };

  Origins originsOf(const llvm::Value* pointer, unsigned depth = 0) const;
  static bool mayShare(const Origins& a, const Origins& b);
  bool mayOverlap(const llvm::LoadInst& load, const Write& write, bool inOneBlock);

  KernelModel& model_;
  Solver& solver_;
  std::vector<Write> writes_;
  llvm::DenseMap<const llvm::LoadInst*, bool> changes_;
  llvm::DenseSet<const llvm::Value*> assumedApart_;
};

}  // namespace warpsafe
