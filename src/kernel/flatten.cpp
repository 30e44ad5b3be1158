#include "kernel/flatten.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "kernel/cleanups.h"
#include "kernel/device_code.h"
#include "kernel/exits.h"
#include "kernel/gpu_meaning.h"
#include "kernel/libdevice.h"
#include "kernel/ptx/inline_ptx.h"
#include "kernel/simplify.h"
#include "kernel/sync_op.h"
#include "kernel/variable_names.h"

namespace warpsafe {

void Flattener::flatten(llvm::Function& function) {
  if (function.isDeclaration() || !sizes_.try_emplace(&function, 0).second) return;
  prepare(function);
  const bool isWhole = inlineCalls(function);
  // How a helper returns matters only to the threads that it leaves waiting.
  if (!isKernel(function) &&
      llvm::none_of(instructions(function), [](auto& each) { return syncOpOf(each).has_value(); }))
    dropReturnMarkers(function);
  if (sources_.isUserCode(function)) nameStoredValues(function);
  simplify(function);
  if (!isKernel(function)) markHelperReturns(function);
  clampShiftsThatMayFold(function);
  // Were it inlined in turn, each function above it in a tree of calls would grow to the budget too.
  sizes_[&function] = isWhole ? function.getInstructionCount() : kInstructionBudget + 1;
}

void Flattener::prepare(llvm::Function& function) {
  // With no locations of its own, a library's code takes that of the user's call, and inlines much faster.
  if (sources_.isUserCode(function))
    markVariables(function);
  else
    llvm::stripDebugInfo(function);
  // Inlining would spell `__restrict__` out as metadata on every access.
  for (llvm::Argument& parameter : function.args()) parameter.removeAttr(llvm::Attribute::NoAlias);
  separateCleanups(function);
  lowerSwitches(function);
  lowerInlinePtx(function);
  expandScopedAtomics(function);
  storeSharedAddresses(function);
  expandLibdevice(function);
  llvm::removeUnreachableBlocks(function);
}

bool Flattener::inlineCalls(llvm::Function& function) {
  llvm::SmallVector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : instructions(function))
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction); call && call->getCalledFunction())
      calls.push_back(call);
  unsigned size = function.getInstructionCount();
  bool isWhole = true;
  // From the back, splitting a block at a call moves few instructions.
  for (llvm::CallInst* call : llvm::reverse(calls)) {
    llvm::Function& callee = *call->getCalledFunction();
    if (callee.getName() == "__assertfail") callee.setDoesNotReturn();
    if (isKernel(callee)) continue;
    flatten(callee);
    const unsigned calleeSize = sizes_.lookup(&callee);
    if (calleeSize == 0) continue;
    if (size + calleeSize > kInstructionBudget) {
      isWhole = false;
      continue;
    }
    llvm::InlineFunctionInfo info;
    llvm::InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
    size += calleeSize;
  }
  return isWhole;
}

}  // namespace warpsafe
