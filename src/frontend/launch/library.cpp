#include <llvm/IR/Intrinsics.h>

#include <cmath>

#include "frontend/launch/evaluator.h"
#include "kernel/launch_limits.h"

namespace warpsafe::launch {

using namespace clang;

namespace {

struct MathFunction {
  llvm::StringLiteral name;
  double (*apply)(double, double);
  llvm::Intrinsic::ID intrinsic = llvm::Intrinsic::not_intrinsic;  ///< For an argument that is not constant.
};

constexpr MathFunction kMath[] = {
    {"ceil", [](double x, double) { return std::ceil(x); }, llvm::Intrinsic::ceil},
    {"floor", [](double x, double) { return std::floor(x); }, llvm::Intrinsic::floor},
    {"fabs", [](double x, double) { return std::fabs(x); }, llvm::Intrinsic::fabs},
    {"round", [](double x, double) { return std::round(x); }},
    {"sqrt", [](double x, double) { return std::sqrt(x); }},
    {"log2", [](double x, double) { return std::log2(x); }},
    {"pow", [](double x, double y) { return std::pow(x, y); }},
};

/// What every GPU gives, or with `isCeiling` the most that any does.
struct DeviceLimit {
  llvm::StringLiteral field, attribute;
  uint64_t value;
  bool isCeiling = false;
};

constexpr DeviceLimit kDeviceLimits[] = {
    {"warpSize", "cudaDevAttrWarpSize", kWarpSize},
    {"maxThreadsPerBlock", "cudaDevAttrMaxThreadsPerBlock", kMaxThreads},
    {"sharedMemPerBlock", "cudaDevAttrMaxSharedMemoryPerBlock", kDefaultSharedBytes},
    {"sharedMemPerBlockOptin", "cudaDevAttrMaxSharedMemoryPerBlockOptin", kMaxSharedBytes, true},
};

Term keptTo(const DeviceLimit& limit, Term unknown, Terms& terms) {
  Term value = llvm::ConstantInt::get(unknown->getType(), limit.value + limit.isCeiling);
  return limit.isCeiling ? terms.binary(llvm::Instruction::URem, unknown, value) : value;
}

}  // namespace

std::optional<Term> Evaluator::modelLibrary(const Call& call) {
  StringRef name = nameOf(call.callee);
  if (!index_.isLibrary(call.callee) && !call.callee->getBuiltinID()) return std::nullopt;
  if (const auto* method = dyn_cast<CXXMethodDecl>(call.callee)) {
    const bool isVector = method->getParent()->isInStdNamespace() && nameOf(method->getParent()) == "vector";
    return isVector && call.self ? modelVector(call) : std::nullopt;
  }
  if (name.starts_with("cuda")) return modelRuntime(call, name);
  name.consume_front("__builtin_");
  if (const auto result = modelBuiltin(call, name)) return result;
  return modelMath(call, name);
}

std::optional<Term> Evaluator::modelBuiltin(const Call& call, StringRef name) {
  const auto& arguments = call.arguments;
  const bool isCast =
      arguments.size() == 1 && llvm::is_contained({"move", "forward", "addressof", "__addressof", "as_const"}, name);
  if (isCast || name == "expect") return arguments[0];
  if (name == "assume") {
    flow_.abortIf(terms_.negate(types_.isTrue(arguments[0])));
    return nullptr;
  }
  const auto size = arguments.size() == 3 && arguments[2] ? constantOf(arguments[2]) : std::nullopt;
  if (size && *size >= 0 && name == "memcpy") {
    memory_.copy(arguments[0], arguments[1], *size);
    return arguments[0];
  }
  if (size && *size >= 0 && name == "memset" && constantOf(arguments[1]) == 0) {
    memory_.zero(arguments[0], *size);
    return arguments[0];
  }
  if (name.starts_with("popcount") && arguments.size() == 1 && arguments[0])
    return types_.convert(terms_.intrinsic(llvm::Intrinsic::ctpop, arguments[0]), call.exprs[0]->getType(),
                          call.expr->getType());
  if (name == "malloc" || name == "calloc") return memory_.allocate(Origin::Lost);
  return std::nullopt;
}

std::optional<Term> Evaluator::modelMath(const Call& call, StringRef name) {
  const QualType type = call.expr->getType();
  const auto isNumber = [&](const Expr* expr) { return expr->isPRValue() && expr->getType()->isRealType(); };
  if (call.exprs.empty() || call.exprs.size() > 2 || !isNumber(call.expr) || !llvm::all_of(call.exprs, isNumber)) {
    return std::nullopt;
  }
  Term x = types_.convert(call.arguments.front(), call.exprs.front()->getType(), type);
  Term y = types_.convert(call.arguments.back(), call.exprs.back()->getType(), type);
  if (name == "min" || name == "max") return terms_.select(arithmetic(name == "min" ? BO_LT : BO_GT, x, y, type), x, y);
  if (type->isIntegerType()) {
    if (name.ltrim('l') != "abs") return std::nullopt;
    Term zero = llvm::Constant::getNullValue(x->getType());
    return terms_.select(arithmetic(BO_LT, x, zero, type), arithmetic(BO_Sub, zero, x, type), x);
  }
  name.consume_back("f");
  const auto* function = llvm::find_if(kMath, [&](const MathFunction& entry) { return entry.name == name; });
  if (function == std::end(kMath)) return std::nullopt;
  const auto* first = dyn_cast<llvm::ConstantFP>(types_.convert(x, type, ast_.DoubleTy));
  const auto* second = dyn_cast<llvm::ConstantFP>(types_.convert(y, type, ast_.DoubleTy));
  if (first && second) {
    return llvm::ConstantFP::get(
        x->getType(), function->apply(first->getValue().convertToDouble(), second->getValue().convertToDouble()));
  }
  return function->intrinsic ? terms_.intrinsic(function->intrinsic, x) : unknown(call.expr);
}

std::optional<Term> Evaluator::modelRuntime(const Call& call, StringRef name) {
  if (llvm::is_contained({"cudaMalloc", "cudaMallocManaged", "cudaMallocAsync", "cudaMallocHost", "cudaHostAlloc"},
                         name)) {
    Term buffer = memory_.allocate(Origin::Lost);
    memory_.store(call.arguments[0], buffer);
    if (name.contains("Managed") || name.contains("Host")) mapped_.push_back(buffer);
  } else if (name == "cudaDeviceGetAttribute") {
    const auto* attribute = dyn_cast<DeclRefExpr>(call.exprs[1]->IgnoreParenImpCasts());
    const StringRef asked = attribute ? nameOf(attribute->getDecl()) : "";
    const auto* limit = llvm::find_if(kDeviceLimits, [&](const DeviceLimit& each) { return each.attribute == asked; });
    if (limit == std::end(kDeviceLimits)) return std::nullopt;
    memory_.store(call.arguments[0],
                  keptTo(*limit, terms_.input(terms_.integer(32), Origin::Open, {.text = limit->field.str()}), terms_));
  } else if (name == "cudaOccupancyMaxPotentialBlockSize" && constantOf(call.arguments.back()) == 0) {
    // With no limit of the caller's, it suggests whole warps.
    Term size = terms_.input(terms_.integer(32), Origin::Open, {.text = "blockSize"});
    memory_.forget(call.arguments[0], sizeof(int), Origin::Open);
    memory_.store(call.arguments[1],
                  terms_.both(size, llvm::ConstantInt::get(size->getType(), 2 * kMaxThreads - kWarpSize)));
  } else if (!accessDeviceVariable(call, name) && !launchThroughRuntime(call, name)) {
    return std::nullopt;
  }
  return unknown(call.expr, Origin::Open);
}

/// Projects copy the warp size into a record of their own in some other file, so that field is known by name.
Term Evaluator::deviceProperty(const MemberExpr* member, Term address, Term loaded) {
  const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl());
  if (!field || !loaded->getType()->isIntegerTy()) return loaded;
  const StringRef name = nameOf(field);
  const auto* limit = llvm::find_if(kDeviceLimits, [&](const DeviceLimit& each) { return each.field == name; });
  if (nameOf(field->getParent()) == "cudaDeviceProp" && limit != std::end(kDeviceLimits))
    return keptTo(*limit, loaded, terms_);
  if ((name == "warpSize" || name == "warp_size") && loaded->getType()->isIntegerTy(32) && terms_.inputOf(loaded) &&
      memory_.isUntouched(address)) {
    return llvm::ConstantInt::get(loaded->getType(), kWarpSize);
  }
  return loaded;
}

/// The members of a vector that add or take away elements at its end.
std::optional<Term> Evaluator::modelResize(const Call& call, QualType element) {
  const StringRef name = nameOf(call.callee);
  if (name == "reserve") return nullptr;
  const bool appends = name == "push_back" || name == "emplace_back";
  if (!appends && name != "pop_back" && name != "clear") return std::nullopt;
  Term sizeAddress = terms_.offset(call.self, terms_.sizeOf(terms_.pointer()));
  Term size = name == "clear" ? terms_.bytes(0) : memory_.load(sizeAddress, terms_.integer(64));
  Term result = nullptr;
  if (name == "push_back" && element.isTriviallyCopyableType(ast_)) {
    Term end = advance(memory_.load(call.self, terms_.pointer()), element, size, ast_.getSizeType());
    memory_.copy(end, call.arguments[0], types_.sizeOf(element));
  } else if (appends) {
    result = skip(call);
  }
  if (name != "clear") size = terms_.binary(llvm::Instruction::Add, size, terms_.bytes(appends ? 1 : -1));
  memory_.store(sizeAddress, size);
  return result;
}

/// A `std::vector` is kept as a pointer to its elements, then their number.
std::optional<Term> Evaluator::modelVector(const Call& call) {
  const auto* record = cast<ClassTemplateSpecializationDecl>(cast<CXXMethodDecl>(call.callee)->getParent());
  const QualType element = record->getTemplateArgs()[0].getAsType();
  if (element->isBooleanType()) return std::nullopt;
  const int64_t pointerSize = terms_.sizeOf(terms_.pointer());
  Term sizeAddress = terms_.offset(call.self, pointerSize);
  const auto sizeAt = [&](Term address) { return memory_.load(address, terms_.integer(64), {call.expr}); };
  const StringRef name = nameOf(call.callee);

  if (isa<CXXConstructorDecl>(call.callee) || name == "resize") {
    const CXXRecordDecl* source = call.exprs.empty() ? nullptr : call.exprs[0]->getType()->getAsCXXRecordDecl();
    if (source && nameOf(source) == "initializer_list") {
      memory_.copy(call.self, call.arguments[0], 2 * pointerSize);
      return nullptr;
    }
    Term size = call.exprs.empty() ? terms_.bytes(0) : call.arguments[0];
    const auto* constructor = dyn_cast<CXXConstructorDecl>(call.callee);
    if (constructor && constructor->isCopyConstructor()) size = sizeAt(terms_.offset(size, pointerSize));
    if (!size->getType()->isIntegerTy(64)) return std::nullopt;
    memory_.store(call.self, memory_.allocate(Origin::Lost));
    memory_.store(sizeAddress, size);
    return nullptr;
  }
  if (const auto result = modelResize(call, element)) return result;
  if (name == "size") return sizeAt(sizeAddress);
  if (name == "empty") return terms_.negate(types_.isTrue(sizeAt(sizeAddress)));
  const bool indexes = name == "at" || call.callee->getOverloadedOperator() == OO_Subscript;
  if (!indexes && !llvm::is_contained({"data", "front", "begin", "end"}, name)) return std::nullopt;
  Term place = memory_.load(call.self, terms_.pointer());
  if (indexes || name == "end") {
    place = advance(place, element, indexes ? call.arguments[0] : sizeAt(sizeAddress), ast_.getSizeType());
  }
  if (name != "begin" && name != "end") return place;
  Term iterator = memory_.allocate();
  memory_.store(iterator, place);
  return iterator;
}

}  // namespace warpsafe::launch
