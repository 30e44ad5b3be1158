#pragma once

#include "lowering/waits.h"

namespace warpsafe::lowering {

/// Finds the stores to shared memory whose values come from shared loads through warp calls, as in a reduction that
/// leaves its sum in one of its slots. `rt::Relays` works out at run time which lanes' loads those were.
class RelayedStores {
 public:
  /// Marks the warp calls. Construct it before any instrumentation.
  RelayedStores(llvm::Function& kernel, const Steering& steering, llvm::ArrayRef<Stop> stops, Tables& tables);

  /// Fills in `Site::computedFrom`, once loads and stores have their sites.
  void describe(const llvm::DenseMap<const llvm::Instruction*, uint32_t>& sites, Tables& tables) const;

  struct Store {
    const llvm::Instruction* store;
    llvm::SmallVector<const llvm::Instruction*> loads;
    std::vector<uint32_t> calls;  ///< Their sites.
  };

 private:
  std::vector<Store> stores_;
};

}  // namespace warpsafe::lowering
