// What becomes of memory and of functions where code runs that is not evaluated.
#include "frontend/launch/evaluator.h"

namespace warpsafe::launch {

using namespace clang;

namespace {

bool isInStd(Function function) { return function->getDeclContext()->getEnclosingNamespaceContext()->isStdNamespace(); }

/// Whether it is the inside of a file, a stream or the like, which holds nothing of the user's.
bool isHandle(QualType pointee) {
  const CXXRecordDecl* record = pointee->getAsCXXRecordDecl();
  return record && (!record->hasDefinition() || nameOf(record) == "_IO_FILE");
}

/// Whether a library function may run the code that it is handed at some later call, as a thread or a stream does.
bool mayKeepCode(Function function) {
  const StringRef name = nameOf(function);
  if (llvm::is_contained({"qsort", "bsearch", "atexit"}, name)) return false;
  return !isInStd(function) || isa<CXXMethodDecl>(function) || name == "async";
}

}  // namespace

/// Whether a function that is not entered gives input to the program, or what the program has settled.
Origin Evaluator::originOfResults(const Call& call) {
  Function callee = call.callee;
  if (!callee) return Origin::Lost;
  const StringRef name = nameOf(callee);
  if (!index_.isLibrary(callee)) {
    // A function that takes nothing and returns a reference gives access to a global, which other code fills.
    const bool returnsGlobal = callee->param_empty() && callee->getReturnType()->isReferenceType();
    if (callee->hasBody() || isa<CXXConstructorDecl>(callee) || returnsGlobal) return Origin::Lost;
    // What is read from an open object is as open as its fields are.
    const auto isOpenObject = [&](Term value) {
      return value && value->getType()->isPointerTy() && isa<llvm::FreezeInst>(value) &&
             terms_.inputOf(value)->origin != Origin::Lost;
    };
    const bool readsOpen = isOpenObject(call.self) || llvm::any_of(call.arguments, isOpenObject);
    if (!index_.linkage.isDefinedElsewhere(callee)) return Origin::Open;
    return readsOpen ? Origin::Chosen : Origin::Lost;
  }
  if (name.starts_with("sto") || callee->getOverloadedOperator() == OO_GreaterGreater) return Origin::Open;
  const bool computes = !callee->param_empty() && llvm::all_of(call.exprs, [](const Expr* argument) {
    return argument->getType()->isArithmeticType() || isa<StringLiteral>(argument->IgnoreParenImpCasts());
  });
  const bool moves = name.contains_insensitive("memcpy") || name.contains_insensitive("memset") ||
                     name.starts_with("cudaGraph") ||
                     llvm::is_contained({"memmove", "bzero", "qsort", "bsearch"}, name);
  const bool asksUser = name.contains("getenv") || name.contains("open");
  return callee->hasBody() || isa<CXXMethodDecl>(callee) || (computes && !asksUser) || moves ? Origin::Lost
                                                                                             : Origin::Open;
}

/// How much a call may write through one of its arguments.
int64_t Evaluator::bytesBehind(const Call& call, const Expr* pointer) {
  const auto* address = dyn_cast<UnaryOperator>(pointer->IgnoreParenCasts());
  const Expr* object = address && address->getOpcode() == UO_AddrOf ? address->getSubExpr()->IgnoreParens() : nullptr;
  if (!isa_and_nonnull<DeclRefExpr, MemberExpr>(object)) return kWhole;
  const int64_t size = types_.sizeOf(object->getType());
  if (isa<DeclRefExpr>(object) || !pointer->getType()->getPointeeType()->isVoidType()) return size;
  // `memset` and `fread` may go on from one member into the next.
  int64_t count = 1;
  for (const auto [expr, argument] : llvm::zip(call.exprs, call.arguments)) {
    if (!expr->isPRValue() || !ast_.hasSameType(expr->getType(), ast_.getSizeType())) continue;
    const int64_t factor = constantOf(argument).value_or(kWhole);
    count = std::min(count * (factor < 0 ? kWhole : std::min(factor, kWhole)), kWhole);
  }
  return std::max(size, count);
}

Term Evaluator::skip(const Call& call) {
  if (!flow_.here) return unknown(call.expr);
  const bool isLibrary = call.callee && index_.isLibrary(call.callee);
  const Origin origin = originOfResults(call);
  if (call.callee) noteEscape(call.callee);
  if (call.self) {
    handOver(call, call.self, call.selfType, call.callee ? types_.sizeOf(call.selfType) : kWhole, Origin::Lost);
  }
  for (const auto [expr, argument] : llvm::zip(call.exprs, call.arguments)) {
    if (!argument || !argument->getType()->isPointerTy()) continue;
    const bool isPointer = !expr->isGLValue() && expr->getType()->isPointerType();
    const int64_t size = isPointer ? bytesBehind(call, expr) : types_.sizeOf(expr->getType());
    const QualType type = isPointer ? expr->getType()->getPointeeType() : expr->getType();
    if (isLibrary && isHandle(type)) continue;
    // The sizes that lie beside the call's input are not opened with it.
    const bool mayMix = size == kWhole && memory_.holdsValuesBeside(argument, types_.strideOf(type));
    handOver(call, argument, type, size, mayMix ? Origin::Lost : origin);
  }
  if (!isLibrary) {
    runUnseen(call.callee);
  } else if (libraryKeepsCode_ || runsStoredCode(call.callee)) {
    runUnseen();
  }
  if (isLibrary) runUserCodeBehind(call.callee);
  if (isLibrary && call.callee->hasBody()) forgetWhatKernelsWrite();
  // The runtime's status is open, whatever the call does to memory, so that a check of it says nothing of a launch.
  return unknown(call.expr, isLibrary && nameOf(call.callee).starts_with("cuda") ? Origin::Open : origin);
}

/// `std::make_unique<T>` constructs a `T` out of sight, and `std::sort` compares two.
void Evaluator::runUserCodeBehind(Function library) {
  for (Function function : index_.userCodeBehind(library)) {
    noteEscape(function);
    if (function->isUserProvided()) runUnseen(function);
  }
}

/// Code that is not evaluated gets `size` bytes of `type` at `value`, and with them all that they point to.
void Evaluator::handOver(const Call& call, Term value, QualType type, int64_t size, Origin written) {
  const bool isLibrary = call.callee && index_.isLibrary(call.callee);
  const StringRef name = call.callee ? nameOf(call.callee) : "";
  // Code in this file that launches a kernel which it was handed is evaluated, and meets a lost pointer.
  const bool keepsKernels = call.callee && (isLibrary ? isInStd(call.callee) || name.starts_with("cudaFunc") ||
                                                            name.starts_with("cudaOccupancy")
                                                      : call.callee->hasBody());
  bool isCode = false;
  std::vector<Term> reached = memory_.forgetPointees(value, size);
  for (const Memory::Target& target : memory_.targets(value)) reached.push_back(target.base);
  for (Term pointer : reached) {
    escape(pointer, !keepsKernels);
    Function function = functions_.lookup(pointer);
    isCode |= function && !isKernel(function);
  }
  const QualType pointee = !type.isNull() && type->isFunctionPointerType() ? type->getPointeeType() : type;
  if (!pointee.isNull() && pointee->isFunctionType() && llvm::any_of(reached, [&](Term pointer) {
        return isa<llvm::FreezeInst>(pointer) && terms_.inputOf(pointer)->origin == Origin::Lost;
      })) {
    escapeAllOfType(pointee, !keepsKernels);
  }

  const CXXRecordDecl* record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  if (record && !record->hasDefinition()) record = nullptr;
  if (record && !index_.isLibrary(record) && (isLibrary || record->isLambda())) {
    for (Function function : callOperators(record)) {
      noteEscape(function);
      runUnseen(function);
      isCode = true;
    }
  }
  libraryKeepsCode_ |= isCode && isLibrary && mayKeepCode(call.callee);
  const bool isConstant = !type.isNull() && type.isConstQualified() && !(record && record->hasMutableFields()) &&
                          !isa_and_nonnull<CXXConstructorDecl>(value == call.self ? call.callee : nullptr);
  if (isConstant) return;
  memory_.forget(value, size, written);
  if (!isLibrary || call.callee->hasBody() || isCode || libraryKeepsCode_) memory_.expose(value);
}

void Evaluator::noteEscape(Function function) {
  if (isKernel(function) || index_.leadsToLaunch(function)) sightings_.escaped.insert(function);
}

void Evaluator::escape(Term pointer, bool kernelsToo) {
  for (const Memory::Target& target : memory_.targets(pointer)) {
    Function function = functions_.lookup(target.base);
    if (!function || (isKernel(function) && !kernelsToo)) continue;
    noteEscape(function);
    if (!isKernel(function)) runUnseen(function);
  }
}

/// A pointer that was not followed may be to any function of its type whose address is taken; with none, to any kernel.
void Evaluator::escapeAllOfType(QualType function, bool kernelsToo) {
  for (Function candidate : llvm::to_vector(index_.addressTaken)) {
    const bool fits = function.isNull() ? isKernel(candidate)
                                        : ast_.hasSameFunctionTypeIgnoringExceptionSpec(candidate->getType(), function);
    if (fits && (kernelsToo || !isKernel(candidate))) noteEscape(candidate);
  }
}

void Evaluator::beginLife(Term address, Function destructor, bool isTemporary) {
  if (destructor && index_.runsUserCode(destructor)) living_.push_back({address, destructor, isTemporary});
}

/// A destructor's launches are found from the destructor itself, which is a root.
void Evaluator::destroy(Term address, Function destructor) {
  if (!index_.runsUserCode(destructor)) return;
  memory_.forgetPointees(address, kWhole);
  runUnseen(index_.isLibrary(destructor) ? nullptr : destructor);
}

/// They stay in the list, since a reference may keep one alive to the end of its scope.
void Evaluator::destroyTemporaries(size_t since) {
  for (const Living& object : llvm::drop_begin(living_, since)) {
    if (object.isTemporary) destroy(object.address, object.destructor);
  }
}

}  // namespace warpsafe::launch
