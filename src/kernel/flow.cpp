#include "kernel/flow.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <map>
#include <set>

#include "kernel/exits.h"
#include "kernel/sync_op.h"

namespace warpsafe {

using llvm::BasicBlock;
using llvm::Loop;

const llvm::Value* conditionOf(const BasicBlock* block) {
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
  return branch && branch->isConditional() ? branch->getCondition() : nullptr;
}

Flow::Flow(llvm::Function& kernel) {
  llvm::DominatorTree dominators(kernel);
  loops_.analyze(dominators);
  // LLVM's own loop simplifier would also hoist code, and split one loop into two.
  for (Loop* loop : loops_.getLoopsInPreorder()) {
    if (!loop->getLoopPreheader()) llvm::InsertPreheaderForLoop(loop, &dominators, &loops_, nullptr, false);
    llvm::SmallVector<BasicBlock*> latches;
    loop->getLoopLatches(latches);
    if (latches.size() > 1) llvm::SplitBlockPredecessors(loop->getHeader(), latches, ".latch", &dominators, &loops_);
  }
  for (Loop* loop : loops_.getLoopsInPreorder())
    llvm::formDedicatedExitBlocks(loop, &dominators, &loops_, nullptr, false);
  for (Loop* loop : loops_) llvm::formLCSSARecursively(*loop, dominators, &loops_, nullptr);
  sortBlocks(kernel);
  reducible_ = order_.size() == kernel.size() && llvm::all_of(kernel, [](const BasicBlock& block) {
                 return llvm::isa<llvm::BranchInst, llvm::ReturnInst, llvm::UnreachableInst>(block.getTerminator());
               });
  if (reducible_) findDominators();
}

void Flow::sortBlocks(const llvm::Function& kernel) {
  llvm::DenseMap<const BasicBlock*, unsigned> edgesSeen;
  llvm::DenseMap<const Loop*, llvm::SmallVector<const BasicBlock*>> ready{{nullptr, {&kernel.getEntryBlock()}}};
  const Loop* current = nullptr;
  while (current || !ready[current].empty()) {
    if (ready[current].empty()) {
      current = current->getParentLoop();
      continue;
    }
    const BasicBlock* block = ready[current].pop_back_val();
    current = loopOf(block);
    Node& node = nodes_[block] = {.position = static_cast<unsigned>(order_.size()), .exit = isExit(*block)};
    for (const llvm::Instruction& instruction : *block) {
      if (const std::optional<SyncOp> op = syncOpOf(instruction)) {
        node.hasBarrier |= op->isBarrier();
        node.hasWarpCall |= op->isWarpCall();
      }
    }
    order_.push_back(block);
    for (const BasicBlock* next : llvm::reverse(successors(block))) {
      if (nodes_.contains(next) || ++edgesSeen[next] + isHeader(next) != pred_size(next)) continue;
      ready[isHeader(next) ? loopOf(next)->getParentLoop() : loopOf(next)].push_back(next);
    }
  }
}

void Flow::findDominators() {
  for (const BasicBlock* block : order_) {
    const BasicBlock* common = nullptr;
    for (const BasicBlock* before : predecessors(block)) {
      if (!passesOn(before)) continue;
      if (!common) common = before;
      while (common != before) {
        const BasicBlock*& later = position(common) > position(before) ? common : before;
        later = dominator(later);
      }
    }
    if (!common && !block->isEntryBlock()) continue;
    nodes_[block].live = true;
    nodes_[block].dominator = common;
    live_.push_back(block);
  }
}

bool Flow::dominates(const BasicBlock* above, const BasicBlock* below) const {
  while (below && position(below) > position(above)) below = dominator(below);
  return below == above;
}

const BasicBlock* Flow::anchor(const BasicBlock* block) const {
  const auto [known, fresh] = anchors_.try_emplace(block, nullptr);
  if (!fresh || isHeader(block)) return known->second;
  const BasicBlock* above = dominator(block);
  while (above && loopOf(above) != loopOf(block)) above = dominator(above);
  if (!above) return nullptr;
  llvm::SmallPtrSet<const BasicBlock*, 16> seen{block};
  for (llvm::SmallVector<const BasicBlock*> todo{above}; !todo.empty();) {
    const BasicBlock* at = todo.pop_back_val();
    if (!passesOn(at) || succ_empty(at) || (isHeader(at) && at != above && loopOf(at)->hasNoExitBlocks()))
      return nullptr;
    for (const BasicBlock* next : successors(at)) {
      if (position(next) <= position(above) || position(next) > position(block)) return nullptr;
      if (seen.insert(next).second) todo.push_back(next);
    }
  }
  return known->second = above;
}

bool Flow::closes(const BasicBlock* to, const BasicBlock* from) const {
  if (position(to) <= position(from)) return false;
  llvm::SmallPtrSet<const BasicBlock*, 16> seen{to};
  bool reached = false;
  for (llvm::SmallVector<const BasicBlock*> todo{from}; !todo.empty();) {
    for (const BasicBlock* next : successors(todo.pop_back_val())) {
      if (position(next) > position(to)) return false;
      reached |= next == to;
      if (seen.insert(next).second) todo.push_back(next);
    }
  }
  return reached;
}

const Split& Flow::split(const BasicBlock* block) const {
  std::unique_ptr<Split>& split = splits_[block];
  if (split) return *split;
  split = std::make_unique<Split>();
  findJoin(block, *split);
  for (unsigned side = 0; side < 2; ++side)
    fillSide(block->getTerminator()->getSuccessor(side), split->join, split->sides[side]);
  findMerges(block, *split);
  return *split;
}

void Flow::findJoin(const BasicBlock* block, Split& split) const {
  const unsigned nowhere = order_.size();
  std::set<unsigned> frontier;
  const auto expand = [&](const BasicBlock* from) {
    if (succ_empty(from)) frontier.insert(nowhere);
    for (const BasicBlock* next : successors(from)) {
      if (!isBackEdge(from, next)) {
        frontier.insert(position(next));
        continue;
      }
      const Loop* loop = loopOf(next);
      if (loop->hasNoExitBlocks()) frontier.insert(nowhere);
      if (!loop->contains(block)) continue;
      split.raggedLoops.push_back(loop);
      llvm::SmallVector<BasicBlock*> exits;
      loop->getExitBlocks(exits);
      for (const BasicBlock* exit : exits) frontier.insert(position(exit));
    }
  };
  expand(block);
  while (frontier.size() > 1) expand(order_[frontier.extract(frontier.begin()).value()]);
  if (!frontier.empty() && *frontier.begin() != nowhere) split.join = order_[*frontier.begin()];
}

void Flow::fillSide(const BasicBlock* first, const BasicBlock* join, Split::Side& side) const {
  for (llvm::SmallVector<const BasicBlock*> todo{first}; !todo.empty();) {
    const BasicBlock* at = todo.pop_back_val();
    side.stays |= at == join || succ_empty(at);
    if (at == join || !side.blocks.insert(at).second) continue;
    const Node& node = nodes_.at(at);
    side.exits |= node.exit;
    side.hasBarrier |= node.hasBarrier;
    side.hasWarpCall |= node.hasWarpCall;
    if (!node.exit) llvm::append_range(todo, successors(at));
  }
}

// Each side, each exit of a ragged loop and each merge starts a label; a merge is where two labels meet.
void Flow::findMerges(const BasicBlock* block, Split& split) const {
  std::map<unsigned, const void*> labels;
  const auto arrive = [&](const BasicBlock* at, const void* label) {
    const auto [known, fresh] = labels.try_emplace(position(at), label);
    if (fresh || known->second == label || known->second == at) return;
    known->second = at;
    split.merges.push_back(at);
  };
  for (unsigned side = 0; side < 2; ++side)
    if (const BasicBlock* next = block->getTerminator()->getSuccessor(side); !isBackEdge(block, next))
      arrive(next, &split.sides[side]);
  for (const Loop* loop : split.raggedLoops) {
    llvm::SmallVector<Loop::Edge> exits;
    loop->getExitEdges(exits);
    for (const auto [from, to] : exits)
      if (from != block && passesOn(from)) arrive(to, from->getTerminator());
  }
  for (const auto& [index, label] : labels) {
    const BasicBlock* at = order_[index];
    if (at == split.join || !passesOn(at)) continue;
    for (const BasicBlock* next : successors(at))
      if (!isBackEdge(at, next)) arrive(next, label);
  }
}

}  // namespace warpsafe
