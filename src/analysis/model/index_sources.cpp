#include "analysis/model/index_sources.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "analysis/model/control.h"
#include "analysis/model/kernel_model.h"
#include "kernel/memory_op.h"

namespace warpsafe {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using Space = Objects::Space;

/// Whether it keeps its result in a fixed range, however large its operand grows: `i % 2`, `stage ^ 1`, `1 - front`.
bool wrapsRound(const Instruction& instruction) {
  using namespace llvm::PatternMatch;
  return match(&instruction, m_And(m_Value(), m_NonNegative())) ||
         match(&instruction, m_IRem(m_Value(), m_Constant())) || match(&instruction, m_Xor(m_Value(), m_One())) ||
         match(&instruction, m_Sub(m_One(), m_Value()));
}

/// Such as `threadIdx.x` and `%warpid`, which are no data even where their values are not known.
bool readsRegister(const Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call && call->arg_empty();
}

bool isConstantTable(const llvm::Value* pointer) {
  const auto* table = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(pointer));
  return table && table->isConstant() && table->hasDefinitiveInitializer();
}

}  // namespace

const IndexSources::Counters& IndexSources::countersOf(const llvm::Value* value) {
  const auto [known, fresh] = counters_.try_emplace(value);
  Counters& counters = known->second;
  if (!fresh) return counters;
  const auto isComputed = [](const Instruction& each) { return isPure(each) || llvm::isa<llvm::PHINode>(each); };
  for (const llvm::Value* part : dependenciesOf(value, isComputed)) {
    if (const std::optional<unsigned> axis = threadIndexAxis(*part)) counters.threadAxes |= 1U << *axis;
    if (const std::optional<unsigned> axis = blockIndexAxis(*part)) counters.blockAxes |= 1U << *axis;
  }
  const auto mayGrow = [&](const Instruction& each) { return isComputed(each) && !wrapsRound(each); };
  for (const llvm::Value* part : dependenciesOf(value, mayGrow)) {
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(part);
    if (!phi || !model_.flow.isHeader(phi->getParent())) continue;
    const auto* next = llvm::dyn_cast<Instruction>(
        phi->getIncomingValueForBlock(model_.flow.loopOf(phi->getParent())->getLoopLatch()));
    if (!next || !wrapsRound(*next)) counters.loops.insert(phi->getParent());
  }
  return counters;
}

IndexSources::Limit IndexSources::limitBy(const BasicBlock* branch, const Counters& index, const BasicBlock* block) {
  const Counters& tested = countersOf(conditionOf(branch));
  const bool sharesThread = (tested.threadAxes & index.threadAxes) != 0 && (tested.blockAxes & ~index.blockAxes) == 0;
  const bool sharesBlock = (tested.blockAxes & index.blockAxes) != 0;
  // Whatever ends a loop that does not test its counters limits them, as `while (x[i] != 0) s[n++] = ...` does.
  const Flow& flow = model_.flow;
  const auto ends = [&](const llvm::Loop* loop, const BasicBlock* each) {
    return loop->contains(each) && flow.isLive(each) && conditionOf(each) &&
           (loop->isLoopExiting(each) || flow.split(each).sides[0].exits || flow.split(each).sides[1].exits);
  };
  const bool endsUncountedLoop = llvm::any_of(index.loops, [&](const BasicBlock* header) {
    const llvm::Loop* loop = flow.loopOf(header);
    return ends(loop, branch) && llvm::none_of(loop->blocks(), [&](const BasicBlock* each) {
             return ends(loop, each) && countersOf(conditionOf(each)).loops.contains(header);
           });
  });
  if (endsUncountedLoop) return Limit::OfCounter;
  const bool sharesCounter =
      llvm::any_of(index.loops, [&](const BasicBlock* header) { return tested.loops.contains(header); });
  if (!sharesThread && !sharesBlock && !sharesCounter) return Limit::None;
  const Split& split = flow.split(branch);
  const bool standsInWay =
      split.covers(block) || ((split.sides[0].exits || split.sides[1].exits) && flow.dominates(branch, block));
  return !standsInWay ? Limit::None : sharesCounter ? Limit::OfCounter : Limit::OfThread;
}

bool IndexSources::addStoredValues(const Instruction& load, ValueSet& parts) const {
  const Objects& objects = model_.objects;
  const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&load);
  if (!pointer || isConstantTable(pointer)) return pointer != nullptr;
  if (!objects.onlyPointsTo(pointer, Space::Local)) return false;
  const auto isRead = [&](unsigned object) { return llvm::is_contained(objects.targets(pointer), object); };
  for (const BasicBlock* block : model_.flow.blocks()) {
    for (const Instruction& writer : *block) {
      const auto isHanded = [&](const llvm::Value* operand) { return llvm::any_of(objects.targets(operand), isRead); };
      if (!writer.mayWriteToMemory() || llvm::none_of(writer.operand_values(), isHanded)) continue;
      const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&writer);
      if (copy && (!isHanded(copy->getRawDest()) || isConstantTable(copy->getRawSource()))) continue;
      if (!llvm::isa<llvm::StoreInst, llvm::MemSetInst>(writer)) return false;
      parts.insert_range(writer.operand_values());
    }
  }
  return true;
}

Sources IndexSources::sourcesOf(const llvm::Value* value) {
  Sources sources;
  ValueSet parts;
  parts.insert(value);
  for (size_t index = 0; index < parts.size(); ++index) {
    if (const auto* input = llvm::dyn_cast<llvm::Argument>(parts[index]); input && !input->getType()->isPointerTy())
      (isLost(*input) ? sources.lostSize : sources.openSize) = true;
    const auto* part = llvm::dyn_cast<Instruction>(parts[index]);
    if (!part || readsRegister(*part) || llvm::isa<llvm::AllocaInst>(part)) continue;
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(part);
    if (!phi && !isPure(*part) && !syncOpOf(*part) && !addStoredValues(*part, parts)) {
      sources.data = true;
      continue;
    }
    // What picks an index counts, as the comparisons of a search do. What picks one of several pointers does not.
    const bool picksPointer = part->getType()->isPointerTy() && llvm::isa<llvm::PHINode, llvm::SelectInst>(part);
    parts.insert_range(llvm::drop_begin(operandsOf(*part), picksPointer && !phi));
    if (phi && !picksPointer) parts.insert_range(choosersOf(*phi, model_.flow));
  }
  return sources;
}

void IndexSources::addIndex(const llvm::Value* value, const BasicBlock* block, Bounding& bounding) {
  bounding.ofIndex.include(sourcesOf(value));
  const Counters& index = countersOf(value);
  for (const BasicBlock* branch : model_.flow.blocks()) {
    const Limit limit = conditionOf(branch) ? limitBy(branch, index, block) : Limit::None;
    if (limit == Limit::None) continue;
    const Sources tested = sourcesOf(conditionOf(branch));
    (limit == Limit::OfCounter ? bounding.ofCounterLimits : bounding.ofThreadLimits).include(tested);
    bounding.hasFixedThreadLimit |= countersOf(conditionOf(branch)).threadAxes != 0 && !tested.any();
  }
}

Bounding IndexSources::of(const llvm::Value* value, const BasicBlock* block) {
  Bounding bounding;
  addIndex(value, block, bounding);
  return bounding;
}

Bounding IndexSources::of(const Instruction& access) {
  if (const auto known = accesses_.find(&access); known != accesses_.end()) return known->second;
  const Objects& objects = model_.objects;
  Bounding all;
  for (const MemoryOp& op : memoryOpsOf(access)) {
    if (!objects.mayPointTo(op.pointer, Space::Shared)) continue;
    addIndex(op.pointer, access.getParent(), all);
    const bool isDynamic =
        llvm::any_of(objects.targets(op.pointer), [&](unsigned object) { return objects[object].isDynamic; });
    for (const llvm::Value* size : {op.length, op.stride, isDynamic ? model_.instance.sharedBytes() : nullptr})
      if (size) all.ofIndex.include(sourcesOf(size));
  }
  return accesses_[&access] = all;
}

}  // namespace warpsafe
