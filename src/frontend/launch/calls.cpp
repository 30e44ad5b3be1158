#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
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

/// The syntax tree is the device's, so it is not what the host runs where the two are told apart.
bool differsOnHost(const FunctionDecl* definition) {
  const ASTContext& ast = definition->getASTContext();
  const SourceManager& sources = ast.getSourceManager();
  return definition->hasAttr<CUDADeviceAttr>() &&
         Lexer::getSourceText(sources.getExpansionRange(definition->getSourceRange()), sources, ast.getLangOpts())
             .contains("__CUDA_ARCH__");
}

/// Where the results of a function that is not entered come from.
Origin originOfResults(Function callee, bool isLibrary) {
  if (!callee) return Origin::Lost;
  const StringRef name = nameOf(callee);
  // A function that takes nothing and returns a reference gives access to a global, which other code fills.
  const bool returnsGlobal = callee->param_empty() && callee->getReturnType()->isReferenceType();
  if (!isLibrary) {
    return callee->hasBody() || isa<CXXConstructorDecl>(callee) || returnsGlobal ? Origin::Lost : Origin::Open;
  }
  if (name.starts_with("sto") || callee->getOverloadedOperator() == OO_GreaterGreater) return Origin::Open;
  const bool computes = !callee->param_empty() && llvm::all_of(callee->parameters(), [](const ParmVarDecl* parameter) {
    return parameter->getType()->isArithmeticType();
  });
  const bool moves = name.contains_insensitive("memcpy") || name.contains("memset") || name.contains("memmove");
  return callee->hasBody() || isa<CXXMethodDecl>(callee) || computes || moves ? Origin::Lost : Origin::Open;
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
  if (gaveUp_) {
    // Each callee becomes a root of its own, and keeps the sizes that it settles by itself.
    sightings_.escaped.insert_range(index_.outline(root).functions);
    sightings_.escaped.insert_range(index_.addressTaken);
    return;
  }
  for (Term pointer : memory_.forgetPointees(frame.result, kWhole)) escape(pointer);
  for (Term pointer : memory_.published()) escape(pointer);
  for (auto& [kernel, record] : records_) sightings_.launches[kernel].push_back(std::move(record));
}

void Evaluator::executeBody(Frame& frame) {
  const llvm::SaveAndRestore current(frame_, &frame);
  const llvm::SaveAndRestore path(flow_.here);
  const size_t since = jumps_.size();
  if (!isKernel(frame.function)) sightings_.entered.insert(frame.function->getCanonicalDecl());
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(frame.function)) initializeMembers(constructor);
  execute(frame.function->getBody());
  gaveUp_ |= llvm::any_of(llvm::drop_begin(jumps_, since), [](const Jump& jump) { return jump.target != nullptr; });
  jumps_.resize(since);
}

Term Evaluator::evaluateCall(const CallExpr* expr) {
  if (const auto* launch = dyn_cast<CUDAKernelCallExpr>(expr)) {
    launchWithChevrons(launch);
    return nullptr;
  }
  Function callee = expr->getDirectCallee();
  if (!callee && !expr->getCallee()->getType()->isFunctionPointerType()) return evaluateUnfamiliar(expr);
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
    if (!function && (!input || input->origin == Origin::Lost)) {
      for (Function candidate : index_.addressTaken) {
        if (type.isNull() ? isKernel(candidate)
                          : ast_.hasSameFunctionTypeIgnoringExceptionSpec(candidate->getType(), pointeeOrSelf(type))) {
          sightings_.escaped.insert(candidate);
        }
      }
    }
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
  if (const auto modelled = modelLibrary(call)) return *modelled;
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
  const QualType returned = frame.function->getReturnType();
  if (returned->isVoidType()) return nullptr;
  llvm::Type* scalar = types_.scalar(returned);
  return scalar ? memory_.load(frame.result, scalar, {call.expr}) : frame.result;
}

Term Evaluator::skip(const Call& call) {
  if (!flow_.here) return unknown(call.expr);
  const bool isLibrary = call.callee && index_.isLibrary(call.callee);
  const Origin origin = originOfResults(call.callee, isLibrary);
  if (call.callee && index_.leadsToLaunch(call.callee)) sightings_.escaped.insert(call.callee);
  if (call.self) {
    handOver(call, call.self, call.selfType, call.callee ? types_.sizeOf(call.selfType) : kWhole, Origin::Lost);
  }
  for (const auto [expr, argument] : llvm::zip(call.exprs, call.arguments)) {
    if (!argument || !argument->getType()->isPointerTy()) continue;
    QualType type = expr->getType();
    int64_t size = types_.sizeOf(type);
    if (!expr->isGLValue() && type->isPointerType()) {
      // Only `&x` tells how much lies behind a pointer.
      const auto* address = dyn_cast<UnaryOperator>(expr->IgnoreParenCasts());
      const bool isExact = address && address->getOpcode() == UO_AddrOf &&
                           isa<DeclRefExpr, MemberExpr>(address->getSubExpr()->IgnoreParens());
      size = isExact ? types_.sizeOf(address->getSubExpr()->getType()) : kWhole;
      type = type->getPointeeType();
    }
    handOver(call, argument, type, size, origin);
  }
  // `std::make_unique<T>` and its kin construct a `T` out of sight.
  if (const auto* arguments = isLibrary ? call.callee->getTemplateSpecializationArgs() : nullptr) {
    for (const TemplateArgument& argument : arguments->asArray()) {
      const auto* record =
          argument.getKind() == TemplateArgument::Type ? argument.getAsType()->getAsCXXRecordDecl() : nullptr;
      if (!record || !record->hasDefinition() || index_.isLibrary(record)) continue;
      for (Function constructor : record->ctors()) sightings_.escaped.insert(constructor->getCanonicalDecl());
    }
  }
  if (!isLibrary) memory_.forgetExposed();
  return unknown(call.expr, origin);
}

/// Code that is not evaluated gets `size` bytes of `type` at `value`, and with them all that they point to.
void Evaluator::handOver(const Call& call, Term value, QualType type, int64_t size, Origin written) {
  const bool isLibrary = call.callee && index_.isLibrary(call.callee);
  const StringRef name = call.callee ? nameOf(call.callee) : "";
  // Code in this file that launches a kernel which it was handed is evaluated, and meets a lost pointer.
  const bool keepsKernels =
      call.callee && (isLibrary ? call.callee->getDeclContext()->getEnclosingNamespaceContext()->isStdNamespace() ||
                                      name.starts_with("cudaFunc") || name.starts_with("cudaOccupancy")
                                : call.callee->hasBody());
  escape(value, !keepsKernels);
  for (Term pointee : memory_.forgetPointees(value, size)) escape(pointee, !keepsKernels);

  const CXXRecordDecl* record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  if (record && !record->hasDefinition()) record = nullptr;
  if (record && !index_.isLibrary(record) && (isLibrary || record->isLambda())) {
    const auto operators = callOperators(record);
    sightings_.escaped.insert_range(operators);
    if (!operators.empty()) memory_.forgetExposed();
  }
  const bool isConstant = !type.isNull() && type.isConstQualified() && !(record && record->hasMutableFields()) &&
                          !isa_and_nonnull<CXXConstructorDecl>(value == call.self ? call.callee : nullptr);
  if (isConstant) return;
  memory_.forget(value, size, written);
  if (!isLibrary || call.callee->hasBody()) memory_.expose(value);
}

void Evaluator::escape(Term pointer, bool kernelsToo) {
  for (const Memory::Target& target : memory_.targets(pointer)) {
    Function function = functions_.lookup(target.base);
    if (!function || (isKernel(function) && !kernelsToo)) continue;
    sightings_.escaped.insert(function);
    if (!isKernel(function)) memory_.forgetExposed();
  }
}

}  // namespace warpsafe::launch
