#pragma once

#include "lowering/builder.h"

namespace warpsafe::lowering {

/// Where a function finds its block and its thread.
class Frame {
 public:
  /// What holds for the block is loaded ahead of `blockSetup`, and what holds for the thread ahead of `threadSetup`.
  Frame(llvm::Value* context, llvm::Value* thread, llvm::Instruction* blockSetup, llvm::Instruction* threadSetup)
      : context_(context), thread_(thread), blockSetup_(blockSetup), threadSetup_(threadSetup) {}
  /// For a function other than a kernel, which has to ask the runtime.
  static Frame ask(llvm::Function& function);

  /// Replaces the placeholders of `Builder`.
  void bind(llvm::Function& function);

  llvm::Value* context() const { return context_; }
  llvm::Value* ofBlock(llvm::Type* type, size_t offset);
  /// The `rt::Record` of an access by this thread now, less its site.
  llvm::Value* record();

 private:
  llvm::Value* context_;
  llvm::Value* thread_;
  llvm::Instruction* blockSetup_;
  llvm::Instruction* threadSetup_;
  llvm::Value* record_ = nullptr;
  llvm::DenseMap<size_t, llvm::Value*> fields_;
};

}  // namespace warpsafe::lowering
