#include "analysis/model/intervals.h"

#include "kernel/library_waits.h"
#include "kernel/sync_op.h"

namespace warpsafe {

using llvm::Instruction;

const Intervals::BarrierSet& Intervals::barriersBefore(const Instruction& instruction, Between kind) {
  const auto [known, fresh] = barriers_.try_emplace({&instruction, kind});
  BarrierSet& found = known->second;
  if (!fresh) return found;
  const auto isBarrier = [&](const Instruction& each) {
    if (kind == Between::GridBarriers) return isGridBarrier(each);
    const std::optional<SyncOp> op = syncOpOf(each);
    return op && op->isBarrier() && !op->isNamed();
  };
  llvm::DenseSet<const llvm::BasicBlock*> seen;
  for (llvm::SmallVector<const Instruction*> todo{&instruction}; !todo.empty();) {
    const Instruction* at = todo.pop_back_val();
    const llvm::BasicBlock* block = at->getParent();
    while (at && !isBarrier(*at)) at = at->getPrevNode();
    if (at || block->isEntryBlock()) found.insert(at);
    if (at) continue;
    for (const llvm::BasicBlock* before : predecessors(block))
      if (flow_.passesOn(before) && seen.insert(before).second) todo.push_back(before->getTerminator());
  }
  return found;
}

bool Intervals::share(const Instruction& a, const Instruction& b, Between kind) {
  const BarrierSet& others = barriersBefore(b, kind);
  return llvm::any_of(barriersBefore(a, kind), [&](const Instruction* barrier) { return others.contains(barrier); });
}

}  // namespace warpsafe
