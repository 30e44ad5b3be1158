#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/launch/evaluator.h"

namespace warpsafe::launch {

using namespace clang;

namespace {

constexpr unsigned kMaxHelperCost = 600;
constexpr unsigned kMaxTinyCost = 100;
constexpr unsigned kMaxHelperDepth = 10;

QualType pointeeOrSelf(QualType type) { return type->isPointerOrReferenceType() ? type->getPointeeType() : type; }

/// Whether a library function deals in plain values only, like `std::min` and the members of `dim3`.
bool takesPlainData(Function function) {
  const auto isPlain = [](const CXXRecordDecl* record) {
    return !record || !record->hasDefinition() || record->hasTrivialDestructor();
  };
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  return isPlain(method ? method->getParent() : nullptr) && isPlain(function->getReturnType()->getAsCXXRecordDecl()) &&
         llvm::all_of(function->parameters(), [&](const ParmVarDecl* parameter) {
           return isPlain(pointeeOrSelf(parameter->getType())->getAsCXXRecordDecl());
         });
}

}  // namespace

void Evaluator::run(Function root, Origin arguments) {
  Frame frame = {.function = root->getDefinition(),
                 .self = terms_.input(terms_.pointer(), arguments, {.text = "this"}),
                 .result = memory_.allocate()};
  for (const ParmVarDecl* parameter : frame.function->parameters()) {
    frame.bound[parameter] = memory_.allocate(arguments);
    // Read now, so that the input takes the name that it has here and not in some callee.
    if (llvm::Type* type = types_.scalar(parameter->getType()); type && !parameter->getType()->isReferenceType()) {
      memory_.load(frame.bound[parameter], type, {.text = nameOf(parameter).str()});
    }
  }
  executeBody(frame);
  finish(index_.outline(root), frame.result);
}

void Evaluator::run(Variable root) {
  Frame frame = {.result = memory_.allocate()};
  const llvm::SaveAndRestore current(frame_, &frame);
  initializeGlobal(root);
  finish(index_.outline(root->getAnyInitializer()), frame.result);
}

void Evaluator::finish(const Outline& root, Term result) {
  if (gaveUp_) {
    // Each callee becomes a root of its own, and keeps the sizes that it settles by itself.
    for (Function function : llvm::concat<const Function>(root.functions, index_.addressTaken)) noteEscape(function);
    return;
  }
  for (Term pointer : memory_.forgetPointees(result, kWhole)) escape(pointer);
  for (Term pointer : memory_.published()) escape(pointer);
  for (auto& [kernel, record] : records_) sightings_.launches[kernel].push_back(std::move(record));
}

void Evaluator::executeBody(Frame& frame) {
  const llvm::SaveAndRestore current(frame_, &frame);
  const llvm::SaveAndRestore path(flow_.here);
  const size_t since = jumps_.size();
  const size_t living = living_.size();
  if (!isKernel(frame.function)) sightings_.entered.insert(frame.function->getCanonicalDecl());
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(frame.function)) initializeMembers(constructor);
  execute(frame.function->getBody());
  gaveUp_ |= llvm::any_of(llvm::drop_begin(jumps_, since), [](const Jump& jump) { return jump.target != nullptr; });
  jumps_.resize(since);
  living_.resize(living);
}

Term Evaluator::evaluateCall(const CallExpr* expr) {
  if (const auto* launch = dyn_cast<CUDAKernelCallExpr>(expr)) {
    launchWithChevrons(launch);
    return nullptr;
  }
  Function callee = expr->getDirectCallee();
  if (!callee && !expr->getCallee()->getType()->isFunctionPointerType()) {
    Term result = evaluateUnfamiliar(expr);  // A call through a pointer to a member.
    runUnseen();
    return result;
  }
  if (Term constant = callee && callee->getBuiltinID() ? fold(expr) : nullptr) return constant;

  Call call = {.expr = expr, .exprs = {expr->getArgs(), expr->getNumArgs()}};
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
  const Expr* object = nullptr;
  if (const auto* memberCall = dyn_cast<CXXMemberCallExpr>(expr)) {
    object = memberCall->getImplicitObjectArgument();
  } else if (method && isa<CXXOperatorCallExpr>(expr) && !method->isExplicitObjectMemberFunction()) {
    object = call.exprs.consume_front();
  }
  Term pointer = callee ? nullptr : evaluate(expr->getCallee());
  if (object) {
    call.self = evaluate(object);
    call.selfType = pointeeOrSelf(object->getType());
    const auto* member = dyn_cast<MemberExpr>(expr->getCallee()->IgnoreParens());
    if (method && method->isVirtual() && !(member && member->hasQualifier())) {
      callee = method->getDevirtualizedMethod(object, false) == method ? method : nullptr;
    }
  }
  for (const Expr* argument : call.exprs) call.arguments.push_back(evaluate(argument));
  if (!pointer) {
    call.callee = callee ? callee->getCanonicalDecl() : nullptr;
    return dispatch(call);
  }

  Term result = nullptr;
  const Path entry = flow_.here;
  forEachCallee(pointer, expr->getCallee()->getType(), [&](Function target) {
    const bool fits = target && ast_.hasSameFunctionTypeIgnoringExceptionSpec(
                                    target->getType(), expr->getCallee()->getType()->getPointeeType());
    if (target && !fits) sightings_.escaped.insert(target);
    call.callee = fits ? target : nullptr;
    Term value = dispatch(call);
    result = result ? terms_.select(flow_.given(flow_.here, entry), value, result) : value;
  });
  return result ? result : unknown(expr);
}

/// Visits each function that `pointer` may hold, under the path on which it does, and null for one that is not known.
void Evaluator::forEachCallee(Term pointer, QualType type, llvm::function_ref<void(Function)> visit) {
  const llvm::SaveAndRestore entry(flow_.here);
  const Path start = flow_.here;
  for (const Memory::Target& target : memory_.targets(pointer)) {
    flow_.here = flow_.extend(start, target.condition);
    if (!flow_.here) continue;
    Function function = functions_.lookup(target.base);
    const Input* input = terms_.inputOf(target.base);
    // An open pointer comes from another file, which knows only the functions that have already escaped.
    if (!function && (!input || input->origin == Origin::Lost))
      escapeAllOfType(type.isNull() ? type : pointeeOrSelf(type));
    visit(function);
  }
}

void Evaluator::construct(Term address, const CXXConstructExpr* expr) {
  const CXXConstructorDecl* constructor = expr->getConstructor();
  const QualType type = expr->getType();
  if (expr->requiresZeroInitialization()) memory_.zero(address, types_.sizeOf(type));
  if (constructor->isTrivial()) {
    if (expr->getNumArgs() == 1) assign(address, evaluate(expr->getArg(0)), type);
    return;
  }
  Call call = {expr, constructor->getCanonicalDecl(), address, type, {expr->getArgs(), expr->getNumArgs()}};
  for (const Expr* argument : call.exprs) call.arguments.push_back(evaluate(argument));
  type->isArrayType() ? skip(call) : dispatch(call);
}

Term Evaluator::dispatch(const Call& call) {
  if (!call.callee || !flow_.here) return skip(call);
  if (call.callee->getMostRecentDecl()->isNoReturn() && !index_.leadsToLaunch(call.callee)) {
    flow_.abortIf(terms_.boolean(true));
    return unknown(call.expr);
  }
  if (call.callee->isTrivial() && call.callee->getOverloadedOperator() == OO_Equal) {
    assign(call.self, call.arguments[0], call.selfType);
    return call.self;
  }
  // Control comes back to `setjmp` as by a backward `goto`.
  gaveUp_ |= call.callee->getMostRecentDecl()->hasAttr<ReturnsTwiceAttr>() || nameOf(call.callee).ends_with("setjmp");
  if (const auto modelled = modelLibrary(call)) {
    runUserCodeBehind(call.callee);
    return *modelled;
  }
  if (const auto folded = foldCall(call)) return *folded;
  return shouldEnter(call.callee) ? enter(call) : skip(call);
}

/// Leaves a constexpr function of constant integers to Clang, so that a table of tunings may be of any length.
std::optional<Term> Evaluator::foldCall(const Call& call) {
  const auto* expr = dyn_cast<CallExpr>(call.expr);
  const FunctionDecl* definition = call.callee->getDefinition();
  if (!expr || call.self || !definition || !definition->isConstexpr() || !expr->getDirectCallee() ||
      expr->isGLValue() || !llvm::all_of(call.arguments, llvm::IsaPred<llvm::ConstantInt>) ||
      index_.leadsToLaunch(call.callee)) {
    return std::nullopt;
  }
  const auto [entry, added] = folded_.try_emplace({call.callee, call.arguments});
  if (added && (index_.isLibrary(definition) || !differsOnHost(definition))) {
    SmallVector<Expr*> constants;
    for (const auto [argument, value] : llvm::zip(call.exprs, call.arguments)) {
      const llvm::APSInt number(cast<llvm::ConstantInt>(value)->getValue(),
                                !argument->getType()->isSignedIntegerOrEnumerationType());
      constants.push_back(ConstantExpr::Create(ast_, const_cast<Expr*>(argument), APValue(number)));
    }
    const Expr* folded = CallExpr::Create(ast_, const_cast<Expr*>(expr->getCallee()), constants, expr->getType(),
                                          VK_PRValue, expr->getRParenLoc(), {});
    if (Expr::EvalResult result; folded->EvaluateAsRValue(result, ast_)) entry->second = result.Val;
  }
  if (!entry->second || expr->getType()->isVoidType()) return std::nullopt;
  if (Term number = types_.constant(*entry->second, expr->getType())) return number;
  if (!entry->second->isStruct()) return std::nullopt;
  Term object = memory_.allocate(Origin::Lost);
  storeConstant(object, *entry->second, expr->getType(), expr->getExprLoc());
  return object;
}

bool Evaluator::shouldEnter(Function callee) {
  const FunctionDecl* definition = nullptr;
  if (!callee->hasBody(definition) || isKernel(callee)) return false;
  // The function that a closure converts to has no body of its own.
  if (isa<CXXConversionDecl>(callee) && cast<CXXMethodDecl>(callee)->getParent()->isLambda()) return false;
  for (const Frame* frame = frame_; frame; frame = frame->caller) {
    if (frame->function == definition) return false;
  }
  if (index_.leadsToLaunch(callee)) return true;
  if (frame_->helperDepth >= kMaxHelperDepth) return false;
  if (index_.isLibrary(callee)) return takesPlainData(callee) && index_.outline(callee).cost <= kMaxTinyCost;
  return index_.outline(callee).cost <= (steps_ > kThriftySteps ? kMaxTinyCost : kMaxHelperCost) &&
         !differsOnHost(definition);
}

Term Evaluator::enter(const Call& call) {
  Frame frame = {.function = call.callee->getDefinition(),
                 .caller = frame_,
                 .self = call.self,
                 .result = memory_.allocate(),
                 .helperDepth = index_.leadsToLaunch(call.callee) ? 0 : frame_->helperDepth + 1};
  for (const auto [parameter, argument] : llvm::zip(frame.function->parameters(), call.arguments)) {
    const QualType type = parameter->getType();
    const bool isValue = types_.scalar(type) && !type->isReferenceType();
    Term address = isValue ? memory_.allocate() : argument;
    frame.bound[parameter] = address;
    if (!isValue) continue;
    adoptName(argument, parameter);
    memory_.store(address, argument);
    if (type.isConstQualified()) memory_.freeze(address);
  }
  executeBody(frame);
  if (isa<CXXDestructorDecl>(call.callee) && call.self) destroy(call.self, call.callee);  // Its members and bases.
  const QualType returned = frame.function->getReturnType();
  if (returned->isVoidType()) return nullptr;
  llvm::Type* scalar = types_.scalar(returned);
  return scalar ? memory_.load(frame.result, scalar, {call.expr}) : frame.result;
}

}  // namespace warpsafe::launch
