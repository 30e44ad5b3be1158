#include "kernel/steering.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "kernel/memory_op.h"
#include "kernel/sync_op.h"

namespace warpsafe {
namespace {

using namespace llvm;

bool differsByItself(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction))
    return load->isAtomic() || isa<AllocaInst>(getUnderlyingObject(load->getPointerOperand()));
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (StringRef name = call ? call->getCalledOperand()->getName() : ""; name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return name.starts_with("tid") || name.starts_with("lane") || name == "warpid";
  if (const std::optional<SyncOp> op = syncOpOf(instruction)) return !op->isBarrier();
  return instruction.isAtomic() || (call && !isPure(instruction));
}

}  // namespace

Steering::Steering(Function& function) {
  const PostDominatorTree tree(function);
  for (const BasicBlock& block : function) {
    if (succ_size(&block) < 2) continue;
    const DomTreeNode* join = tree.getNode(&block)->getIDom();
    joins_[&block] = join->getBlock();
    for (const BasicBlock* next : successors(&block))
      for (const DomTreeNode* node = tree.getNode(next); node && node != join; node = node->getIDom())
        controllers_[node->getBlock()].push_back(&block);
  }
  findPerThread(function);
  findSteering(function);
}

void Steering::findPerThread(Function& function) {
  SmallVector<const Instruction*> todo;
  const auto mark = [&](const Instruction& each) {
    const std::optional<SyncOp> op = syncOpOf(each);
    if (!(op && op->isBarrier()) && perThread_.insert(&each).second) todo.push_back(&each);
  };
  for (const Instruction& each : instructions(function))
    if (differsByItself(each)) mark(each);
  while (!todo.empty()) {
    const Instruction* each = todo.pop_back_val();
    for (const User* user : each->users()) mark(*cast<Instruction>(user));
    if (const BasicBlock* join = each->isTerminator() ? joins_.lookup(each->getParent()) : nullptr)
      for_each(join->phis(), mark);
  }
}

void Steering::findSteering(Function& function) {
  SmallVector<const Instruction*> todo;
  const auto mark = [&](const Value* value) {
    if (isa<Instruction>(value) && steering_.insert(value).second) todo.push_back(cast<Instruction>(value));
  };
  const auto markControllers = [&](const BasicBlock* block) {
    for (const BasicBlock* controller : controllers_.lookup(block)) mark(controller->getTerminator());
  };
  for (const Instruction& each : instructions(function))
    if (syncOpOf(each)) markControllers(each.getParent());
  while (!todo.empty()) {
    const Instruction* each = todo.pop_back_val();
    for_each(each->operands(), mark);
    if (each->isTerminator()) markControllers(each->getParent());
    if (const auto* phi = dyn_cast<PHINode>(each)) for_each(phi->blocks(), markControllers);
  }
}

SmallVector<const Instruction*> Steering::branchesTo(const BasicBlock* block) const {
  SmallVector<const Instruction*> branches;
  for (const BasicBlock* controller : controllers_.lookup(block)) branches.push_back(controller->getTerminator());
  return branches;
}

SmallVector<const Instruction*> Steering::branchesOf(const PHINode& phi) const {
  SmallSetVector<const BasicBlock*, 8> parts(phi.block_begin(), phi.block_end());
  const auto joinsHere = [&](const BasicBlock* block) { return joins_.lookup(block) == phi.getParent(); };
  SmallVector<const Instruction*> branches;
  for (size_t index = 0; index < parts.size(); ++index) {
    if (joinsHere(parts[index])) branches.push_back(parts[index]->getTerminator());
    for (const BasicBlock* controller : controllers_.lookup(parts[index]))
      if (joinsHere(controller)) parts.insert(controller);
  }
  return branches;
}

const Instruction* Steering::decidingBranch(const BasicBlock* block) const {
  SmallSetVector<const BasicBlock*, 8> found;
  found.insert_range(controllers_.lookup(block));
  for (size_t index = 0; index < found.size(); ++index) {
    if (isPerThread(found[index]->getTerminator())) return found[index]->getTerminator();
    found.insert_range(controllers_.lookup(found[index]));
  }
  return found.empty() ? nullptr : found.front()->getTerminator();
}

}  // namespace warpsafe
