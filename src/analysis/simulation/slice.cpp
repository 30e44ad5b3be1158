#include "analysis/simulation/slice.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "analysis/simulation/access.h"
#include "analysis/simulation/kept_taints.h"

namespace warpsafe {

using llvm::BasicBlock;
using llvm::Instruction;

namespace {

/// The parameters and variables that a pointer is derived from, and null for any other source.
llvm::SmallVector<const llvm::Value*> basesOf(const llvm::Value* pointer) {
  llvm::SmallVector<const llvm::Value*> bases;
  llvm::getUnderlyingObjects(pointer, bases, nullptr, /*MaxLookup=*/0);
  for (const llvm::Value*& base : bases)
    if (llvm::isa<Instruction>(base)) base = nullptr;
  return bases;
}

}  // namespace

Slice::Slice(const KernelModel& model, const Focus& focus, Options options)
    : model_(model), focus_(focus), options_(options) {
  for (const BasicBlock* block : model.flow.blocks()) {
    if (const BasicBlock* anchor = model.flow.anchor(block)) followers_[anchor] = block;
    for (const Instruction& instruction : *block) seed(instruction);
  }
  if (llvm::any_of(focus.buffers, [&](unsigned buffer) { return model.objects[buffer].isDynamic; }))
    need(model.instance.sharedBytes());
  if (options.followsValues) seedUses();
  do {
    propagate();
    addWritersAndBranches();
  } while (!todo_.empty());
  for (const BasicBlock* block : model.flow.blocks()) {
    std::vector<const Instruction*>& steps = steps_[block];
    for (const Instruction& instruction : *block)
      if (runs(&instruction) && !instruction.isTerminator() && !llvm::isa<llvm::PHINode>(instruction))
        steps.push_back(&instruction);
  }
}

bool Slice::watches(const llvm::Value* pointer) const {
  return llvm::any_of(model_.objects.targets(pointer),
                      [&](unsigned object) { return focus_.buffers.contains(object); });
}

void Slice::seed(const Instruction& instruction) {
  const BasicBlock* block = instruction.getParent();
  const bool orders = options_.followsMemory || !focus_.buffers.empty();
  if (const std::optional<SyncOp> op = syncOpOf(instruction)) {
    if ((op->ordersMemory() && orders) || focus_.unmet.contains(&instruction) ||
        focus_.unsourced.contains(&instruction))
      run(instruction);
  } else if (llvm::isa<llvm::AssumeInst>(instruction)) {
    // A trial must keep every assertion. A proof can do without those that would cost it a loop.
    if (options_.followsMemory || !model_.flow.loopOf(block)) run(instruction);
  } else if (instruction.isTerminator()) {
    if (!model_.flow.passesOn(block)) run(instruction);
  } else if (focus_.counted.contains(&instruction) ||
             (!focus_.buffers.empty() && orderingOf(instruction) != Ordering::None)) {
    run(instruction);
  }
  for (const MemoryOp& op : memoryOpsOf(instruction)) {
    if (!watches(op.pointer)) continue;
    run(instruction);
    if (options_.followsValues) need(contentOf(model_, instruction, op));
  }
}

/// Takes in every place at which a value that may be undefined is used.
void Slice::seedUses() {
  llvm::SetVector<const Instruction*> carriers;
  for (const BasicBlock* block : model_.flow.blocks())
    for (const Instruction& instruction : *block)
      if (focus_.unsourced.contains(&instruction) ||
          llvm::any_of(memoryOpsOf(instruction), [&](const MemoryOp& op) { return op.reads && watches(op.pointer); }))
        carriers.insert(&instruction);
  llvm::DenseMap<unsigned, std::vector<const Instruction*>> readers;
  for (const BasicBlock* block : model_.flow.blocks()) {
    for (const Instruction& instruction : *block) {
      for (const MemoryOp& op : memoryOpsOf(instruction))
        for (const unsigned object : op.reads ? model_.objects.targets(op.pointer) : llvm::ArrayRef<unsigned>())
          readers[object].push_back(&instruction);
      if (describeOpaqueCall(instruction))
        for (const llvm::Value* operand : operandsOf(instruction))
          for (const unsigned object : model_.objects.reachableFrom(operand)) readers[object].push_back(&instruction);
    }
  }
  for (size_t index = 0; index < carriers.size(); ++index) {
    for (const llvm::User* each : carriers[index]->users()) {
      const auto* user = llvm::cast<Instruction>(each);
      if (!model_.flow.isLive(user->getParent())) continue;
      if (keptValue(model_, *user) == carriers[index]) {
        need(user);
        for (const unsigned holder : model_.objects.targets(memoryOpsOf(*user).front().pointer)) {
          objectsRead_.insert(holder);  // so that the stores which replace the value run too
          for (const Instruction* reader : std::exchange(readers[holder], {})) {
            carriers.insert(reader);
            need(reader);
          }
        }
      } else if (user->isTerminator() || !memoryOpsOf(*user).empty() ||
                 (user->mayHaveSideEffects() && !syncOpOf(*user) && !isPure(*user))) {
        need(carriers[index]);
        run(*user);
      } else {
        carriers.insert(user);
      }
    }
  }
}

void Slice::need(const llvm::Value* value) {
  const auto* instruction = llvm::dyn_cast_or_null<Instruction>(value);
  if (!instruction || !needed_.insert(value).second) return;
  run_.insert(instruction);
  todo_.push_back(instruction);
}

void Slice::run(const Instruction& instruction) {
  if (run_.insert(&instruction).second) todo_.push_back(&instruction);
}

void Slice::propagate() {
  while (!todo_.empty()) {
    const Instruction& instruction = *todo_.back();
    todo_.pop_back();
    const auto ops = memoryOpsOf(instruction);
    const std::optional<SyncOp> sync = syncOpOf(instruction);
    for (const MemoryOp& op : ops) {
      for (const llvm::Value* part : {op.pointer, op.length, op.stride}) need(part);
      if (!op.reads || !needs(&instruction)) continue;
      for (const unsigned object : model_.objects.targets(op.pointer))
        if (options_.followsMemory || model_.objects[object].space == Objects::Space::Local)
          objectsRead_.insert(object);
      if (model_.objects.mayPointTo(op.pointer, Objects::Space::Global)) basesRead_.insert_range(basesOf(op.pointer));
    }
    if (sync)
      for (const llvm::Value* part : {sync->id, sync->count, sync->mask, sync->lane, sync->clamp}) need(part);
    // An unknown call's result is unknown whatever goes in, but an undefined value would pass through it.
    const bool isOpaque = !sync && ops.empty() && llvm::isa<llvm::CallBase>(instruction) && !isPure(instruction) &&
                          !llvm::isa<llvm::AssumeInst>(instruction);
    if ((isOpaque && !options_.followsValues) || ((sync || !ops.empty()) && !needs(&instruction)) ||
        (!ops.empty() && ops[0].rows))
      continue;
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
      for (const auto [value, from] : llvm::zip(phi->incoming_values(), phi->blocks()))
        if (model_.flow.passesOn(from)) need(value);
    } else {
      for (const llvm::Value* operand : operandsOf(instruction)) need(operand);
    }
  }
}

bool Slice::feedsLoad(const llvm::Value* pointer) const {
  return llvm::any_of(model_.objects.targets(pointer), [&](unsigned object) {
    // In a trial, each pointer that the kernel is given has an allocation of its own.
    return objectsRead_.contains(object) &&
           (object != Objects::kGlobal ||
            llvm::any_of(basesOf(pointer), [&](const llvm::Value* base) { return basesRead_.contains(base); }));
  });
}

void Slice::addWritersAndBranches() {
  const Flow& flow = model_.flow;
  const auto isRead = [&](unsigned object) { return objectsRead_.contains(object); };
  llvm::DenseMap<const BasicBlock*, unsigned> busyBefore;  // how many earlier blocks matter
  unsigned busy = 0;
  for (const BasicBlock* block : flow.blocks()) {
    busyBefore[block] = busy;
    bool matters = false;
    for (const Instruction& instruction : *block) {
      if (!objectsRead_.empty() && instruction.mayWriteToMemory() && !needs(&instruction)) {
        const auto ops = memoryOpsOf(instruction);
        if (!ops.empty() && ops.back().writes && feedsLoad(ops.back().pointer)) need(&instruction);
        if (describeOpaqueCall(instruction) && llvm::any_of(operandsOf(instruction), [&](const llvm::Value* operand) {
              return llvm::any_of(model_.objects.reachableFrom(operand), isRead);
            }))
          run(instruction);
      }
      matters |= runs(&instruction);
    }
    busy += matters;
  }

  shortcuts_.clear();
  const BasicBlock* skippedUpTo = nullptr;
  const auto& blocks = flow.blocks();
  for (size_t index = 0; index < blocks.size(); ++index) {
    const BasicBlock* block = blocks[index];
    if (skippedUpTo && flow.position(block) < flow.position(skippedUpTo)) continue;
    const BasicBlock* follower = followers_.lookup(block);
    const bool isIdle = follower && busyBefore[follower] == busyBefore[blocks[index + 1]] &&
                        !runs(block->getTerminator()) &&
                        llvm::none_of(follower->phis(), [&](const llvm::PHINode& phi) { return needs(&phi); });
    if (isIdle) {
      shortcuts_[block] = follower;
      // Blocks of another arm may stand in between.
      const auto between =
          llvm::ArrayRef(blocks).drop_front(index).take_until([&](const BasicBlock* each) { return each == follower; });
      if (llvm::all_of(between, [&](const BasicBlock* each) { return flow.dominates(block, each); }))
        skippedUpTo = follower;
    } else if (conditionOf(block)) {
      run(*block->getTerminator());
    }
  }
}

}  // namespace warpsafe
