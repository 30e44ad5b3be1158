#include "analysis/proof/uniformity.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include <bit>

#include "kernel/memory_op.h"

namespace warpsafe {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;

constexpr uint64_t kAll = ~0ULL;

uint64_t allIf(bool varies) { return varies ? kAll : 0; }
uint64_t upTo(uint64_t bits) { return llvm::maskTrailingOnes<uint64_t>(std::bit_width(bits)); }
uint64_t upFrom(uint64_t bits) { return bits | (0 - bits); }

uint64_t possibleOnes(const llvm::Value* value, const Instruction& at) {
  return llvm::computeKnownBits(value, at.getDataLayout()).getMaxValue().getZExtValue();
}

/// Known from its bits, or from an assumption right after it.
bool isNonNegative(const llvm::Value* value, const Instruction& at) {
  using namespace llvm::PatternMatch;
  const auto* instruction = llvm::dyn_cast<Instruction>(value);
  const Instruction* test = instruction ? instruction->getNextNode() : nullptr;
  return llvm::computeKnownBits(value, at.getDataLayout()).isNonNegative() ||
         (test && match(test, m_SpecificICmp(llvm::ICmpInst::ICMP_SGT, m_Specific(value), m_AllOnes())) &&
          match(test->getNextNode(), m_Intrinsic<llvm::Intrinsic::assume>(m_Specific(test))));
}

}  // namespace

Uniformity::Uniformity(const KernelModel& model, Scope scope, BlockSet agreed)
    : model_(model), scope_(scope), agreed_(std::move(agreed)) {
  findThreadIndexBits();
  while (std::exchange(changed_, false))
    for (const BasicBlock* block : model.flow.blocks())
      for (const Instruction& instruction : *block) visit(instruction);
}

void Uniformity::findThreadIndexBits() {
  const auto isOne = [&](unsigned axis) { return model_.blockSize(axis) == Term::of(32, 1); };
  const std::optional<Shape> shape = model_.instance.constantBlock();
  if (scope_ == Scope::Warp && ((isOne(1) && isOne(2)) || model_.terms.lowZeros(model_.blockSize(0)) >= 5)) {
    threadIndexBits_ = {kWarpSize - 1, 0, 0};
  } else if (scope_ == Scope::Warp && shape) {
    for (unsigned rank = 0; rank < std::min(threadsIn(*shape), kMaxThreads); ++rank)
      for (unsigned axis = 0; axis < 3; ++axis)
        threadIndexBits_[axis] |= indexAt(rank, *shape)[axis] ^ indexAt(rank / kWarpSize * kWarpSize, *shape)[axis];
  } else {
    for (unsigned axis = 0; axis < 3; ++axis)
      threadIndexBits_[axis] = upTo(shape ? (*shape)[axis] - 1 : kMaxThreads - 1);
  }
}

void Uniformity::visit(const Instruction& instruction) {
  const BasicBlock* block = instruction.getParent();
  if (instruction.isTerminator()) {
    if (!isUniform(conditionOf(block)) && !agreed_.contains(block) && splits_.insert(block)) addSplit(block);
    return;
  }
  if (instruction.mayWriteToMemory()) visitWrites(instruction);
  if (instruction.getType()->isVoidTy()) return;
  const uint64_t known = varyingBits(&instruction);
  if (known == kAll) return;
  uint64_t bits = transfer(instruction);
  if (llvm::Type* type = instruction.getType(); bits != kAll && type->isIntegerTy())
    bits &= llvm::maskTrailingOnes<uint64_t>(std::min(type->getIntegerBitWidth(), 64U));
  if ((bits & ~known) == 0) return;
  // A shift in a loop would otherwise gain one bit a round.
  varying_[&instruction] = known ? kAll : bits;
  changed_ |= llvm::any_of(instruction.users(), [&](const llvm::User* user) {
    return llvm::isa<llvm::PHINode>(user) && model_.flow.isHeader(llvm::cast<Instruction>(user)->getParent());
  });
}

bool Uniformity::excuses(const Split::Side& side) const {
  // A grid's barrier counts blocks, and waits for those that have returned too.
  return scope_ != Scope::Grid && side.exits && !side.stays && !side.hasBarrier &&
         (scope_ == Scope::Block || !side.hasWarpCall);
}

void Uniformity::addSplit(const BasicBlock* branch) {
  const Split& split = model_.flow.split(branch);
  for (unsigned side = 0; side < 2; ++side)
    if (!excuses(split.sides[1 - side])) parted_.insert_range(split.sides[side].blocks);
  for (const BasicBlock* merge : split.merges) merges_[merge].push_back(branch);
  if (excuses(split.sides[0]) || excuses(split.sides[1])) return;
  for (const llvm::Loop* loop : split.raggedLoops) {
    changed_ = true;
    ragged_.insert(loop);
    llvm::SmallVector<BasicBlock*> exits;
    loop->getUniqueExitBlocks(exits);
    for (const BasicBlock* exit : exits) merges_[exit].push_back(branch);
  }
}

void Uniformity::visitWrites(const Instruction& instruction) {
  const Objects& objects = model_.objects;
  const auto spoil = [&](llvm::ArrayRef<unsigned> targets) {
    for (const unsigned object : targets)
      if (objects[object].space == Objects::Space::Local) changed_ |= varyingLocals_.insert(object).second;
  };
  const auto ops = memoryOpsOf(instruction);
  if (ops.empty()) {
    for (const llvm::Value* operand : operandsOf(instruction)) spoil(objects.reachableFrom(operand));
    return;
  }
  const bool varies = parted_.contains(instruction.getParent()) ||
                      llvm::any_of(instruction.operand_values(), [&](auto* operand) { return !isUniform(operand); }) ||
                      llvm::any_of(objects.targets(ops.front().pointer),
                                   [&](unsigned source) { return varyingLocals_.contains(source); });
  if (varies && ops.back().writes) spoil(objects.targets(ops.back().pointer));
}

bool Uniformity::readsCommonMemory(const llvm::LoadInst& load) const {
  if (scope_ == Scope::Grid && model_.objects.mayPointTo(load.getPointerOperand(), Objects::Space::Shared))
    return false;
  return model_.isStable(load) && llvm::none_of(model_.objects.targets(load.getPointerOperand()),
                                                [&](unsigned object) { return varyingLocals_.contains(object); });
}

uint64_t Uniformity::transfer(const Instruction& instruction) const {
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) return transferPhi(*phi);
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return allIf(!isUniform(load->getPointerOperand()) || !readsCommonMemory(*load));
  if (llvm::isa<llvm::CallBase>(instruction)) {
    if (const std::optional<unsigned> axis = threadIndexAxis(instruction)) return threadIndexBits_[*axis];
    if (blockIndexAxis(instruction)) return allIf(scope_ == Scope::Grid);
    if (const std::optional<SyncOp> op = syncOpOf(instruction)) return transferSync(*op);
  }
  if (!isPure(instruction)) return kAll;
  uint64_t operands = 0;
  for (const llvm::Value* operand : operandsOf(instruction)) operands |= varyingBits(operand);
  const auto isWord = [](const llvm::Type* type) { return type->isIntegerTy() && type->getIntegerBitWidth() <= 64; };
  if (operands == 0 || operands == kAll || !isWord(instruction.getType()) ||
      !isWord(instruction.getOperand(0)->getType())) {
    const bool masks = operands != 0 && instruction.getOpcode() == Instruction::And && isWord(instruction.getType());
    if (!masks) return allIf(operands != 0);
  }
  return transferArithmetic(instruction, operands);
}

uint64_t Uniformity::transferArithmetic(const Instruction& instruction, uint64_t operands) const {
  const llvm::Value* a = instruction.getOperand(0);
  const llvm::Value* b = instruction.getOperand(instruction.getNumOperands() > 1);
  const unsigned width = a->getType()->getIntegerBitWidth();
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(b);
  const uint64_t amount = constant ? constant->getLimitedValue() : 0;
  const bool signVaries = operands >> (width - 1) != 0;
  const bool isPowerOfTwo = std::has_single_bit(amount);
  switch (instruction.getOpcode()) {
    case Instruction::And:
      return operands & possibleOnes(&instruction, instruction);
    case Instruction::Or:
    case Instruction::Xor:
    case Instruction::ZExt:
    case Instruction::Trunc:
      return operands;
    case Instruction::SExt:
      return allIf(signVaries) | operands;
    case Instruction::Add:  // With no carry among the varying bits, the sum varies no higher.
      return (possibleOnes(a, instruction) & possibleOnes(b, instruction) & upTo(operands)) == 0 ? operands
                                                                                                 : upFrom(operands);
    case Instruction::Shl:
      return constant && amount < width ? operands << amount : kAll;
    case Instruction::Mul:
      return isPowerOfTwo ? operands * amount : upFrom(operands);
    case Instruction::LShr:
    case Instruction::AShr:
      return constant && amount < width && !signVaries ? operands >> amount : kAll;
    case Instruction::SDiv:
    case Instruction::SRem:
      if (!isNonNegative(a, instruction)) return kAll;
      [[fallthrough]];
    case Instruction::UDiv:
    case Instruction::URem:
      if (!isPowerOfTwo) return kAll;
      return instruction.getOpcode() == Instruction::SRem || instruction.getOpcode() == Instruction::URem
                 ? operands % amount
                 : operands / amount;
    case Instruction::ICmp: {  // `x < bound` cannot tell apart values that differ only below the bound's alignment.
      const llvm::CmpInst::Predicate predicate = llvm::cast<llvm::ICmpInst>(instruction).getPredicate();
      const llvm::Value* bound = llvm::ICmpInst::isLT(predicate) || llvm::ICmpInst::isGE(predicate) ? b : a;
      return allIf(llvm::ICmpInst::isEquality(predicate) || signVaries || !isUniform(bound) ||
                   (possibleOnes(bound, instruction) & upTo(operands)) != 0);
    }
    default:
      return kAll;
  }
}

uint64_t Uniformity::transferPhi(const llvm::PHINode& phi) const {
  uint64_t bits = 0;
  llvm::SmallPtrSet<const llvm::Value*, 4> values;
  bool leavesRaggedLoop = false;
  for (const auto [value, from] : llvm::zip(phi.incoming_values(), phi.blocks())) {
    if (!model_.flow.passesOn(from)) continue;
    bits |= varyingBits(value);
    values.insert(value);
    for (const llvm::Loop* loop = model_.flow.loopOf(from); loop && !loop->contains(&phi); loop = loop->getParentLoop())
      leavesRaggedLoop |= isRagged(loop) && !loop->isLoopInvariant(value);
  }
  return allIf(leavesRaggedLoop || (values.size() > 1 && merges_.contains(phi.getParent()))) | bits;
}

uint64_t Uniformity::transferSync(const SyncOp& op) const {
  if (op.isBarrier()) return allIf(scope_ == Scope::Grid || (op.count && scope_ == Scope::Block));
  // Under a split, the call may be met by another one that brings other values.
  if (op.isShuffle() && !op.call->getType()->isStructTy() && isUniform(op.value) &&
      !parted_.contains(op.call->getParent()))
    return 0;
  if (scope_ != Scope::Warp || !op.mask || !isUniform(op.mask) || op.kind == SyncKind::MatchAny ||
      op.kind == SyncKind::Elect)
    return kAll;
  const auto* clamp = llvm::dyn_cast_or_null<llvm::ConstantInt>(op.clamp);
  return allIf(op.isShuffle() &&
               !(op.kind == SyncKind::ShuffleIndex && isUniform(op.lane) && clamp && clamp->equalsInt(kWarpSize - 1)));
}

llvm::SmallVector<Uniformity::Parting> Uniformity::partings(const BasicBlock* block) const {
  llvm::SmallVector<Parting> found;
  if (!parted_.contains(block)) return found;
  for (const BasicBlock* branch : splits_) {
    const Split& split = model_.flow.split(branch);
    for (unsigned side = 0; side < 2; ++side)
      if (split.sides[side].blocks.contains(block) && !excuses(split.sides[1 - side])) found.push_back({branch, side});
  }
  return found;
}

llvm::ArrayRef<const BasicBlock*> Uniformity::splitsMergedAt(const BasicBlock* block) const {
  const auto found = merges_.find(block);
  return found == merges_.end() ? llvm::ArrayRef<const BasicBlock*>() : found->second;
}

}  // namespace warpsafe
