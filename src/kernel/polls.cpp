#include "kernel/polls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

#include "kernel/exits.h"
#include "kernel/sync_op.h"

namespace warpsafe {
namespace {

using namespace llvm;
using Slice = SmallSetVector<const Instruction*, 16>;

/// Null unless the instruction reads in a way that sees other threads' stores.
const Value* watchedBy(const Instruction& each) {
  const bool reads = isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(each);
  return reads && (each.isVolatile() || each.isAtomic()) ? each.getOperand(0) : nullptr;
}

/// The code is not optimized, so one address may be worked out twice.
bool areAlike(const Value* a, const Value* b, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 12;
  const auto* first = dyn_cast<Instruction>(a);
  const auto* second = dyn_cast<Instruction>(b);
  if (a == b || !first || !second || depth == kMaxDepth) return a == b;
  return !isa<PHINode, AllocaInst>(first) && first->isSameOperationAs(second) &&
         all_of(zip(first->operands(), second->operands()),
                [&](auto pair) { return areAlike(std::get<0>(pair), std::get<1>(pair), depth + 1); });
}

/// Whether one iteration's value may differ from the next one's.
bool moves(const Value* value, const Loop& loop) {
  Slice slice;
  const auto add = [&](const Value* each) {
    if (!loop.isLoopInvariant(each)) slice.insert(cast<Instruction>(each));
  };
  add(value);
  for (size_t index = 0; index < slice.size(); ++index) {
    const Instruction* each = slice[index];
    if (watchedBy(*each) || (isa<PHINode>(each) && each->getParent() == loop.getHeader())) return true;
    for_each(each->operands(), add);
  }
  return false;
}

/// What decides when threads leave the loop: its own instructions, and the values from outside that those take.
Slice decidesExit(const Loop& loop, const Steering& steering) {
  Slice slice;
  for (const BasicBlock* block : loop.blocks()) {
    if (loop.isLoopExiting(block)) slice.insert(block->getTerminator());
    if (loop.isLoopExiting(block) || isExit(*block)) slice.insert_range(steering.branchesTo(block));
  }
  for (size_t index = 0; index < slice.size(); ++index) {
    const Instruction* each = slice[index];
    if (!loop.contains(each)) continue;
    if (const auto* phi = dyn_cast<PHINode>(each)) slice.insert_range(steering.branchesOf(*phi));
    for (const Value* operand : each->operands())
      if (isa<Instruction>(operand)) slice.insert(cast<Instruction>(operand));
  }
  return slice;
}

/// Such a loop is not waiting for one thread, and its barriers are what must order its flag.
bool holdsBarrier(const Loop& loop) {
  return any_of(loop.blocks(), [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& each) { return syncOpOf(each) && syncOpOf(each)->isBarrier(); });
  });
}

/// A loop that stores in every iteration and reads back who won relies on lockstep, and waits for nobody.
bool alwaysStoresTo(const Value* address, const Loop& loop, const Flow& flow) {
  const auto stores = [&](const Instruction& each) {
    return isa<StoreInst>(each) && areAlike(cast<StoreInst>(each).getPointerOperand(), address);
  };
  return any_of(loop.blocks(), [&](const BasicBlock* block) {
    return flow.isLive(block) && any_of(*block, stores) && flow.dominates(block, loop.getLoopLatch());
  });
}

}  // namespace

Polls findPolls(Function& function, const Flow& flow, const Steering& steering) {
  Polls polls;
  if (none_of(instructions(function), [](const Instruction& each) { return each.isVolatile(); })) return polls;
  for (const BasicBlock& header : function) {
    const Loop* loop = flow.loopOf(&header);
    if (!flow.isHeader(&header) || holdsBarrier(*loop)) continue;
    const Slice slice = decidesExit(*loop, steering);
    for (const Instruction* each : slice) {
      const Value* address = watchedBy(*each);
      if (!address || !loop->contains(each) || moves(address, *loop)) continue;
      if (flow.isReducible() && flow.isLive(loop->getLoopLatch()) && alwaysStoresTo(address, *loop, flow)) continue;
      // The first look may stand ahead of the loop.
      for (const Instruction* look : slice)
        if (watchedBy(*look) && areAlike(watchedBy(*look), address)) polls.insert(look);
      polls.insert(each);
    }
  }
  return polls;
}

}  // namespace warpsafe
