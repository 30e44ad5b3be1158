#pragma once

#include <llvm/ADT/MapVector.h>

#include "frontend/launch/host_types.h"

namespace clang {
class CodeGenerator;
}

namespace warpsafe::launch {

/// The user's `__constant__`, `__device__` and `__managed__` variables, and the numbers in them, which are facts of a
/// launch just as its arguments are.
class DeviceSizes {
 public:
  DeviceSizes(clang::CodeGenerator& generator, const HostIndex& index, const HostTypes& types);

  /// Null unless the file defines the kernel.
  llvm::Function* compiled(Function kernel) const;
  llvm::ArrayRef<Slot> readBy(Function kernel);
  const clang::VarDecl* declarationOf(const Slot& size) const { return variables_.lookup(size.variable); }
  bool isWrittenByKernels(const clang::VarDecl* variable) const { return written_.contains(variable); }

  /// A kernel is handed the variable's address, and may change it as it runs.
  void takeAsData(const clang::VarDecl* variable) { data_.insert(variable); }
  /// Tells the analysis which of the module's variables hold sizes.
  void mark() const;

 private:
  std::vector<Slot> sizesIn(llvm::GlobalVariable* global) const;

  clang::CodeGenerator& generator_;
  const HostTypes& types_;
  llvm::MapVector<llvm::GlobalVariable*, const clang::VarDecl*> variables_;
  llvm::DenseSet<const clang::VarDecl*> written_;
  llvm::DenseSet<const clang::VarDecl*> data_;
  std::unordered_map<Function, std::vector<Slot>> readBy_;
};

}  // namespace warpsafe::launch
