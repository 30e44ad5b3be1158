#include "frontend/launch/evaluator.h"

namespace warpsafe::launch {

using namespace clang;
using llvm::CmpInst;
using llvm::Instruction;

namespace {

/// An operator's instruction for signed, unsigned and floating operands.
struct Lowering {
  BinaryOperatorKind kind;
  std::array<unsigned, 3> codes;
};

constexpr Lowering kLowerings[] = {
    {BO_Add, {Instruction::Add, Instruction::Add, Instruction::FAdd}},
    {BO_Sub, {Instruction::Sub, Instruction::Sub, Instruction::FSub}},
    {BO_Mul, {Instruction::Mul, Instruction::Mul, Instruction::FMul}},
    {BO_Div, {Instruction::SDiv, Instruction::UDiv, Instruction::FDiv}},
    {BO_Rem, {Instruction::SRem, Instruction::URem}},
    {BO_Shl, {Instruction::Shl, Instruction::Shl}},
    {BO_Shr, {Instruction::AShr, Instruction::LShr}},
    {BO_And, {Instruction::And, Instruction::And}},
    {BO_Or, {Instruction::Or, Instruction::Or}},
    {BO_Xor, {Instruction::Xor, Instruction::Xor}},
    {BO_LT, {CmpInst::ICMP_SLT, CmpInst::ICMP_ULT, CmpInst::FCMP_OLT}},
    {BO_LE, {CmpInst::ICMP_SLE, CmpInst::ICMP_ULE, CmpInst::FCMP_OLE}},
    {BO_GT, {CmpInst::ICMP_SGT, CmpInst::ICMP_UGT, CmpInst::FCMP_OGT}},
    {BO_GE, {CmpInst::ICMP_SGE, CmpInst::ICMP_UGE, CmpInst::FCMP_OGE}},
    {BO_EQ, {CmpInst::ICMP_EQ, CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ}},
    {BO_NE, {CmpInst::ICMP_NE, CmpInst::ICMP_NE, CmpInst::FCMP_UNE}},
};

}  // namespace

Term Evaluator::arithmetic(BinaryOperatorKind kind, Term left, Term right, QualType type) {
  const auto* lowering = llvm::find_if(kLowerings, [&](const Lowering& entry) { return entry.kind == kind; });
  const unsigned code = lowering->codes[type->isRealFloatingType() ? 2 : !type->isSignedIntegerOrEnumerationType()];
  if (BinaryOperator::isComparisonOp(kind)) return terms_.compare(static_cast<CmpInst::Predicate>(code), left, right);
  if (Instruction::isShift(code)) {
    llvm::Type* shifted = left->getType();
    Term width = llvm::ConstantInt::get(right->getType(), shifted->getIntegerBitWidth());
    if (!constantOf(right)) flow_.abortIf(terms_.compare(CmpInst::ICMP_UGE, right, width));
    right = terms_.cast(llvm::CastInst::getCastOpcode(right, false, shifted, false), right, shifted);
    right = terms_.both(right, llvm::ConstantInt::get(shifted, shifted->getIntegerBitWidth() - 1));
  } else if (Instruction::isIntDivRem(code) && !constantOf(right)) {
    flow_.abortIf(terms_.negate(types_.isTrue(right)));
  }
  // A narrower type is promoted first, and so may wrap.
  const bool mustNotOverflow = llvm::is_contained({BO_Add, BO_Sub, BO_Mul}, kind) && type->isSignedIntegerType() &&
                               !ast_.isPromotableIntegerType(type);
  return terms_.binary(static_cast<Instruction::BinaryOps>(code), left, right, mustNotOverflow);
}

Term Evaluator::advance(Term pointer, QualType pointee, Term count, QualType countType, bool backwards) {
  const int64_t stride = types_.strideOf(pointee);
  Term scale = pointee->isVariableArrayType() ? terms_.input(terms_.integer(64), Origin::Lost)
                                              : terms_.bytes(backwards ? -stride : stride);
  return terms_.offset(pointer,
                       terms_.binary(Instruction::Mul, types_.convert(count, countType, ast_.LongLongTy), scale));
}

Term Evaluator::evaluateUnary(const UnaryOperator* expr) {
  const Expr* operand = expr->getSubExpr();
  const QualType type = operand->getType();
  if (expr->getOpcode() == UO_Deref || (expr->getOpcode() == UO_AddrOf && expr->getType()->isPointerType())) {
    return evaluate(operand);
  }
  llvm::Type* scalar = types_.scalar(type);
  if (!scalar) return evaluateUnfamiliar(expr);
  switch (expr->getOpcode()) {
    case UO_Plus:
      return evaluate(operand);
    case UO_LNot:
      return terms_.negate(condition(operand));
    case UO_Not:
      return arithmetic(BO_Xor, evaluate(operand), llvm::Constant::getAllOnesValue(scalar), type);
    case UO_Minus:
      return arithmetic(
          BO_Sub,
          scalar->isIntegerTy() ? llvm::Constant::getNullValue(scalar) : llvm::ConstantFP::getNegativeZero(scalar),
          evaluate(operand), type);
    default:
      if (!expr->isIncrementDecrementOp()) return evaluateUnfamiliar(expr);
  }
  Term address = evaluate(operand);
  Term before = load(address, operand);
  Term step = terms_.bytes(expr->isIncrementOp() ? 1 : -1);
  Term after = type->isPointerType() ? advance(before, type->getPointeeType(), step, ast_.LongLongTy)
                                     : arithmetic(BO_Add, before, types_.convert(step, ast_.LongLongTy, type), type);
  memory_.store(address, after);
  if (expr->isGLValue()) return address;
  return expr->isPrefix() ? after : before;
}

Term Evaluator::evaluateAssignment(const BinaryOperator* expr) {
  const Expr* target = expr->getLHS();
  const QualType type = target->getType();
  Term value = evaluate(expr->getRHS());
  Term address = evaluate(target);
  if (const auto* update = dyn_cast<CompoundAssignOperator>(expr)) {
    const BinaryOperatorKind kind = BinaryOperator::getOpForCompoundAssignment(expr->getOpcode());
    const QualType common = update->getComputationLHSType();
    Term before = load(address, target);
    value = type->isPointerType()
                ? advance(before, type->getPointeeType(), value, expr->getRHS()->getType(), kind == BO_Sub)
                : types_.convert(arithmetic(kind, types_.convert(before, type, common), value, common), common, type);
  } else if (const auto* variable = dyn_cast<DeclRefExpr>(target)) {
    adoptName(value, variable->getDecl());
  }
  // A bit-field keeps only a part of the value.
  if (!target->refersToBitField()) assign(address, value, type);
  return address;
}

Term Evaluator::evaluateBinary(const BinaryOperator* expr) {
  const BinaryOperatorKind kind = expr->getOpcode();
  if (kind == BO_Comma) {
    evaluate(expr->getLHS());
    return evaluate(expr->getRHS());
  }
  QualType leftType = expr->getLHS()->getType();
  QualType rightType = expr->getRHS()->getType();
  if (expr->isPtrMemOp() || kind == BO_Cmp || !types_.scalar(leftType) || !types_.scalar(rightType)) {
    return evaluateUnfamiliar(expr);
  }
  if (expr->isAssignmentOp()) return evaluateAssignment(expr);

  Term left = evaluate(expr->getLHS());
  if (expr->isLogicalOp()) {
    const Path entry = flow_.here;
    const size_t since = jumps_.size();
    flow_.here = flow_.extend(entry, kind == BO_LAnd ? left : terms_.negate(left));
    Term right = flow_.here ? condition(expr->getRHS()) : nullptr;
    resume(entry, since);
    if (!right) return terms_.boolean(kind == BO_LOr);
    return kind == BO_LAnd ? terms_.both(left, right) : terms_.either(left, right);
  }
  Term right = evaluate(expr->getRHS());
  if (expr->isAdditiveOp() && (leftType->isPointerType() || rightType->isPointerType())) {
    if (!expr->getType()->isPointerType()) return unknown(expr);
    if (rightType->isPointerType()) {
      std::swap(left, right);
      std::swap(leftType, rightType);
    }
    return advance(left, leftType->getPointeeType(), right, rightType, kind == BO_Sub);
  }
  return arithmetic(kind, left, right, leftType);
}

}  // namespace warpsafe::launch
