#include "frontend/launch/host_index.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSet.h>

#include "frontend/raw_lexer.h"

namespace warpsafe::launch {

using namespace clang;

namespace {

bool isLambda(Function function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  return method && method->getParent()->isLambda();
}

StringRef textOf(Function definition) {
  const ASTContext& ast = definition->getASTContext();
  const SourceManager& sources = ast.getSourceManager();
  return Lexer::getSourceText(sources.getExpansionRange(definition->getSourceRange()), sources, ast.getLangOpts());
}

void addEffects(const Outline& part, Outline& effects) {
  effects.changes.insert_range(part.changes);
  effects.callsUnknown |= part.callsUnknown;
  effects.switchesDevice |= part.switchesDevice;
}

}  // namespace

bool isKernel(Function function) { return function->getMostRecentDecl()->hasAttr<CUDAGlobalAttr>(); }

bool isDeviceOnly(Function function) {
  return isKernel(function) || (function->hasAttr<CUDADeviceAttr>() && !function->hasAttr<CUDAHostAttr>());
}

bool isOnDevice(Variable variable) {
  variable = variable->getMostRecentDecl();
  const bool isFixed = variable->getType().isConstant(variable->getASTContext()) && variable->getAnyInitializer();
  return (variable->hasAttr<CUDADeviceAttr>() || variable->hasAttr<CUDAConstantAttr>()) &&
         !variable->hasAttr<CUDASharedAttr>() && !variable->isLocalVarDecl() && !isFixed;
}

StringRef nameOf(const NamedDecl* decl) { return decl->getIdentifier() ? decl->getName() : ""; }

SmallVector<Function> callOperators(const CXXRecordDecl* record) {
  SmallVector<Function> operators;
  for (const NamedDecl* found : record->lookup(record->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call))) {
    if (const auto* generic = dyn_cast<FunctionTemplateDecl>(found)) {
      for (Function instance : generic->specializations()) operators.push_back(instance->getCanonicalDecl());
    } else if (const auto* plain = dyn_cast<FunctionDecl>(found)) {
      operators.push_back(plain->getCanonicalDecl());
    }
  }
  return operators;
}

Function destructorOf(QualType type) {
  const CXXRecordDecl* record = type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || record->hasTrivialDestructor()) return nullptr;
  return record->getDestructor() ? record->getDestructor()->getCanonicalDecl() : nullptr;
}

bool differsOnHost(Function definition) {
  return !isDeviceOnly(definition) && textOf(definition).contains("__CUDA_ARCH__");
}

bool runsStoredCode(Function function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  if (!method) return nameOf(function) == "pthread_join";
  if (!method->getParent()->isInStdNamespace()) return false;
  const StringRef owner = nameOf(method->getParent());
  return (owner == "function" && method->getOverloadedOperator() == OO_Call) ||
         ((owner.ends_with("thread") || owner.ends_with("future")) && method->getIdentifier());
}

bool HostIndex::isLibrary(const Decl* decl) const {
  const SourceLocation at = decl ? decl->getLocation() : SourceLocation();
  return at.isInvalid() || ast_.getSourceManager().isInSystemHeader(at);
}

bool HostIndex::isFollowed(Function function) const {
  if (isKernel(function)) return false;
  return !isLibrary(function) || defined_.contains(function) || nameOf(function).starts_with("cudaLaunch") ||
         isLambda(function);
}

llvm::SetVector<Function> HostIndex::reachableFrom(Function function) {
  llvm::SetVector<Function> reached;
  reached.insert(function);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (next == 0 || isFollowed(reached[next])) reached.insert_range(outline(reached[next]).functions);
  }
  return reached;
}

bool HostIndex::leadsToLaunch(Function function) {
  if (!isFollowed(function) && !defined_.contains(function)) return false;
  if (const auto known = leadsToLaunch_.find(function); known != leadsToLaunch_.end()) return known->second;
  return leadsToLaunch_[function] =
             outline(function).launches || llvm::any_of(reachableFrom(function), [&](Function reached) {
               return isFollowed(reached) && outline(reached).launches;
             });
}

bool HostIndex::leadsToLaunch(const Outline& outline) {
  return outline.launches || llvm::any_of(outline.functions, [&](Function named) { return leadsToLaunch(named); });
}

SmallVector<Function> HostIndex::tabledIn(Variable variable) {
  const Expr* init = isLibrary(variable) || isOnDevice(variable) ? nullptr : variable->getAnyInitializer();
  if (!init || variable->getType()->isArithmeticType()) return {};
  return llvm::filter_to_vector(outline(init).functions,
                                [&](Function function) { return addressTaken.contains(function); });
}

/// Whether the function runs without a call that names it.
bool HostIndex::isCalledImplicitly(Function function) const {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  const FunctionDecl* latest = function->getMostRecentDecl();
  return (method && method->isVirtual()) || isa<CXXDestructorDecl>(function) || cleanups_.contains(function) ||
         latest->hasAttr<ConstructorAttr>() || latest->hasAttr<DestructorAttr>();
}

std::vector<std::pair<Function, Origin>> HostIndex::roots() {
  llvm::DenseSet<Function> named;
  for (Function function : defined_) {
    for (Function other : outline(function).functions) {
      if (other != function) named.insert(other);
    }
  }
  for (Variable variable : initialized) named.insert_range(outline(variable->getAnyInitializer()).functions);

  std::vector<std::pair<Function, Origin>> roots;
  for (Function function : llvm::to_vector(defined_)) {
    if (!leadsToLaunch(function)) continue;
    const Outsiders outsiders = linkage.usersOf(function->getDefinition());
    if (isKernel(function)) {
      roots.emplace_back(function, Origin::Lost);
    } else if (outsiders == Outsiders::Known) {
      roots.emplace_back(function, Origin::Chosen);
    } else if (function->isMain() || outsiders == Outsiders::Anyone) {
      roots.emplace_back(function, Origin::Open);
    } else if (!named.contains(function) || isCalledImplicitly(function) || outsiders == Outsiders::Unseen) {
      // Where the program does use it, it settles the arguments out of sight.
      roots.emplace_back(function, function->isUsed() ? Origin::Lost : Origin::Open);
    }
  }
  return roots;
}

std::vector<Function> HostIndex::namedForHostOnly() const {
  llvm::StringSet<> spelled;
  for (Function function : defined_) {
    if (!differsOnHost(function->getDefinition())) continue;
    const std::string text = textOf(function->getDefinition()).str();
    RawLexer lexer(text);
    for (StringRef token = lexer.next().text; !token.empty(); token = lexer.next().text) {
      if (token != nameOf(function)) spelled.insert(token);
    }
  }
  std::vector<Function> named;
  const auto isSpelled = [&](Function function) { return spelled.contains(nameOf(function)); };
  llvm::copy_if(defined_, std::back_inserter(named), isSpelled);
  llvm::copy_if(llvm::make_first_range(kernels), std::back_inserter(named), isSpelled);
  return named;
}

bool HostIndex::keepsInitialValue(Variable variable) const {
  const QualType type = ast_.getBaseElementType(variable->getType());
  const auto* record = type->getAsCXXRecordDecl();
  if (type.isVolatileQualified() || (record && record->hasDefinition() && record->hasMutableFields())) return false;
  if (type.isConstQualified() && !isOnDevice(variable)) return true;
  return variable->hasGlobalStorage() && !variable->hasAttr<CUDASharedAttr>() && isChangedOnlyByName(variable) &&
         !isModified(variable->getCanonicalDecl());
}

bool HostIndex::isChangedOnlyByName(Variable variable) const {
  return !isLibrary(variable) && variable->getDefinition() && !pointedTo_.contains(variable->getCanonicalDecl()) &&
         linkage.usersOf(variable) == Outsiders::None;
}

const Outline& HostIndex::effectsOf(Function function) {
  const auto [entry, added] = effects_.try_emplace(function);
  Outline& effects = entry->second;
  if (!added) return effects;
  effects.callsUnknown = !function->hasBody() && !isLibrary(function);
  for (Function reached : reachableFrom(function)) {
    if (isFollowed(reached)) addEffects(outline(reached), effects);
  }
  return effects;
}

/// Such code cannot name the globals in question, so it changes them only by calling back into this file.
const Outline& HostIndex::effectsOfUnknownCode() {
  const auto [entry, added] = effects_.try_emplace(nullptr);
  Outline& effects = entry->second;
  if (!added) return effects;
  for (Function function : llvm::to_vector(defined_)) {
    if (addressTaken.contains(function) || isCalledImplicitly(function) || !function->getIdentifier() ||
        linkage.usersOf(function->getDefinition()) != Outsiders::None) {
      addEffects(effectsOf(function), effects);
    }
  }
  return effects;
}

bool HostIndex::mayChange(Function callee, Variable variable) {
  const Outline& effects = callee ? effectsOf(callee) : effectsOfUnknownCode();
  return effects.changes.contains(variable) || (effects.switchesDevice && isOnDevice(variable)) ||
         (effects.callsUnknown && callee && mayChange(nullptr, variable));
}

bool HostIndex::runsUserCode(Function destructor) {
  const auto isWritten = [&](Function function) { return !isLibrary(function) && function->isUserProvided(); };
  if (isLibrary(destructor)) return llvm::any_of(userCodeBehind(destructor), isWritten);
  return isWritten(destructor) || llvm::any_of(reachableFrom(destructor), isWritten);
}

}  // namespace warpsafe::launch
