#include "analysis/model/semantics.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <bit>

namespace warpsafe {
namespace {

using llvm::Instruction;

std::optional<Op> integerOp(unsigned opcode) {
  switch (opcode) {
      // clang-format off
    case Instruction::Add: return Op::Add;
    case Instruction::Mul: return Op::Mul;
    case Instruction::UDiv: return Op::UDiv;
    case Instruction::SDiv: return Op::SDiv;
    case Instruction::URem: return Op::URem;
    case Instruction::SRem: return Op::SRem;
    case Instruction::Shl: return Op::Shl;
    case Instruction::LShr: return Op::LShr;
    case Instruction::AShr: return Op::AShr;
    case Instruction::And: return Op::And;
    case Instruction::Or: return Op::Or;
    case Instruction::Xor: return Op::Xor;
    default: return std::nullopt;
      // clang-format on
  }
}

/// The common case, many times faster than LLVM's folder.
std::optional<Term> foldFloat(unsigned opcode, Term a, Term b) {
  const auto x = std::bit_cast<float>(static_cast<uint32_t>(a.offset)),
             y = std::bit_cast<float>(static_cast<uint32_t>(b.offset));
  if (opcode != Instruction::FAdd && opcode != Instruction::FSub && opcode != Instruction::FMul) return std::nullopt;
  return Term::of(32, std::bit_cast<uint32_t>(opcode == Instruction::FAdd   ? x + y
                                              : opcode == Instruction::FSub ? x - y
                                                                            : x * y));
}

std::optional<Term> foldWithLlvm(const Instruction& instruction, llvm::ArrayRef<Term> operands) {
  llvm::SmallVector<llvm::Constant*, 4> constants;
  for (const auto [operand, term] : llvm::zip(operandsOf(instruction), operands)) {
    llvm::Type* type = operand->getType();
    if (!term.isConstant() || !(type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy()) ||
        type->getPrimitiveSizeInBits() != term.width)
      return std::nullopt;
    constants.push_back(llvm::ConstantFoldCastOperand(
        Instruction::BitCast, llvm::ConstantInt::get(type->getContext(), llvm::APInt(term.width, term.offset)), type,
        instruction.getDataLayout()));
  }
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    if (!call->getCalledFunction()) return std::nullopt;
    constants.push_back(call->getCalledFunction());
  }
  llvm::Constant* result = llvm::ConstantFoldInstOperands(&instruction, constants, instruction.getDataLayout());
  const unsigned width = instruction.getType()->getPrimitiveSizeInBits();
  if (!result || width == 0 || width > 64) return std::nullopt;
  const auto* bits = llvm::dyn_cast_or_null<llvm::ConstantInt>(llvm::ConstantFoldCastOperand(
      Instruction::BitCast, result, llvm::IntegerType::get(instruction.getContext(), width),
      instruction.getDataLayout()));
  return bits ? std::optional(Term::of(width, bits->getZExtValue())) : std::nullopt;
}

}  // namespace

llvm::iterator_range<const llvm::Use*> operandsOf(const llvm::User& operation) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&operation);
  return call ? call->args() : operation.operands();
}

unsigned Semantics::widthOf(llvm::Type* type) const {
  return fits(type) ? std::max<unsigned>(layout_.getTypeSizeInBits(type), 1) : 64;
}

Term Semantics::constant(const llvm::Constant* value) {
  const unsigned width = widthOf(value->getType());
  if (fits(value->getType()) && !value->getType()->isVectorTy()) {
    if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(value)) return Term::of(width, integer->getZExtValue());
    if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(value))
      return Term::of(width, real->getValue().bitcastToAPInt().getZExtValue());
  }
  if (fits(value->getType()) && value->isNullValue()) return Term::of(width, 0);
  if (llvm::isa<llvm::GlobalValue>(value)) return Term::of(width, objects_.addressOf(value));
  if (const auto known = constants_.find(value); known != constants_.end()) return known->second;
  if (!llvm::isa<llvm::ConstantExpr>(value)) return constants_[value] = terms_.symbol(width);
  llvm::SmallVector<Term> operands;
  for (const llvm::Value* operand : value->operands())
    operands.push_back(constant(llvm::cast<llvm::Constant>(operand)));
  return constants_[value] = evaluate(*value, operands);
}

Term Semantics::evaluate(const llvm::User& operation, llvm::ArrayRef<Term> operands) {
  const unsigned opcode = llvm::Operator::getOpcode(&operation);
  llvm::Type* type = operation.getType();
  if (opcode == Instruction::Alloca) return Term::of(64, objects_.addressOf(&operation));
  if (opcode == Instruction::Freeze) return operands[0];
  if (operands.empty()) return uninterpreted(operation, operands);
  const auto isScalar = [](const llvm::Type* each) {
    return each->isPointerTy() || (each->isIntegerTy() && each->getIntegerBitWidth() <= 64);
  };
  llvm::Type* first = operation.getOperand(0)->getType();
  if (opcode == Instruction::Select && isScalar(first)) return terms_.select(operands[0], operands[1], operands[2]);
  if (opcode == Instruction::BitCast) return operands[0];
  if (isScalar(type) && isScalar(first)) {
    if (const std::optional<Op> op = integerOp(opcode)) return terms_.binary(*op, operands[0], operands[1]);
    if (opcode == Instruction::Sub) return terms_.subtract(operands[0], operands[1]);
    if (opcode == Instruction::GetElementPtr) return address(llvm::cast<llvm::GEPOperator>(operation), operands);
    if (opcode == Instruction::ICmp)
      return compare(llvm::cast<llvm::ICmpInst>(operation).getPredicate(), operands[0], operands[1]);
    if (Instruction::isCast(opcode)) return terms_.resize(operands[0], widthOf(type), opcode == Instruction::SExt);
    if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&operation))
      if (const std::optional<Term> result = intrinsic(call->getIntrinsicID(), operands)) return *result;
  }
  // A host guard on a real parameter must steer the search for inputs. For data, exactness would only cost time.
  if (opcode == Instruction::FCmp && (first->isFloatTy() || first->isDoubleTy()) &&
      llvm::isa<llvm::Argument>(operation.getOperand(0)))
    return compareReals(llvm::cast<llvm::FCmpInst>(operation), operands[0], operands[1]);
  if (const std::optional<Term> result = member(operation, operands)) return *result;
  return uninterpreted(operation, operands);
}

Term Semantics::compare(llvm::CmpInst::Predicate predicate, Term a, Term b) {
  using llvm::ICmpInst;
  if (ICmpInst::isEquality(predicate)) return terms_.equal(a, b).plus(predicate == ICmpInst::ICMP_NE);
  if (ICmpInst::isGT(predicate) || ICmpInst::isLE(predicate)) std::swap(a, b);
  return terms_.binary(ICmpInst::isSigned(predicate) ? Op::SLt : Op::ULt, a, b)
      .plus(ICmpInst::isNonStrictPredicate(predicate));
}

Term Semantics::compareReals(const llvm::FCmpInst& comparison, Term a, Term b) {
  const uint64_t infinity =
      llvm::APFloat::getInf(comparison.getOperand(0)->getType()->getFltSemantics()).bitcastToAPInt().getZExtValue();
  const auto magnitude = [&](Term x) {
    return terms_.binary(Op::And, x, llvm::maskTrailingOnes<uint64_t>(x.width - 1));
  };
  const auto ordinal = [&](Term x) {
    return terms_.select(terms_.binary(Op::SLt, x, 0), terms_.binary(Op::Mul, magnitude(x), ~0ULL), x);
  };
  const auto isNan = [&](Term x) { return !terms_.binary(Op::ULt, magnitude(x), infinity + 1); };
  // A predicate's bits say whether it holds for equal, greater, less and unordered operands.
  const auto holds = [&](unsigned bit) { return Term::truth(comparison.getPredicate() >> bit & 1); };
  const Term unequal = terms_.select(terms_.binary(Op::SLt, ordinal(a), ordinal(b)), holds(2), holds(1));
  return terms_.select(terms_.either(isNan(a), isNan(b)), holds(3),
                       terms_.select(terms_.equal(ordinal(a), ordinal(b)), holds(0), unequal));
}

Term Semantics::address(const llvm::GEPOperator& gep, llvm::ArrayRef<Term> operands) {
  const auto [known, fresh] = offsets_.try_emplace(&gep);
  Offsets& offsets = known->second;
  if (fresh) {
    unsigned operand = 1;
    for (auto step = llvm::gep_type_begin(gep); step != llvm::gep_type_end(gep); ++step, ++operand) {
      if (llvm::StructType* record = step.getStructTypeOrNull())
        offsets.constant += layout_.getStructLayout(record)->getElementOffset(operands[operand].offset);
      else
        offsets.scaled.emplace_back(operand, step.getSequentialElementStride(layout_));
    }
  }
  Term sum = operands[0].plus(offsets.constant);
  for (const auto [operand, factor] : offsets.scaled)
    sum = terms_.add(sum, terms_.binary(Op::Mul, terms_.resize(operands[operand], sum.width, true), factor));
  return sum;
}

std::optional<Term> Semantics::intrinsic(llvm::Intrinsic::ID id, llvm::ArrayRef<Term> operands) {
  const Term x = operands[0];
  const auto bit = [&](unsigned index) { return terms_.bits(x, Term::of(x.width, index), 1); };
  Term result = Term::of(x.width, id == llvm::Intrinsic::ctpop ? 0 : x.width);
  switch (id) {
    case llvm::Intrinsic::smin:
    case llvm::Intrinsic::smax:
    case llvm::Intrinsic::umin:
    case llvm::Intrinsic::umax:
      return terms_.extreme(x, operands[1], llvm::MinMaxIntrinsic::isSigned(id),
                            id == llvm::Intrinsic::smax || id == llvm::Intrinsic::umax);
    case llvm::Intrinsic::abs:
      return terms_.select(bit(x.width - 1), terms_.binary(Op::Mul, x, ~0ULL), x);
    case llvm::Intrinsic::expect:
      return x;
    case llvm::Intrinsic::ctpop:
      for (unsigned index = 0; index < x.width; ++index)
        result = terms_.add(result, terms_.resize(bit(index), x.width));
      return result;
    case llvm::Intrinsic::cttz:
    case llvm::Intrinsic::ctlz:
      for (unsigned zeros = x.width; zeros-- > 0;)
        result = terms_.select(bit(id == llvm::Intrinsic::cttz ? zeros : x.width - 1 - zeros), Term::of(x.width, zeros),
                               result);
      return result;
    default:
      return std::nullopt;
  }
}

/// Reads or replaces one member of a small struct or vector.
std::optional<Term> Semantics::member(const llvm::User& operation, llvm::ArrayRef<Term> operands) {
  const auto* extract = llvm::dyn_cast<llvm::ExtractValueInst>(&operation);
  const auto* insert = llvm::dyn_cast<llvm::InsertValueInst>(&operation);
  llvm::Type* part = operation.getOperand(0)->getType();
  if (!(extract || insert || llvm::isa<llvm::ExtractElementInst>(operation)) || !fits(part)) return std::nullopt;
  const Term whole = operands[0];
  if (!extract && !insert) {
    const unsigned width = widthOf(operation.getType());
    return terms_.bits(whole, terms_.binary(Op::Mul, operands[1], width), width);
  }
  uint64_t low = 0;
  for (const unsigned index : extract ? extract->getIndices() : insert->getIndices()) {
    auto* record = llvm::dyn_cast<llvm::StructType>(part);
    part = llvm::ExtractValueInst::getIndexedType(part, index);
    low += record ? layout_.getStructLayout(record)->getElementOffsetInBits(index)
                  : index * layout_.getTypeAllocSizeInBits(part);
  }
  if (extract) return terms_.bits(whole, Term::of(whole.width, low), widthOf(part));
  const Term kept = terms_.binary(Op::And, whole, ~(llvm::maskTrailingOnes<uint64_t>(widthOf(part)) << low));
  return terms_.binary(Op::Or, kept, terms_.binary(Op::Shl, terms_.resize(operands[1], whole.width), low));
}

Term Semantics::uninterpreted(const llvm::User& operation, llvm::ArrayRef<Term> operands) {
  const unsigned opcode = llvm::Operator::getOpcode(&operation);
  const auto* instruction = llvm::dyn_cast<Instruction>(&operation);
  if (instruction && llvm::all_of(operands, [](Term each) { return each.isConstant(); })) {
    std::optional<Term> folded;
    if (operands.size() == 2 && operation.getType()->isFloatTy()) folded = foldFloat(opcode, operands[0], operands[1]);
    if (!folded) folded = foldWithLlvm(*instruction, operands);
    if (folded) return *folded;
  }
  // Two instructions that do the same are the same function.
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&operation);
  const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&operation);
  const bool isPlain =
      Instruction::isBinaryOp(opcode) || Instruction::isUnaryOp(opcode) || Instruction::isCast(opcode) || comparison;
  const void* identity = call      ? static_cast<const void*>(call->getCalledOperand())
                         : isPlain ? static_cast<const void*>(operation.getOperand(0)->getType())
                                   : &operation;
  const uint64_t function =
      llvm::hash_combine(opcode, identity, operation.getType(), comparison ? comparison->getPredicate() : 0);
  llvm::SmallVector<Term, 4> arguments(operands);
  // So both lanes of a butterfly step get the same sum.
  if (instruction && instruction->isCommutative() &&
      std::tie(arguments[1].node, arguments[1].offset) < std::tie(arguments[0].node, arguments[0].offset))
    std::swap(arguments[0], arguments[1]);
  return terms_.apply(function, widthOf(operation.getType()), arguments);
}

Term Semantics::update(const llvm::AtomicRMWInst& atomic, Term old, Term operand) {
  using Rmw = llvm::AtomicRMWInst;
  switch (const Rmw::BinOp op = atomic.getOperation()) {
      // clang-format off
    case Rmw::Xchg: return operand;
    case Rmw::Add: return terms_.add(old, operand);
    case Rmw::Sub: return terms_.subtract(old, operand);
    case Rmw::And: return terms_.binary(Op::And, old, operand);
    case Rmw::Or: return terms_.binary(Op::Or, old, operand);
    case Rmw::Xor: return terms_.binary(Op::Xor, old, operand);
    case Rmw::Min:
    case Rmw::Max:
    case Rmw::UMin:
    case Rmw::UMax: return terms_.extreme(old, operand, op == Rmw::Min || op == Rmw::Max, op == Rmw::Max || op == Rmw::UMax);
    case Rmw::UIncWrap: return terms_.select(terms_.binary(Op::ULt, old, operand), old.plus(1), Term::of(old.width, 0));
    default: return terms_.symbol(old.width);
      // clang-format on
  }
}

std::pair<Term, Term> Semantics::shuffleSource(SyncKind kind, Term lane, Term operand, Term clamp) {
  const auto low = [&](Term value) { return terms_.binary(Op::And, value, 31); };
  const Term segment = low(terms_.binary(Op::LShr, clamp, 8));
  const auto inSegment = [&](Term value) {
    return terms_.binary(Op::Or, terms_.binary(Op::And, lane, segment),
                         terms_.binary(Op::And, low(value), terms_.binary(Op::Xor, segment, 31)));
  };
  const Term source = kind == SyncKind::ShuffleUp     ? terms_.subtract(lane, low(operand))
                      : kind == SyncKind::ShuffleDown ? terms_.add(lane, low(operand))
                      : kind == SyncKind::ShuffleXor  ? terms_.binary(Op::Xor, lane, low(operand))
                                                      : inSegment(operand);
  const Term edge = inSegment(clamp);
  const Term inRange =
      kind == SyncKind::ShuffleUp ? !terms_.binary(Op::SLt, source, edge) : !terms_.binary(Op::SLt, edge, source);
  return {terms_.select(inRange, source, lane), inRange};
}

Term Semantics::wordAndFlag(const llvm::Value& call, Term word, Term flag) {
  if (!call.getType()->isStructTy()) return word;
  if (!fits(call.getType())) return terms_.symbol(64);
  const unsigned width = widthOf(call.getType());
  return terms_.add(terms_.resize(word, width), terms_.binary(Op::Shl, terms_.resize(flag, width), word.width));
}

}  // namespace warpsafe
