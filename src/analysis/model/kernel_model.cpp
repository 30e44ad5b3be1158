#include "analysis/model/kernel_model.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicInst.h>

#include <bit>

#include "kernel/hidden_effects.h"
#include "kernel/library_waits.h"
#include "kernel/memory_op.h"
#include "kernel/polls.h"

namespace warpsafe {
namespace {

/// The value that a witness gives to a parameter that nothing constrains.
uint64_t ordinaryValue(const llvm::Argument& parameter, const Objects& objects) {
  constexpr uint64_t kSize = 256;
  const llvm::Type* type = parameter.getType();
  if (type->isPointerTy()) return objects.addressOf(&parameter);
  if (type->isFloatTy()) return std::bit_cast<uint32_t>(0.5F);
  if (type->isDoubleTy()) return std::bit_cast<uint64_t>(0.5);
  return type->getPrimitiveSizeInBits() > 8 ? kSize : 1;
}

}  // namespace

KernelModel::KernelModel(const Instance& instance, const Flow& flow, Solver& solver)
    : instance(instance),
      flow(flow),
      objects(flow),
      intervals(flow),
      semantics(terms, objects, instance.body->getDataLayout()) {
  evaluateHost();
  if (!instance.runsKernel) return;
  scanBlocks();
  findFlags();
  globalWrites = std::make_unique<GlobalWrites>(*this, solver);
  indexSources = std::make_unique<IndexSources>(*this);
  for (unsigned axis = 0; axis < 3; ++axis) {
    const Term size = gridSize(axis);
    const uint64_t greatest = size.isConstant() ? size.offset : axis == 0 ? INT32_MAX : UINT16_MAX;
    blockIndex[axis] = terms.boundedSymbol(32, std::max<uint64_t>(greatest, 1) - 1);
    facts.push_back(terms.binary(Op::ULt, blockIndex[axis], size));
  }
  std::erase(facts, Term::truth(true));
  for (const Term fact : facts) terms.learn(fact);
}

void KernelModel::evaluateHost() {
  for (const llvm::Argument& parameter : instance.body->args())
    hostValues_[&parameter] = terms.symbol(semantics.widthOf(parameter.getType()), ordinaryValue(parameter, objects));
  for (const llvm::Value* size : instance.shapeCall->args())
    if (const auto* constant = llvm::dyn_cast<llvm::Constant>(size)) hostValues_[size] = semantics.constant(constant);
  // This takes in the kernel's own assertions about its arguments too.
  for (const llvm::Instruction& instruction : instance.body->getEntryBlock()) {
    const bool assumes = llvm::isa<llvm::AssumeInst>(instruction);
    if (!assumes && !isPure(instruction)) continue;
    llvm::SmallVector<Term, 4> operands;
    for (const llvm::Value* operand : operandsOf(instruction)) {
      const auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
      if (const std::optional<Term> term = constant ? semantics.constant(constant) : hostValue(operand))
        operands.push_back(*term);
    }
    if (operands.size() != llvm::range_size(operandsOf(instruction))) continue;
    if (assumes)
      facts.push_back(operands[0]);
    else
      hostValues_[&instruction] = semantics.evaluate(instruction, operands);
  }
  for (const llvm::Value* size : instance.shapeCall->args())
    if (!hostValue(size)) hostValues_[size] = terms.symbol(semantics.widthOf(size->getType()), 1);
}

/// For `n - 1` and the like: that the parameter is not so extreme that the sum, which is signed, overflows.
std::optional<Term> KernelModel::avoidsOverflow(const llvm::Instruction& instruction) {
  constexpr int64_t kSmall = 1 << 12;
  const bool isSum =
      instruction.getOpcode() == llvm::Instruction::Add || instruction.getOpcode() == llvm::Instruction::Sub;
  const auto* amount =
      isSum && instruction.hasNoSignedWrap() ? llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1)) : nullptr;
  if (!amount || !llvm::isa<llvm::Argument>(instruction.getOperand(0)) || amount->getBitWidth() != 32 ||
      std::abs(amount->getSExtValue()) > kSmall)
    return std::nullopt;
  const int64_t added =
      instruction.getOpcode() == llvm::Instruction::Add ? amount->getSExtValue() : -amount->getSExtValue();
  const Term input = *hostValue(instruction.getOperand(0));
  return added > 0 ? terms.binary(Op::SLt, input, INT32_MAX - added + 1)
                   : !terms.binary(Op::SLt, input, INT32_MIN - added);
}

void KernelModel::scanBlocks() {
  accesses_.resize(objects.size());
  unsigned count = 0;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> atEnd;
  for (const llvm::BasicBlock* block : flow.blocks()) {
    llvm::SmallVector<unsigned> before;
    for (const llvm::BasicBlock* from : predecessors(block))
      if (flow.passesOn(from)) before.push_back(atEnd.lookup(from));
    unsigned version = !flow.isHeader(block) && !before.empty() && llvm::all_equal(before) ? before[0] : ++count;
    for (const llvm::Instruction& instruction : *block) {
      const std::optional<SyncOp> op = syncOpOf(instruction);
      if (op && op->kind != SyncKind::ActiveMask) syncOps.push_back(*op);
      for (const MemoryOp& access : memoryOpsOf(instruction))
        for (const unsigned object : objects.targets(access.pointer))
          if (objects[object].space == Objects::Space::Shared) accesses_[object].push_back(&instruction);
      if (isGridBarrier(instruction)) gridBarriers.push_back(&instruction);
      if (const std::optional<HiddenEffects> effects = hiddenEffectsOf(instruction))
        hasUnfollowedWait |= effects->mayWait;
      if (const std::optional<Term> fact = avoidsOverflow(instruction); fact && !llvm::is_contained(facts, *fact))
        facts.push_back(*fact);
      if (llvm::isa<llvm::LoadInst>(instruction)) versions_[&instruction] = version;
      if (op ? op->ordersMemory()
             : instruction.mayWriteToMemory() && !isPure(instruction) && !llvm::isa<llvm::AssumeInst>(instruction))
        version = ++count;
    }
    atEnd[block] = version;
  }
  hasNamedBarrier = llvm::any_of(syncOps, [&](const SyncOp& op) {
    const auto isTwin = [&](const SyncOp& other) { return &other != &op && other.isNamed() && mayShareId(op, other); };
    return op.count || (op.isNamed() && llvm::any_of(syncOps, isTwin));
  });
}

void KernelModel::findFlags() {
  std::optional<Polls> all;
  for (const std::vector<const llvm::Instruction*>& accesses : accesses_) {
    if (llvm::none_of(accesses, [](const llvm::Instruction* each) { return each->isVolatile(); })) continue;
    if (!all) all = findPolls(*instance.body, flow, Steering(*instance.body));
    const auto polls =
        llvm::filter_to_vector(accesses, [&](const llvm::Instruction* each) { return all->contains(each); });
    if (polls.empty()) continue;
    flagAccesses_.insert_range(polls);
    for (const llvm::Instruction* access : accesses)
      if (llvm::isa<llvm::StoreInst>(access) && access->isVolatile()) flagAccesses_.insert(access);
  }
}

std::optional<Term> KernelModel::hostValue(const llvm::Value* value) const {
  const auto known = hostValues_.find(value);
  return known == hostValues_.end() ? std::nullopt : std::optional(known->second);
}

llvm::SmallVector<Term, 4> KernelModel::hostOperands(const llvm::Instruction& instruction) {
  return llvm::map_to_vector<4>(operandsOf(instruction), [&](const llvm::Value* operand) {
    const auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
    return constant ? semantics.constant(constant) : *hostValue(operand);
  });
}

Term KernelModel::threadCount() {
  return terms.binary(Op::Mul, blockSize(0), terms.binary(Op::Mul, blockSize(1), blockSize(2)));
}

Model KernelModel::modest(Solver& solver, llvm::ArrayRef<Term> goals, std::vector<Term> known, Model model) {
  constexpr uint64_t kModest = 1 << 17;
  Term small = terms.binary(Op::ULt, blockIndex[0], kModest);
  for (const llvm::Argument& parameter : instance.body->args()) {
    if (!parameter.getType()->isIntegerTy() || parameter.getType()->getIntegerBitWidth() < 32) continue;
    known.push_back(terms.binary(Op::ULt, *hostValue(&parameter), kModest));
    small = terms.both(small, known.back());
  }
  if (evaluate(terms, small, model)) return model;
  known.push_back(terms.binary(Op::ULt, blockIndex[0], kModest));
  Answer answer = solver.check(terms, goals, known);
  return answer.isPossible() ? std::move(answer.model) : std::move(model);
}

void KernelModel::makeExact(Model& inputs) {
  for (const llvm::Instruction& instruction : instance.body->getEntryBlock()) {
    const std::optional<Term> result = hostValue(&instruction);
    if (!result || terms.node(*result).op != Op::Apply || result->offset != 0) continue;
    llvm::SmallVector<Term, 4> operands = hostOperands(instruction);
    for (Term& operand : operands) operand = Term::of(operand.width, evaluate(terms, operand, inputs));
    if (const Term exact = semantics.evaluate(instruction, operands); exact.isConstant())
      inputs[result->node] = exact.offset;
  }
}

// A volatile shared slot that changed between two threads' loads would be a race, which is another rule's to find.
bool KernelModel::watchesOthers(const llvm::LoadInst& load) const {
  // A named barrier or a barrier object can order a store between two warps' turns at one load, with no race.
  if ((hasNamedBarrier || hasUnfollowedWait) && objects.mayPointTo(load.getPointerOperand(), Objects::Space::Shared))
    return true;
  return load.isAtomic() || isFlagAccess(load) ||
         (load.isVolatile() && objects.mayPointTo(load.getPointerOperand(), Objects::Space::Global));
}

}  // namespace warpsafe
