#include "frontend/launch/evaluator.h"

namespace warpsafe::launch {

using namespace clang;

namespace {

constexpr uint64_t kMaxChosenElements = 32;

/// The expression that `expr` merely wraps, if any.
const Expr* unwrap(const Expr* expr) {
  if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(expr)) return argument->getExpr();
  if (const auto* initializer = dyn_cast<CXXDefaultInitExpr>(expr)) return initializer->getExpr();
  if (const auto* parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(expr)) return parameter->getReplacement();
  if (const auto* full = dyn_cast<FullExpr>(expr)) return full->getSubExpr();
  if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expr)) return rewritten->getSemanticForm();
  if (const auto* list = dyn_cast<InitListExpr>(expr); list && list->isTransparent()) return list->getInit(0);
  const Expr* bare = expr->IgnoreParens();
  return bare == expr ? nullptr : bare;
}

}  // namespace

Term Evaluator::unknown(const Expr* expr, Origin origin) {
  if (expr->isGLValue()) return terms_.input(terms_.pointer(), origin, {expr});
  if (expr->getType()->isVoidType()) return nullptr;
  llvm::Type* type = types_.scalar(expr->getType());
  return type ? terms_.input(type, origin, {expr}) : memory_.allocate(origin);
}

Term Evaluator::fold(const Expr* expr) {
  Expr::EvalResult result;
  if (expr->isGLValue() || !types_.scalar(expr->getType()) || !expr->EvaluateAsRValue(result, ast_)) return nullptr;
  return result.HasSideEffects ? nullptr : types_.constant(result.Val, expr->getType());
}

Term Evaluator::condition(const Expr* expr) { return types_.isTrue(evaluate(expr)); }

Term Evaluator::load(Term address, const Expr* lvalue) {
  const QualType type = lvalue->getType();
  llvm::Type* scalar = types_.scalar(type);
  if (!scalar) {
    Term copy = memory_.allocate();
    assign(copy, address, type);
    return copy;
  }
  if (type.isVolatileQualified()) return terms_.input(scalar, Origin::Lost, {lvalue});
  Term loaded = memory_.load(address, scalar, {lvalue});
  const auto* member = dyn_cast<MemberExpr>(lvalue->IgnoreParens());
  return member ? deviceProperty(member, address, loaded) : loaded;
}

Term Evaluator::evaluate(const Expr* expr) {
  if (!flow_.here || !spend()) return unknown(expr);
  if (const auto* cast = dyn_cast<CastExpr>(expr)) return evaluateCast(cast);
  if (const auto* reference = dyn_cast<DeclRefExpr>(expr)) {
    if (isa<EnumConstantDecl>(reference->getDecl())) return fold(expr);
    return addressOf(reference->getDecl(), reference->getLocation());
  }
  if (const auto* literal = dyn_cast<IntegerLiteral>(expr)) {
    return llvm::ConstantInt::get(terms_.context(), literal->getValue());
  }
  if (const auto* binary = dyn_cast<BinaryOperator>(expr)) return evaluateBinary(binary);
  if (const auto* member = dyn_cast<MemberExpr>(expr)) return evaluateMember(member);
  if (const auto* call = dyn_cast<CallExpr>(expr)) return evaluateCall(call);
  if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(expr)) {
    Term object = evaluate(temporary->getSubExpr());
    beginLife(object, destructorOf(expr->getType()), /*isTemporary=*/true);
    return object;
  }
  if (const auto* full = dyn_cast<ExprWithCleanups>(expr)) {
    const size_t since = living_.size();
    Term value = evaluate(full->getSubExpr());
    destroyTemporaries(since);
    return value;
  }
  if (const Expr* inner = unwrap(expr)) return evaluate(inner);
  if (const auto* unary = dyn_cast<UnaryOperator>(expr)) return evaluateUnary(unary);
  if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(expr)) return evaluateSubscript(subscript);
  if (const auto* choice = dyn_cast<AbstractConditionalOperator>(expr)) return evaluateChoice(choice);
  if (const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(expr)) return materialize(temporary->getSubExpr());
  if (isa<CXXThisExpr>(expr)) return addressOfCapture(nullptr);
  if (isa<CXXNullPtrLiteralExpr>(expr)) return llvm::ConstantPointerNull::get(terms_.pointer());
  if (isa<StringLiteral, PredefinedExpr>(expr)) return memory_.allocate(Origin::Lost);
  if (isa<CXXConstructExpr, InitListExpr, CXXParenListInitExpr, LambdaExpr, CXXStdInitializerListExpr,
          ImplicitValueInitExpr, CXXScalarValueInitExpr>(expr)) {
    if (expr->getType()->isVoidType()) return nullptr;
    Term object = materialize(expr);
    return types_.scalar(expr->getType()) ? load(object, expr) : object;
  }
  if (const auto* allocation = dyn_cast<CXXNewExpr>(expr)) return evaluateNew(allocation);
  if (const auto* deletion = dyn_cast<CXXDeleteExpr>(expr)) {
    Term object = evaluate(deletion->getArgument());
    if (Function destructor = destructorOf(deletion->getDestroyedType())) destroy(object, destructor);
    return nullptr;
  }
  if (const auto* compound = dyn_cast<StmtExpr>(expr); compound && expr->getType()->isVoidType()) {
    execute(compound->getSubStmt());
    return nullptr;
  }
  if (isa<CXXThrowExpr>(expr)) {
    flow_.abortIf(terms_.boolean(true));
    return nullptr;
  }
  if (Term bound = frame_->bound.lookup(expr)) return bound;
  if (Term constant = fold(expr)) return constant;
  return evaluateUnfamiliar(expr);
}

Term Evaluator::evaluateNew(const CXXNewExpr* expr) {
  if (expr->getNumPlacementArgs() > 0) return evaluateUnfamiliar(expr);
  if (!expr->isArray()) return expr->hasInitializer() ? materialize(expr->getInitializer()) : memory_.allocate();
  evaluateUnfamiliar(expr);
  return memory_.allocate(Origin::Lost);
}

Term Evaluator::evaluateUnfamiliar(const Expr* expr) {
  for (const Stmt* child : expr->children()) {
    const auto* operand = dyn_cast_or_null<Expr>(child);
    if (!operand) {
      execute(child);
    } else if (Term value = evaluate(operand); value && value->getType()->isPointerTy()) {
      handOver({}, value, {}, kWhole, Origin::Lost);
    }
  }
  return unknown(expr);
}

Term Evaluator::evaluateCast(const CastExpr* expr) {
  const Expr* operand = expr->getSubExpr();
  switch (expr->getCastKind()) {
    case CK_LValueToRValue:
      return load(evaluate(operand), operand);
    case CK_NoOp:
    case CK_ArrayToPointerDecay:
    case CK_FunctionToPointerDecay:
    case CK_BuiltinFnToFnPtr:
    case CK_ConstructorConversion:
    case CK_UserDefinedConversion:
    case CK_LValueBitCast:
      return evaluate(operand);
    case CK_ToVoid:
      evaluate(operand);
      return nullptr;
    case CK_NullToPointer:
      evaluate(operand);
      return llvm::ConstantPointerNull::get(terms_.pointer());
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
    case CK_BaseToDerived: {
      if (llvm::any_of(expr->path(), std::mem_fn(&CXXBaseSpecifier::isVirtual))) break;
      const bool down = expr->getCastKind() == CK_BaseToDerived;
      const QualType start = down ? expr->getType() : operand->getType();
      const CXXRecordDecl* derived = (start->isPointerType() ? start->getPointeeType() : start)->getAsCXXRecordDecl();
      int64_t offset = 0;
      for (const CXXBaseSpecifier* base : expr->path()) {
        offset += types_.offsetOf(derived, base->getType());
        derived = base->getType()->getAsCXXRecordDecl();
      }
      return terms_.offset(evaluate(operand), down ? -offset : offset);
    }
    case CK_BitCast:
    case CK_IntegralCast:
    case CK_IntegralToBoolean:
    case CK_IntegralToFloating:
    case CK_IntegralToPointer:
    case CK_FloatingCast:
    case CK_FloatingToBoolean:
    case CK_FloatingToIntegral:
    case CK_PointerToBoolean:
    case CK_PointerToIntegral: {
      if (!types_.scalar(expr->getType()) || !types_.scalar(operand->getType())) break;
      Term value = evaluate(operand);
      if (expr->getCastKind() == CK_PointerToIntegral) memory_.expose(value);
      return types_.convert(value, operand->getType(), expr->getType());
    }
    default:
      break;
  }
  return evaluateUnfamiliar(expr);
}

Term Evaluator::evaluateMember(const MemberExpr* expr) {
  Term object = evaluate(expr->getBase());
  const auto* field = dyn_cast<FieldDecl>(expr->getMemberDecl());
  if (!field && !expr->isGLValue()) {
    Term constant = fold(expr);
    return constant ? constant : unknown(expr);
  }
  if (!field) return addressOf(expr->getMemberDecl(), expr->getMemberLoc());
  if (expr->isArrow() && isa<llvm::FreezeInst>(object) &&
      flow_.given(dereferenced_.lookup(object), flow_.here) != terms_.boolean(true)) {
    dereferenced_[object] = flow_.here;
    flow_.abortIf(terms_.negate(types_.isTrue(object)));
  }
  Term address = addressOfField(object, field);
  if (field->getType()->isReferenceType()) return memory_.load(address, terms_.pointer(), {expr});
  return expr->isGLValue() ? address : load(address, expr);
}

Term Evaluator::evaluateSubscript(const ArraySubscriptExpr* expr) {
  if (!expr->getBase()->getType()->isPointerType()) return evaluateUnfamiliar(expr);
  Term base = evaluate(expr->getBase());
  Term index = evaluate(expr->getIdx());
  const auto* array = ast_.getAsConstantArrayType(expr->getBase()->IgnoreParenImpCasts()->getType());
  const uint64_t count = array ? array->getZExtSize() : 0;
  if (constantOf(index) || count < 2 || count > kMaxChosenElements || !memory_.holdsValues(base)) {
    return advance(base, expr->getType(), index, expr->getIdx()->getType());
  }
  index = types_.convert(index, expr->getIdx()->getType(), ast_.LongLongTy);
  const int64_t stride = types_.strideOf(expr->getType());
  Term element = terms_.offset(base, (count - 1) * stride);
  for (int64_t position = count - 1; position-- > 0;) {
    element =
        terms_.select(terms_.equal(index, terms_.bytes(position)), terms_.offset(base, position * stride), element);
  }
  return element;
}

Term Evaluator::evaluateChoice(const AbstractConditionalOperator* expr) {
  if (const auto* shared = dyn_cast<BinaryConditionalOperator>(expr)) {
    Term common = evaluate(shared->getCommon());
    frame_->bound[shared->getOpaqueValue()] = common;
  }
  if (!types_.scalar(expr->getCond()->getType())) return evaluateUnfamiliar(expr);
  Term taken = condition(expr->getCond());
  const Path entry = flow_.here;
  const size_t since = jumps_.size();
  const auto arm = [&](Term when, const Expr* value) {
    flow_.here = flow_.extend(entry, when);
    return flow_.here ? evaluate(value) : nullptr;
  };
  Term ifTrue = arm(taken, expr->getTrueExpr());
  Term ifFalse = arm(terms_.negate(taken), expr->getFalseExpr());
  resume(entry, since);
  if (ifTrue && ifFalse) return terms_.select(taken, ifTrue, ifFalse);
  if (ifTrue || ifFalse) return ifTrue ? ifTrue : ifFalse;
  return unknown(expr);
}

}  // namespace warpsafe::launch
