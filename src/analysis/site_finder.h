#pragma once

#include <llvm/ADT/DenseMap.h>

#include "analysis/model/kernel_model.h"
#include "kernel/device_code.h"
#include "kernel/hidden_effects.h"
#include "kernel/source_map.h"

namespace warpsafe {

/// Finds the user's sites in IR, those that cannot be analysed among them.
class SiteFinder {
 public:
  explicit SiteFinder(const DeviceCode& code) : code_(code), sources_(code.userFiles) {}

  /// Whether the function's call tree can hold a site. It is asked before anything is flattened.
  bool mayHaveSites(const llvm::Function& function) { return scan(function).hasSite; }
  std::optional<Site> siteOf(const SyncOp& op) const;
  std::optional<Site> siteOf(const llvm::Instruction& call, const HiddenEffects& effects) const;
  /// One for each of the user's names for the buffer. A library's buffer stands where the user's code first touches it.
  std::vector<Site> sitesOf(const KernelModel& model, unsigned buffer) const;
  /// Every site in `function` and in whatever it may still call.
  void forEachSite(const llvm::Function& function, llvm::function_ref<void(const Site&)> visit) const;
  /// The sites that a call hides: itself, if it is not understood, and those in a callee that was not inlined.
  void forEachHiddenSite(const llvm::Instruction& call, llvm::function_ref<void(const Site&)> visit) const;
  /// Every instruction of the functions that a call may still lead into.
  void forEachHiddenInstruction(const llvm::Instruction& call,
                                llvm::function_ref<void(const llvm::Instruction&)> visit) const;

 private:
  struct Contents {
    bool synchronizes = false;
    bool hasSite = false;
    bool hasLibraryBuffer = false;
    bool lendsToUser = false;  ///< It calls a function of the user's with a pointer or a reference.
  };

  Contents scan(const llvm::Function& function);
  std::optional<Site> siteOf(const llvm::Value& variable, const llvm::Instruction& user) const;
  void walk(const llvm::Instruction& instruction, llvm::function_ref<void(const Site&)> visit,
            llvm::DenseSet<const llvm::Function*>& seen) const;

  const DeviceCode& code_;
  SourceMap sources_;
  llvm::DenseMap<const llvm::Function*, Contents> contents_;
};

}  // namespace warpsafe
