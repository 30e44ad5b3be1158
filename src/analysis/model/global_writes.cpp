#include "analysis/model/global_writes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include "analysis/model/kernel_model.h"
#include "kernel/memory_op.h"

namespace warpsafe {
namespace {

using llvm::Instruction;
using Space = Objects::Space;

/// The values of any one thread of a given block. All that is not plain arithmetic on the launch is unknown.
class AnyThread {
 public:
  AnyThread(KernelModel& model, const std::array<Term, 3>& blockIndex) : model_(model), blockIndex_(blockIndex) {}

  Term valueOf(const llvm::Value* value, unsigned depth = 0) {
    constexpr unsigned kMaxDepth = 30;
    if (const auto* constant = llvm::dyn_cast<llvm::Constant>(value)) return model_.semantics.constant(constant);
    if (const std::optional<Term> fromHost = model_.hostValue(value)) return *fromHost;
    if (const std::optional<unsigned> axis = blockIndexAxis(*value)) return blockIndex_[*axis];
    if (const auto known = values_.find(value); known != values_.end()) return known->second;
    const auto& instruction = llvm::cast<Instruction>(*value);
    if (threadIndexAxis(instruction)) return values_[value] = model_.terms.boundedSymbol(32, kMaxThreads - 1);
    if (depth == kMaxDepth || !isPure(instruction))
      return values_[value] = model_.terms.symbol(model_.semantics.widthOf(value->getType()));
    llvm::SmallVector<Term, 4> operands;
    for (const llvm::Value* operand : operandsOf(instruction)) operands.push_back(valueOf(operand, depth + 1));
    return values_[value] = model_.semantics.evaluate(instruction, operands);
  }

 private:
  KernelModel& model_;
  std::array<Term, 3> blockIndex_;
  llvm::DenseMap<const llvm::Value*, Term> values_;
};

bool isReadOnly(const llvm::Value* root) {
  const auto* variable = llvm::dyn_cast_or_null<llvm::GlobalVariable>(root);
  return variable && (variable->isConstant() || variable->getAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_CONST);
}

}  // namespace

GlobalWrites::GlobalWrites(KernelModel& model, Solver& solver) : model_(model), solver_(solver) {
  const auto add = [&](const Instruction& instruction, const llvm::Value* pointer, std::optional<uint64_t> size) {
    if (model.objects.mayPointTo(pointer, Space::Global))
      writes_.push_back({&instruction, pointer, size, originsOf(pointer)});
  };
  for (const llvm::BasicBlock* block : model.flow.blocks()) {
    for (const Instruction& instruction : *block) {
      if (!instruction.mayWriteToMemory()) continue;
      for (const MemoryOp& op : memoryOpsOf(instruction))
        if (op.writes) add(instruction, op.pointer, op.length || op.rows ? std::nullopt : std::optional(op.size));
      if (!describeOpaqueCall(instruction)) continue;
      for (const llvm::Value* operand : operandsOf(instruction)) {
        const auto* address = llvm::dyn_cast<llvm::PtrToIntOperator>(operand);
        add(instruction, address ? address->getPointerOperand() : operand, std::nullopt);
      }
    }
  }
}

GlobalWrites::Origins GlobalWrites::originsOf(const llvm::Value* pointer, unsigned depth) const {
  // A list that is walked in a loop leads back to its own load.
  constexpr unsigned kMaxDepth = 3;
  llvm::SmallVector<const llvm::Value*> bases;
  llvm::getUnderlyingObjects(pointer, bases, nullptr, /*MaxLookup=*/0);
  Origins origins;
  for (const llvm::Value* base : bases) {
    if (!model_.objects.mayPointTo(base, Space::Global)) continue;
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(base);
    if (!load || depth == kMaxDepth || !model_.objects.onlyPointsTo(load->getPointerOperand(), Space::Global)) {
      origins.push_back({llvm::isa<llvm::Argument, llvm::GlobalVariable>(base) ? base : nullptr});
      continue;
    }
    int64_t offset = 0;
    const llvm::Value* holder =
        llvm::GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout());
    for (Origin origin : originsOf(load->getPointerOperand(), depth + 1)) {
      if (origin.loads++ == 0 && holder == origin.root) origin.member = offset;
      origins.push_back(origin);
    }
  }
  return origins;
}

bool GlobalWrites::mayShare(const Origins& a, const Origins& b) {
  return llvm::any_of(a, [&](const Origin& x) {
    return llvm::any_of(b, [&](const Origin& y) {
      if ((x.loads == 0 && isReadOnly(x.root)) || (y.loads == 0 && isReadOnly(y.root))) return false;
      if (!x.root || !y.root) return true;
      return x.root == y.root && x.loads == y.loads && (!x.member || !y.member || x.member == y.member);
    });
  });
}

bool GlobalWrites::mayReach(const llvm::Value* pointer) const {
  const Origins origins = originsOf(pointer);
  return llvm::any_of(writes_, [&](const Write& write) { return mayShare(origins, write.origins); });
}

bool GlobalWrites::mayChange(const llvm::LoadInst& load) {
  if (writes_.empty() || !model_.objects.mayPointTo(load.getPointerOperand(), Space::Global)) return false;
  if (const auto known = changes_.find(&load); known != changes_.end()) return known->second;
  const Origins origins = originsOf(load.getPointerOperand());
  const bool changes = llvm::any_of(writes_, [&](const Write& write) {
    if (!mayShare(origins, write.origins)) return false;
    return (model_.intervals.share(load, *write.instruction, Intervals::Between::BlockBarriers) &&
            mayOverlap(load, write, true)) ||
           (model_.intervals.share(load, *write.instruction, Intervals::Between::GridBarriers) &&
            mayOverlap(load, write, false));
  });
  const auto mayOverlapOthers = [](const Origin& each) { return each.loads > 0 || !isReadOnly(each.root); };
  const auto isApart = [&](const Write& write) { return !mayShare(origins, write.origins); };
  if (!changes && llvm::any_of(origins, mayOverlapOthers) && llvm::any_of(writes_, isApart))
    assumedApart_.insert(&load);
  return changes_[&load] = changes;
}

bool GlobalWrites::mayOverlap(const llvm::LoadInst& load, const Write& write, bool inOneBlock) {
  Terms& terms = model_.terms;
  std::vector<Term> facts = model_.facts;
  std::array<Term, 3> writersBlock = model_.blockIndex;
  Term isPlaced = Term::truth(inOneBlock);
  for (unsigned axis = 0; axis < 3 && !inOneBlock; ++axis) {
    writersBlock[axis] = terms.boundedSymbol(32, terms.range(model_.blockIndex[axis]).getUnsignedMax().getZExtValue());
    facts.push_back(terms.binary(Op::ULt, writersBlock[axis], model_.gridSize(axis)));
    isPlaced = terms.either(isPlaced, !terms.equal(writersBlock[axis], model_.blockIndex[axis]));
  }
  if (isPlaced.isFalse() || !write.size) return !isPlaced.isFalse();
  const Term read = terms.resize(AnyThread(model_, model_.blockIndex).valueOf(load.getPointerOperand()), 64);
  const Term written = terms.resize(AnyThread(model_, writersBlock).valueOf(write.pointer), 64);
  const uint64_t readSize = memoryOpsOf(load).front().size;
  const Term overlaps =
      terms.binary(Op::ULt, terms.subtract(read, written).plus(readSize - 1), readSize + *write.size - 1);
  return !solver_.check(terms, {isPlaced, overlaps}, facts).isImpossible();
}

}  // namespace warpsafe
