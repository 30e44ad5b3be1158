#include <clang/AST/Attr.h>
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/launch/evaluator.h"

namespace warpsafe::launch {

using namespace clang;

namespace {

/// A longer array is data, not a list of sizes.
constexpr size_t kMaxElements = 128;

}  // namespace

/// Calls an input `n` rather than `atoi(argv[1])`.
void Evaluator::adoptName(Term value, const NamedDecl* variable) {
  while (auto* cast = dyn_cast<llvm::CastInst>(value)) value = cast->getOperand(0);
  Input* input = terms_.inputOf(value);
  if (input && isa_and_nonnull<CallExpr>(input->name.expr)) input->name = {.text = nameOf(variable).str()};
}

void Evaluator::declare(const VarDecl* variable) {
  const Expr* init = variable->getInit();
  if (variable->isConstexpr()) return;  // Made when first used.
  if (variable->hasGlobalStorage()) {
    // Only the first call runs the initializer, so it tells nothing of the value or of what follows.
    if (!init || constantValue(variable)) return;
    const llvm::SaveAndRestore path(flow_.here,
                                    flow_.extend(flow_.here, terms_.input(terms_.integer(1), Origin::Lost)));
    initializeGlobal(variable);
    return;
  }
  for (const auto* array = ast_.getAsVariableArrayType(variable->getType()); array;
       array = ast_.getAsVariableArrayType(array->getElementType())) {
    if (array->getSizeExpr()) evaluate(array->getSizeExpr());
  }
  Term address = nullptr;
  if (variable->getType()->isReferenceType()) {
    address = evaluate(init);
    frame_->bound[variable] = address;
  } else {
    frame_->bound[variable] = address = memory_.allocate();
    if (init && types_.scalar(variable->getType())) {
      Term value = evaluate(init);
      adoptName(value, variable);
      memory_.store(address, value);
    } else if (init) {
      initialize(address, init);
    }
    if (index_.keepsInitialValue(variable)) memory_.freeze(address);
    const auto* cleanup = variable->getAttr<CleanupAttr>();
    beginLife(address, cleanup ? cleanup->getFunctionDecl()->getCanonicalDecl() : destructorOf(variable->getType()),
              /*isTemporary=*/false);
  }
  if (const auto* decomposition = dyn_cast<DecompositionDecl>(variable)) {
    for (const BindingDecl* binding : decomposition->flat_bindings()) {
      if (const VarDecl* holder = binding->getHoldingVar()) declare(holder);
    }
  }
}

Term Evaluator::addressOf(const ValueDecl* decl, SourceLocation at) {
  if (Term local = frame_->bound.lookup(decl)) return local;
  if (const auto* named = dyn_cast<FunctionDecl>(decl)) {
    Function function = named->getCanonicalDecl();
    Term& address = globals_[function];
    if (!address) address = terms_.address();
    functions_[address] = function;
    lastNamed_[function] = at;
    sightings_.taken.insert(function);
    return address;
  }
  if (Term captured = addressOfCapture(decl)) return captured;
  if (const auto* binding = dyn_cast<BindingDecl>(decl)) return evaluate(binding->getBinding());
  if (const auto* variable = dyn_cast<VarDecl>(decl)) return addressOfGlobal(variable);
  Term address = memory_.allocate(Origin::Lost);
  if (const auto* parameter = dyn_cast<TemplateParamObjectDecl>(decl)) {
    storeConstant(address, parameter->getValue(), parameter->getType(), at);
  }
  return address;
}

/// Null if the current function does not capture `variable`. With no variable, the value of `this`.
Term Evaluator::addressOfCapture(const ValueDecl* variable) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(frame_->function);
  if (method && method->getParent()->isLambda()) {
    for (const auto [capture, field] : llvm::zip(method->getParent()->captures(), method->getParent()->fields())) {
      if (variable ? !capture.capturesVariable() || capture.getCapturedVar() != variable : !capture.capturesThis()) {
        continue;
      }
      Term address = addressOfField(frame_->self, field);
      const bool indirect = field->getType()->isReferenceType() || capture.getCaptureKind() == LCK_This;
      return indirect ? memory_.load(address, terms_.pointer()) : address;
    }
  }
  return variable ? nullptr : frame_->self;
}

Term Evaluator::addressOfField(Term object, const FieldDecl* field) {
  Term address = terms_.offset(object, types_.offsetOf(field));
  if (!field->isBitField()) return address;
  memory_.forget(address, llvm::divideCeil(ast_.getFieldOffset(field) % 8 + field->getBitWidthValue(), 8));
  return terms_.input(terms_.pointer(), Origin::Lost);
}

void Evaluator::storeConstant(Term address, const APValue& value, QualType type, SourceLocation at) {
  if (Term number = types_.constant(value, type)) {
    memory_.store(address, number);
  } else if (value.isLValue()) {
    if (value.isNullPointer()) memory_.zero(address, types_.sizeOf(type));
    const auto* target = value.getLValueBase().dyn_cast<const ValueDecl*>();
    if (isa_and_nonnull<FunctionDecl>(target)) memory_.store(address, addressOf(target, at));
    if (const auto* variable = dyn_cast_or_null<VarDecl>(target); variable && variable->hasGlobalStorage()) {
      memory_.store(address, terms_.offset(addressOfGlobal(variable), value.getLValueOffset().getQuantity()));
    }
  } else if (value.isMemberPointer()) {
    if (const auto* method = dyn_cast_or_null<FunctionDecl>(value.getMemberPointerDecl())) {
      noteEscape(method->getCanonicalDecl());
    }
  } else if (value.isArray()) {
    const QualType element = ast_.getAsArrayType(type)->getElementType();
    unsigned count = value.getArraySize();
    // No function may get out of sight, however long its table.
    if (count > kMaxElements) count = types_.holdsPointers(element) ? value.getArrayInitializedElts() : 0;
    for (unsigned index = 0; index < count; ++index) {
      storeConstant(
          terms_.offset(address, index * types_.strideOf(element)),
          index < value.getArrayInitializedElts() ? value.getArrayInitializedElt(index) : value.getArrayFiller(),
          element, at);
    }
  } else if (value.isStruct()) {
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    for (const auto [index, base] : llvm::enumerate(record->bases())) {
      storeConstant(terms_.offset(address, types_.offsetOf(record, base.getType())), value.getStructBase(index),
                    base.getType(), at);
    }
    for (const FieldDecl* field : record->fields()) {
      storeConstant(addressOfField(address, field), value.getStructField(field->getFieldIndex()), field->getType(), at);
    }
  }
}

void Evaluator::assign(Term address, Term value, QualType type) {
  if (types_.scalar(type)) return memory_.store(address, value);
  memory_.copy(address, value, types_.sizeOf(type));
}

Term Evaluator::materialize(const Expr* expr) {
  Term address = memory_.allocate();
  initialize(address, expr);
  return address;
}

void Evaluator::initialize(Term address, const Expr* init) {
  if (const auto* full = dyn_cast<FullExpr>(init)) {
    const size_t since = living_.size();
    initialize(address, full->getSubExpr());
    return destroyTemporaries(since);
  }
  if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(init)) {
    initialize(address, temporary->getSubExpr());
    return beginLife(address, destructorOf(init->getType()), /*isTemporary=*/true);
  }
  const QualType type = init->getType();
  const auto* cast = dyn_cast<CastExpr>(init);
  const auto* list = dyn_cast<InitListExpr>(init);
  if (type->isVoidType()) {
    if (!isa<CXXScalarValueInitExpr>(init) && !list) evaluate(init);
  } else if (isa<StringLiteral>(init) && !type->isReferenceType()) {
    memory_.forget(address, types_.sizeOf(type));
  } else if (init->isGLValue()) {
    memory_.store(address, evaluate(init));
  } else if (cast && (cast->getCastKind() == CK_NoOp || cast->getCastKind() == CK_ConstructorConversion)) {
    initialize(address, cast->getSubExpr());
  } else if (const auto* construction = dyn_cast<CXXConstructExpr>(init)) {
    construct(address, construction);
  } else if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(init)) {
    Call call = {init, inherited->getConstructor()->getCanonicalDecl(), address, type};
    for (const ParmVarDecl* parameter : frame_->function->parameters()) {
      handOver(call, frame_->bound.lookup(parameter), {}, kWhole, Origin::Lost);
    }
    skip(call);
  } else if (list && list->isTransparent()) {
    initialize(address, list->getInit(0));
  } else if (list && type->isUnionType()) {
    memory_.zero(address, types_.sizeOf(type));
    if (list->getNumInits() > 0) initializeField(address, list->getInitializedFieldInUnion(), list->getInit(0));
  } else if (list) {
    initializeList(address, type, list->inits(), list->getArrayFiller());
  } else if (const auto* parenthesized = dyn_cast<CXXParenListInitExpr>(init)) {
    initializeList(address, type, parenthesized->getInitExprs(), parenthesized->getArrayFiller());
  } else if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(init)) {
    memory_.zero(address, types_.sizeOf(type));
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(init)) {
    sightings_.taken.insert_range(callOperators(lambda->getLambdaClass()));
    for (const auto [field, capture] : llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits())) {
      if (capture) initializeField(address, field, capture);
    }
  } else if (const auto* view = dyn_cast<CXXStdInitializerListExpr>(init)) {
    // Both libstdc++ and libc++ keep a pointer and a length.
    memory_.store(address, evaluate(view->getSubExpr()));
    memory_.store(terms_.offset(address, terms_.sizeOf(terms_.pointer())),
                  terms_.bytes(ast_.getAsConstantArrayType(view->getSubExpr()->getType())->getZExtSize()));
  } else {
    assign(address, evaluate(init), type);
  }
}

void Evaluator::initializeField(Term object, const FieldDecl* field, const Expr* init) {
  const llvm::SaveAndRestore self(frame_->self, isa<CXXDefaultInitExpr>(init) ? object : frame_->self);
  initialize(addressOfField(object, field), init);
}

void Evaluator::initializeList(Term address, QualType type, ArrayRef<Expr*> inits, const Expr* filler) {
  if (const CXXRecordDecl* record = type->getAsCXXRecordDecl()) {
    for (const CXXBaseSpecifier& base : record->bases()) {
      initialize(terms_.offset(address, types_.offsetOf(record, base.getType())), inits.consume_front());
    }
    for (const FieldDecl* field : record->fields()) {
      if (!field->isUnnamedBitField() && !inits.empty()) initializeField(address, field, inits.consume_front());
    }
    return;
  }
  const ArrayType* array = ast_.getAsArrayType(type);
  const bool startsAsZero = array ? isa_and_nonnull<ImplicitValueInitExpr>(filler) : inits.empty();
  startsAsZero ? memory_.zero(address, types_.sizeOf(type)) : memory_.forget(address, types_.sizeOf(type));
  if (filler && !startsAsZero) materialize(filler);  // For the constructors that it runs.
  for (const auto [index, init] : llvm::enumerate(inits)) {
    if (array) {
      initialize(terms_.offset(address, index * types_.strideOf(array->getElementType())), init);
    } else {
      evaluate(init);
    }
  }
}

void Evaluator::initializeMembers(const CXXConstructorDecl* constructor) {
  for (const CXXCtorInitializer* initializer : constructor->inits()) {
    Term object = frame_->self;
    if (initializer->isBaseInitializer()) {
      object = terms_.offset(object, types_.offsetOf(constructor->getParent(), {initializer->getBaseClass(), 0}));
    }
    const FieldDecl* field = initializer->getAnyMember();
    if (initializer->isIndirectMemberInitializer()) {
      object = terms_.offset(object, types_.offsetOf(initializer->getIndirectMember()) - types_.offsetOf(field));
    }
    initialize(field ? addressOfField(object, field) : object, initializer->getInit());
  }
}

}  // namespace warpsafe::launch
