#include "analysis/rules/notes.h"

#include <llvm/IR/IntrinsicInst.h>

#include "kernel/library_waits.h"
#include "kernel/memory_op.h"

namespace warpsafe {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using BarrierSet = llvm::DenseSet<const Instruction*>;

/// What a block's threads can do between one barrier and the nearest others in one direction.
class Stretch {
 public:
  Stretch(const KernelModel& model, const Instruction& barrier, bool forward, const BarrierSet& idle)
      : model_(model), forward_(forward), barrier_(barrier), idle_(idle) {
    walk(barrier.getParent(), forward ? barrier.getNextNode() : barrier.getPrevNode());
    while (!todo_.empty() && !isUnknown_) {
      const BasicBlock* block = todo_.pop_back_val();
      walk(block, forward ? &block->front() : &block->back());
    }
  }

  bool writesWhatIsTouchedBy(const Stretch& other) const {
    return isUnknown_ || llvm::any_of(written_, [&](unsigned object) { return other.touched_.contains(object); });
  }

 private:
  void walk(const BasicBlock* block, const Instruction* at) {
    for (; at; at = forward_ ? at->getNextNode() : at->getPrevNode()) {
      const std::optional<SyncOp> op = syncOpOf(*at);
      if (op && op->isBarrier() && !op->isNamed() && at != &barrier_ && !idle_.contains(at)) return;
      isUnknown_ |= (op && op->isNamed()) || isGridBarrier(*at) || orderingOf(*at) != Ordering::None ||
                    (at->mayHaveSideEffects() && describeOpaqueCall(*at));
      for (const MemoryOp& access : memoryOpsOf(*at)) {
        isUnknown_ |= access.async;
        for (const unsigned object : model_.objects.targets(access.pointer)) {
          if (model_.objects[object].space == Objects::Space::Local) continue;
          touched_.insert(object);
          if (access.writes) written_.insert(object);
        }
      }
    }
    const auto add = [&](const BasicBlock* next) {
      if (seen_.insert(next).second) todo_.push_back(next);
    };
    if (forward_ && model_.flow.passesOn(block)) llvm::for_each(successors(block), add);
    // The other threads may have taken any arm of a branch that lies behind.
    if (!forward_)
      for (const BasicBlock* before : predecessors(block))
        if (model_.flow.isLive(before)) add(before);
  }

  const KernelModel& model_;
  bool forward_;
  const Instruction& barrier_;
  const BarrierSet& idle_;
  llvm::SmallVector<const BasicBlock*> todo_;
  llvm::DenseSet<const BasicBlock*> seen_;
  llvm::DenseSet<unsigned> touched_, written_;
  bool isUnknown_ = false;
};

}  // namespace

std::vector<Finding> earlyExits(const Narrator& narrator, SyncProof& proof) {
  const KernelModel& model = narrator.model();
  const auto last = llvm::find_if(llvm::reverse(model.syncOps), [](const SyncOp& op) { return op.isBarrier(); });
  std::vector<Finding> notes;
  if (last == model.syncOps.rend()) return notes;
  const Uniformity& uniformity = proof.uniformity(Scope::Block);
  for (const BasicBlock* branch : uniformity.splits()) {
    const llvm::Loop* loop = model.flow.loopOf(branch);
    if (model.flow.position(branch) >= model.flow.position(last->call->getParent()) &&
        !(loop && loop->contains(last->call)))
      continue;
    for (const auto [index, side] : llvm::enumerate(model.flow.split(branch).sides)) {
      if (!uniformity.excuses(side) || !proof.canPart(branch, index)) continue;
      Finding& note =
          notes.emplace_back(narrator.begin(Rule::EarlyExit, *branch->getTerminator(), "some threads go on to return"));
      note.level = Level::Note;
      note.message = "threads that return here are excused from the barriers that follow";
      note.help = "this is safe as long as the other threads need nothing more from them";
    }
  }
  return notes;
}

Finding sameValueWrite(const Narrator& narrator, const Hazard& hazard) {
  Finding note = narrator.begin(Rule::SameValueWrite, *hazard.at, "stores to " + narrator.element(hazard));
  note.level = Level::Note;
  const std::string name = "`" + narrator.bufferName(hazard.subject) + "`";
  if (hazard.fault == Fault::StoreFromLoad) {
    note.message =
        "nothing orders this store to " + name + " after another lane's load, but it is computed from that load";
    narrator.point(note, *hazard.other, "this load reaches it through warp calls");
  } else {
    note.message = "several threads store the same value to one slot of " + name;
    narrator.point(note, *hazard.other, "and so does this");
  }
  return note;
}

BarrierSet idleBarriers(const KernelModel& model) {
  BarrierSet idle;
  for (const SyncOp& op : model.syncOps) {
    if (op.kind != SyncKind::Barrier || op.isNamed()) continue;
    const Stretch before(model, *op.call, false, idle), after(model, *op.call, true, idle);
    if (!before.writesWhatIsTouchedBy(after) && !after.writesWhatIsTouchedBy(before)) idle.insert(op.call);
  }
  return idle;
}

Finding idleBarrier(const Location& at) {
  return {.rule = Rule::IdleBarrier,
          .level = Level::Note,
          .message = "this barrier orders nothing, in shared or in global memory",
          .primary = {at, "nothing that is written on one side of it is touched on the other"},
          .help = "it can be removed",
          .cause = at};
}

}  // namespace warpsafe
