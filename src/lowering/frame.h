#pragma once

#include "lowering/builder.h"

namespace warpsafe::lowering {

/// Where a function finds its block and its thread.
class Frame {
 public:
  /// What holds for the block is loaded ahead of `blockSetup`. `rank` is the thread's, as 32 bits.
  Frame(llvm::Value* context, llvm::Value* thread, llvm::Instruction* rank, llvm::Instruction* blockSetup)
      : context_(context), thread_(thread), rank_(rank), blockSetup_(blockSetup) {}
  /// For a function other than a kernel, which has to ask the runtime.
  static Frame ask(llvm::Function& function);

  /// Replaces the placeholders of `Builder`.
  void bind(llvm::Function& function);

  /// Tells the runtime which thread is running ahead of each call that may ask, which most threads never make.
  void announceThread(llvm::Function& function);

  llvm::Value* context() const { return context_; }
  llvm::Value* ofBlock(llvm::Type* type, size_t offset);
  /// The `rt::Record` of an access by this thread now, less its site.
  llvm::Value* record();

 private:
  llvm::Value* context_;
  llvm::Value* thread_;
  llvm::Instruction* rank_;
  llvm::Instruction* blockSetup_;
  llvm::Value* record_ = nullptr;
  llvm::DenseMap<size_t, llvm::Value*> fields_;
};

}  // namespace warpsafe::lowering
