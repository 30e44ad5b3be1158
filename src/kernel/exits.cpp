#include "kernel/exits.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include "kernel/device_code.h"

namespace warpsafe {
namespace {

using llvm::BasicBlock;
using BlockSet = llvm::SmallPtrSet<const BasicBlock*, 16>;

constexpr llvm::StringLiteral kExitMarker = "warpsafe.exit";
/// On the marker of a helper's `return`. Its value says whether the `return` does something itself, as in a destructor.
constexpr llvm::StringLiteral kOfHelper = "warpsafe-of-helper", kActs = "acts", kBare = "bare";

bool calls(const llvm::Value* value, llvm::StringRef name) {
  const auto* call = llvm::dyn_cast_or_null<llvm::CallInst>(value);
  return call && call->getCalledOperand()->getName() == name;
}

void keepSuccessor(BasicBlock& block, unsigned kept) {
  auto* branch = llvm::cast<llvm::BranchInst>(block.getTerminator());
  auto* marker = isReturnMarker(block) ? llvm::cast<llvm::Instruction>(branch->getCondition()) : nullptr;
  branch->setCondition(llvm::ConstantInt::getBool(block.getContext(), kept == 0));
  llvm::ConstantFoldTerminator(&block);
  if (marker) marker->eraseFromParent();
}

llvm::SmallVector<BasicBlock*> markersOf(llvm::Function& function) {
  llvm::SmallVector<BasicBlock*> markers;
  for (BasicBlock& block : function)
    if (isReturnMarker(block)) markers.push_back(&block);
  return markers;
}

bool acts(const BasicBlock* block) {
  return llvm::any_of(*block, [](const llvm::Instruction& each) {
    return each.mayHaveSideEffects() && !calls(&each, kReturnMarker) && !llvm::isa<llvm::AssumeInst>(each);
  });
}

/// The blocks from which the kernel runs to its end with no effect and no loop.
BlockSet idleBlocks(llvm::Function& kernel) {
  BlockSet idle;
  for (const BasicBlock* block : llvm::post_order(&kernel))
    if (!acts(block) && llvm::all_of(successors(block), [&](auto* next) { return idle.contains(next); }))
      idle.insert(block);
  return idle;
}

llvm::CallInst& markerCall(BasicBlock& marker) {
  return *llvm::cast<llvm::CallInst>(llvm::cast<llvm::BranchInst>(marker.getTerminator())->getCondition());
}

bool returns(const BasicBlock* block) { return llvm::isa<llvm::ReturnInst>(block->getTerminator()); }

/// The blocks that only one `return` leads to: its operand, its destructors and, if it is the only way out, the end.
llvm::SmallVector<BasicBlock*> blocksBehind(BasicBlock& marker, const llvm::DominatorTree& dominators) {
  llvm::SmallVector<BasicBlock*> own;
  dominators.getDescendants(marker.getTerminator()->getSuccessor(0), own);
  return own;
}

/// The edges by which threads leave the code that belongs to one `return`.
llvm::SmallVector<llvm::Use*> edgesOut(BasicBlock& marker, const llvm::DominatorTree& dominators) {
  llvm::SmallVector<BasicBlock*> own = blocksBehind(marker, dominators);
  llvm::erase_if(own, returns);
  llvm::SmallVector<llvm::Use*> edges;
  for (BasicBlock* block : own)
    for (llvm::Use& operand : block->getTerminator()->operands())
      if (llvm::isa<BasicBlock>(operand) && !llvm::is_contained(own, operand.get())) edges.push_back(&operand);
  return edges;
}

BasicBlock* createExit(llvm::Function& kernel, BasicBlock* ghostTarget, const llvm::DebugLoc& at) {
  llvm::IRBuilder<> builder(BasicBlock::Create(kernel.getContext(), "exit", &kernel));
  builder.SetCurrentDebugLocation(at);
  builder.CreateCall(kernel.getParent()->getOrInsertFunction(kExitMarker, builder.getVoidTy()));
  builder.CreateBr(ghostTarget);
  return builder.GetInsertBlock();
}

/// Leads every `ret` to one empty block.
void createEnd(llvm::Function& kernel) {
  BasicBlock* end = BasicBlock::Create(kernel.getContext(), "end", &kernel);
  for (BasicBlock& block : kernel) {
    llvm::Instruction* last = block.getTerminator();
    if (!last || (!llvm::isa<llvm::ReturnInst>(last) && !endsInPtxExit(block))) continue;
    BasicBlock* next = end;
    if (endsInPtxExit(block)) {
      next = createExit(kernel, end, last->getPrevNode()->getDebugLoc());
      last->getPrevNode()->eraseFromParent();
    }
    last->eraseFromParent();
    llvm::BranchInst::Create(next, &block);
  }
  llvm::ReturnInst::Create(kernel.getContext(), end);
}

}  // namespace

bool isReturnMarker(const BasicBlock& block) {
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
  return branch && branch->isConditional() && calls(branch->getCondition(), kReturnMarker);
}

bool endsInPtxExit(const BasicBlock& block) { return calls(block.getTerminator()->getPrevNode(), "llvm.nvvm.exit"); }

bool isExit(const BasicBlock& block) { return calls(block.getTerminator()->getPrevNode(), kExitMarker); }

void dropReturnMarkers(llvm::Function& function) {
  for (BasicBlock* marker : markersOf(function)) keepSuccessor(*marker, 0);
}

void markHelperReturns(llvm::Function& helper) {
  const llvm::SmallVector<BasicBlock*> markers = markersOf(helper);
  if (markers.empty()) return;
  const llvm::DominatorTree dominators(helper);
  for (BasicBlock* marker : markers) {
    llvm::CallInst& call = markerCall(*marker);
    if (call.hasFnAttr(kOfHelper)) continue;
    const bool isBare = llvm::none_of(blocksBehind(*marker, dominators), acts);
    call.addFnAttr(llvm::Attribute::get(helper.getContext(), kOfHelper, isBare ? kBare : kActs));
  }
}

void dropInnerReturnMarkers(llvm::Function& kernel) {
  llvm::SmallVector<BasicBlock*> markers = markersOf(kernel);
  if (markers.empty()) return;
  const llvm::DominatorTree dominators(kernel);
  const BlockSet idle = idleBlocks(kernel);
  const auto leavesKernel = [&](BasicBlock* marker) {
    const llvm::StringRef kind = markerCall(*marker).getFnAttr(kOfHelper).getValueAsString();
    if (kind.empty() || idle.contains(marker->getTerminator()->getSuccessor(0))) return true;
    // Behind a helper's only way out, nothing shows where its destructors end and its caller goes on.
    if (kind == kBare || llvm::any_of(blocksBehind(*marker, dominators), returns)) return false;
    return llvm::all_of(edgesOut(*marker, dominators),
                        [&](llvm::Use* edge) { return idle.contains(llvm::cast<BasicBlock>(edge->get())); });
  };
  llvm::erase_if(markers, leavesKernel);
  for (BasicBlock* marker : markers) keepSuccessor(*marker, 0);
}

void resolveReturnMarkers(llvm::Function& kernel) {
  createEnd(kernel);
  const llvm::DominatorTree dominators(kernel);
  llvm::SmallVector<std::pair<BasicBlock*, llvm::SmallVector<llvm::Use*>>> returns;
  // Inner markers come first, so that a `return` whose operand holds another one takes over its edges last.
  for (BasicBlock* block : llvm::post_order(&kernel))
    if (isReturnMarker(*block)) returns.emplace_back(block, edgesOut(*block, dominators));
  llvm::SmallPtrSet<llvm::Use*, 16> claimed;
  for (auto& [marker, edges] : returns) {
    llvm::Instruction* branch = marker->getTerminator();
    BasicBlock* ghostTarget = branch->getSuccessor(1);
    BasicBlock* exit = createExit(kernel, ghostTarget, branch->getDebugLoc());
    for (llvm::PHINode& phi : ghostTarget->phis()) phi.addIncoming(phi.getIncomingValueForBlock(marker), exit);
    for (llvm::Use* edge : edges) {
      if (!claimed.insert(edge).second) continue;
      BasicBlock* from = llvm::cast<llvm::Instruction>(edge->getUser())->getParent();
      llvm::cast<BasicBlock>(edge->get())->removePredecessor(from, /*KeepOneInputPHIs=*/true);
      edge->set(exit);
    }
  }
  for (auto& [marker, edges] : returns) keepSuccessor(*marker, 0);
  llvm::removeUnreachableBlocks(kernel);
}

void pruneTraps(llvm::Function& function) {
  BlockSet doomed;
  for (BasicBlock* block : llvm::to_vector(llvm::post_order(&function))) {
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
    if (!branch) {
      if (llvm::isa<llvm::UnreachableInst>(block->getTerminator()) && !endsInPtxExit(*block)) doomed.insert(block);
      continue;
    }
    const bool first = doomed.contains(branch->getSuccessor(0));
    const bool last = doomed.contains(branch->getSuccessor(branch->getNumSuccessors() - 1));
    if (first && (last || isReturnMarker(*block))) {
      doomed.insert(block);
    } else if (first || last) {
      llvm::IRBuilder<> builder(branch);
      if (!isReturnMarker(*block))
        builder.CreateAssumption(first ? builder.CreateNot(branch->getCondition()) : branch->getCondition());
      keepSuccessor(*block, first ? 1 : 0);
    }
  }
}

}  // namespace warpsafe
