#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

#include <optional>

namespace warpsafe::lowering {

/// What a pointer may point into. With nothing known, the runtime finds out at each access.
struct Target {
  bool isLocal = false;
  bool isArgument = false;
  const llvm::GlobalVariable* variable = nullptr;  ///< A shared one.
  const llvm::Value* base = nullptr;
};

/// Follows pointers back to their objects, also through the locals in which classes like CUB's keep them.
class Targets {
 public:
  Target of(const llvm::Value* pointer);

 private:
  struct Store {
    const llvm::Value* value;
    std::optional<int64_t> offset;
  };
  /// All that may put a pointer in a local. Nothing if that is not in sight.
  using Stores = std::optional<llvm::SmallVector<Store>>;

  const Stores& storesTo(const llvm::AllocaInst& local);
  /// Adds the pointers that `object` may have loaded, and says whether those are all.
  bool lookThrough(const llvm::Value* object, llvm::SmallVectorImpl<const llvm::Value*>& pointers);

  llvm::DenseMap<const llvm::AllocaInst*, Stores> stores_;
};

}  // namespace warpsafe::lowering
