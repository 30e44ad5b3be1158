#pragma once

#include <llvm/IR/ValueHandle.h>

#include "lowering/builder.h"
#include "lowering/tables.h"

namespace warpsafe::lowering {

/// Follows each value from an unwritten slot or an absent lane to its use. Every value that may derive from one gets
/// an `rt::Origin` beside it, and so does every element of a local array in which such a value may be kept.
class Taint {
 public:
  /// Notes the function's uses and local arrays. Construct it before any instrumentation.
  Taint(llvm::Function& function, Tables& tables);

  void addSource(llvm::Value* value, llvm::Value* origin) { origins_[value] = origin; }
  /// Makes `store` write the origin of `value`.
  void carry(llvm::Value* value, llvm::StoreInst* store) { carried_.emplace_back(value, store); }
  /// `result` has `origin` if the value that `given` stores may have one.
  void addEcho(llvm::StoreInst* given, llvm::Value* result, llvm::Value* origin) { echoes_[given] = {result, origin}; }
  /// For a copy from memory that is not local, once its source has been checked.
  void addCopy(llvm::Instruction& copy, llvm::Value* origin) { copied_[&copy] = origin; }
  /// `value` is used just ahead of `user`, unless it is stored to a `destination` that turns out to be shared or local.
  void addUse(llvm::Value* value, llvm::Instruction& user, llvm::Value* destination = nullptr);

  void instrument();

 private:
  struct Use {
    llvm::WeakTrackingVH value;
    llvm::Instruction* user;
    llvm::Value* destination;
  };

  struct Local {
    llvm::SmallVector<llvm::Instruction*> accesses;
    uint64_t grain = 8;  ///< The bytes that share one origin.
    llvm::AllocaInst* origins = nullptr;
  };

  void findLocal(llvm::AllocaInst& variable);
  void spread();
  void follow(llvm::Instruction& instruction);
  llvm::Value* originOf(llvm::Value* value) const;
  llvm::Value* derive(llvm::Instruction& instruction, Builder& builder) const;
  /// The origins of `bytes` at a pointer into a followed array; none for any other pointer.
  llvm::SmallVector<llvm::Value*> slotsAt(llvm::Value* pointer, uint64_t bytes, Builder& builder) const;
  void emitUse(llvm::Value* origin, llvm::Instruction& user, llvm::Value* destination);

  llvm::Function& function_;
  Tables& tables_;
  std::vector<Use> uses_;
  std::vector<std::pair<llvm::WeakTrackingVH, llvm::StoreInst*>> carried_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> origins_;
  llvm::DenseMap<llvm::Instruction*, std::pair<llvm::Value*, llvm::Value*>> echoes_;
  llvm::DenseMap<llvm::Instruction*, llvm::Value*> copied_;
  llvm::DenseMap<const llvm::Value*, Local> locals_;
  llvm::DenseSet<llvm::Instruction*> followed_;
};

}  // namespace warpsafe::lowering
