#include "kernel/cleanups.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "kernel/exits.h"

namespace warpsafe {
namespace {

using llvm::BasicBlock;

bool isDestinationSlot(const llvm::Value* pointer) { return pointer->getName().starts_with("cleanup.dest.slot"); }

llvm::ConstantInt* storedDestination(BasicBlock& block) {
  for (llvm::Instruction& instruction : llvm::reverse(block))
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction); store && isDestinationSlot(store->getOperand(1)))
      return llvm::dyn_cast<llvm::ConstantInt>(store->getValueOperand());
  return nullptr;
}

llvm::SwitchInst* cleanupSwitch(BasicBlock& block) {
  auto* choice = llvm::dyn_cast<llvm::SwitchInst>(block.getTerminator());
  auto* load = choice ? llvm::dyn_cast<llvm::LoadInst>(choice->getCondition()) : nullptr;
  return load && isDestinationSlot(load->getPointerOperand()) ? choice : nullptr;
}

bool canCopy(BasicBlock& block) {
  const auto startsWithPhi = [](BasicBlock* other) { return llvm::isa<llvm::PHINode>(other->front()); };
  return !startsWithPhi(&block) && llvm::none_of(successors(&block), startsWithPhi) &&
         llvm::none_of(block, [&](llvm::Instruction& each) { return each.isUsedOutsideOfBlock(&block); });
}

/// Gives `from` its own copy of the straight path after it: up to the last cleanup switch, or all of it.
void copyPath(BasicBlock* from, bool wholePath) {
  llvm::ConstantInt* destination = storedDestination(*from);
  llvm::SmallVector<std::pair<BasicBlock*, BasicBlock*>> path;  // each block, and where its switch goes
  llvm::SmallPtrSet<BasicBlock*, 8> seen{from};
  size_t lastSwitch = 0;
  for (BasicBlock* block = from->getSingleSuccessor(); block && seen.insert(block).second && canCopy(*block);) {
    if (storedDestination(*block)) break;
    llvm::SwitchInst* choice = destination ? cleanupSwitch(*block) : nullptr;
    if (!choice && block->getTerminator()->getNumSuccessors() > 1) break;
    BasicBlock* chosen = choice ? choice->findCaseValue(destination)->getCaseSuccessor() : nullptr;
    path.emplace_back(block, chosen);
    if (choice) lastSwitch = path.size();
    block = choice ? chosen : block->getSingleSuccessor();
  }
  if (!wholePath) path.resize(lastSwitch);
  for (auto [block, chosen] : path) {
    llvm::ValueToValueMapTy copies;
    BasicBlock* copy = llvm::CloneBasicBlock(block, copies, "", block->getParent());
    llvm::remapInstructionsInBlocks({copy}, copies);
    if (chosen) {
      copy->getTerminator()->eraseFromParent();
      llvm::BranchInst::Create(chosen, copy);
    }
    from->getTerminator()->setSuccessor(0, copy);
    from = copy;
  }
}

}  // namespace

void separateCleanups(llvm::Function& function) {
  llvm::SmallVector<std::pair<BasicBlock*, bool>> starts;
  for (BasicBlock& block : function) {
    const BasicBlock* before = block.getSinglePredecessor();
    const bool returns = before && isReturnMarker(*before) && before->getTerminator()->getSuccessor(0) == &block;
    if (returns || storedDestination(block)) starts.emplace_back(&block, returns);
  }
  for (auto [block, returns] : starts) copyPath(block, returns);
}

void lowerSwitches(llvm::Function& function) {
  for (BasicBlock& block : function) {
    auto* choice = llvm::dyn_cast<llvm::SwitchInst>(block.getTerminator());
    if (!choice) continue;
    llvm::IRBuilder<> builder(choice);
    const auto link = [&](BasicBlock* target) {
      for (llvm::PHINode& phi : target->phis())
        phi.setIncomingBlock(phi.getBasicBlockIndex(&block), builder.GetInsertBlock());
    };
    for (const auto& arm : choice->cases()) {
      BasicBlock* rest = BasicBlock::Create(function.getContext(), "", &function);
      builder.CreateCondBr(builder.CreateICmpEQ(choice->getCondition(), arm.getCaseValue()), arm.getCaseSuccessor(),
                           rest);
      link(arm.getCaseSuccessor());
      builder.SetInsertPoint(rest);
    }
    builder.CreateBr(choice->getDefaultDest());
    link(choice->getDefaultDest());
    choice->eraseFromParent();
  }
}

}  // namespace warpsafe
