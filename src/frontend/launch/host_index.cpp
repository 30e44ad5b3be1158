#include "frontend/launch/host_index.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>

namespace warpsafe::launch {

using namespace clang;

namespace {

constexpr unsigned kLoopWeight = 3;
constexpr unsigned kMaxWeight = 81;

bool isLaunchApi(Function function) {
  const StringRef name = nameOf(function);
  return name.starts_with("cudaLaunch") || name.starts_with("cuLaunch") || name.starts_with("cudaGraph");
}

bool isDeviceOnly(Function function) {
  return isKernel(function) || (function->hasAttr<CUDADeviceAttr>() && !function->hasAttr<CUDAHostAttr>());
}

bool isLambda(Function function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  return method && method->getParent()->isLambda();
}

}  // namespace

bool isKernel(Function function) { return function->getMostRecentDecl()->hasAttr<CUDAGlobalAttr>(); }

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

HostIndex::HostIndex(ASTContext& ast, ArrayRef<Decl*> declarations) : ast_(ast) {
  for (const Decl* decl : declarations) scan(decl);
  for (size_t next = 0; next < defined_.size(); ++next) {
    for (Function named : outline(defined_[next]).functions) {
      if (!isLibrary(named)) scan(named);
    }
  }
}

bool HostIndex::isLibrary(const Decl* decl) const {
  const SourceLocation at = decl->getLocation();
  return at.isInvalid() || ast_.getSourceManager().isInSystemHeader(at);
}

void HostIndex::scan(const Decl* decl) {
  if (!decl || isLibrary(decl)) return;
  const auto scanAll = [&](auto&& decls) {
    for (const Decl* inner : decls) scan(inner);
  };
  if (const auto* functions = dyn_cast<FunctionTemplateDecl>(decl)) {
    if (functions->isCanonicalDecl()) scanAll(functions->specializations());
  } else if (const auto* classes = dyn_cast<ClassTemplateDecl>(decl)) {
    if (classes->isCanonicalDecl()) scanAll(classes->specializations());
  } else if (const auto* variables = dyn_cast<VarTemplateDecl>(decl)) {
    scanAll(variables->specializations());
  } else if (const auto* befriended = dyn_cast<FriendDecl>(decl)) {
    scan(befriended->getFriendDecl());
  } else if (decl->isTemplated()) {
    return;
  } else if (const auto* function = dyn_cast<FunctionDecl>(decl)) {
    // Device code can launch only when it is relocatable.
    if (!function->hasBody() || (isDeviceOnly(function) && !ast_.getLangOpts().GPURelocatableDeviceCode)) return;
    hasMain_ |= function->isMain();
    defined_.insert(function->getCanonicalDecl());
  } else if (const auto* variable = dyn_cast<VarDecl>(decl)) {
    Outline initializer;
    if (!variable->hasAttr<CUDADeviceAttr>()) walk(variable->getInit(), initializer, 1);
    tabled.insert_range(initializer.functions);
    scanAll(initializer.functions);
  } else if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(decl)) {
    scanAll(cast<DeclContext>(decl)->decls());
  }
}

void HostIndex::note(const ValueDecl* decl, SourceLocation at, Outline& outline, Use use) {
  if (const auto* variable = dyn_cast<VarDecl>(decl)) {
    if (variable->hasGlobalStorage() && use != Use::Read) modified_.insert(variable->getCanonicalDecl());
  } else if (const auto* named = dyn_cast<FunctionDecl>(decl)) {
    Function function = named->getCanonicalDecl();
    outline.functions.insert(function);
    outline.launches |= isKernel(function) || isLaunchApi(function);
    if (isKernel(function)) kernels.try_emplace(function, at);
    if (use != Use::Call) addressTaken.insert(function);
  }
}

void HostIndex::walk(const Stmt* stmt, Outline& outline, unsigned weight, Use use) {
  if (!stmt) return;
  outline.cost += weight;
  Use inner = Use::Other;  // Of the first child.
  if (const auto* reference = dyn_cast<DeclRefExpr>(stmt)) {
    note(reference->getDecl(), reference->getLocation(), outline, use);
  } else if (const auto* cast = dyn_cast<ImplicitCastExpr>(stmt)) {
    const bool reads = cast->getCastKind() == CK_LValueToRValue ||
                       (cast->getCastKind() == CK_NoOp && cast->getType().isConstQualified());
    inner = reads ? Use::Read : use;
  } else if (const auto* member = dyn_cast<MemberExpr>(stmt)) {
    note(member->getMemberDecl(), member->getMemberLoc(), outline, use);
    inner = use;
  } else if (isa<ParenExpr, ArraySubscriptExpr>(stmt)) {
    inner = use;
  } else if (const auto* call = dyn_cast<CallExpr>(stmt)) {
    outline.launches |= !call->getDirectCallee() && !isa<CXXPseudoDestructorExpr>(call->getCallee()->IgnoreParens());
    inner = Use::Call;
  } else if (const auto* construction = dyn_cast<CXXConstructExpr>(stmt)) {
    note(construction->getConstructor(), construction->getLocation(), outline, Use::Call);
  } else if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(stmt)) {
    walk(argument->getExpr(), outline, weight);
  } else if (const auto* initializer = dyn_cast<CXXDefaultInitExpr>(stmt)) {
    walk(initializer->getExpr(), outline, weight);
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(stmt)) {
    outline.functions.insert_range(callOperators(lambda->getLambdaClass()));
    for (const Expr* capture : lambda->capture_inits()) walk(capture, outline, weight);
    return;
  } else if (const auto* update = dyn_cast<CompoundAssignOperator>(stmt)) {
    outline.scales |= llvm::is_contained({BO_MulAssign, BO_DivAssign, BO_ShlAssign, BO_ShrAssign}, update->getOpcode());
  } else if (isa<ForStmt, WhileStmt, CXXForRangeStmt>(stmt)) {
    weight = std::min(weight * kLoopWeight, kMaxWeight);
  }
  for (const Stmt* child : stmt->children()) walk(child, outline, weight, std::exchange(inner, Use::Other));
}

const Outline& HostIndex::outline(Function function) {
  const auto [entry, added] = outlines_.try_emplace(function);
  Outline& result = entry->second;
  const FunctionDecl* definition = nullptr;
  if (added && function->hasBody(definition)) {
    walk(definition->getBody(), result, 1);
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition)) {
      for (const CXXCtorInitializer* initializer : constructor->inits()) walk(initializer->getInit(), result, 1);
    }
  }
  return result;
}

const Outline& HostIndex::outline(const Stmt* loop) {
  const auto [entry, added] = outlines_.try_emplace(loop);
  if (added) walk(loop, entry->second, 1);
  return entry->second;
}

bool HostIndex::isFollowed(Function function) const {
  if (isKernel(function)) return false;
  return !isLibrary(function) || nameOf(function).starts_with("cudaLaunch") || isLambda(function);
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

std::vector<std::pair<Function, Origin>> HostIndex::roots() {
  llvm::DenseSet<Function> named;
  for (Function function : defined_) {
    for (Function other : outline(function).functions) {
      if (other != function) named.insert(other);
    }
  }
  std::vector<std::pair<Function, Origin>> roots;
  for (Function function : defined_) {
    if (!leadsToLaunch(function)) continue;
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    const GVALinkage linkage = ast_.GetGVALinkageForFunction(function->getDefinition());
    const bool exported = !hasMain_ && (linkage == GVA_StrongExternal || linkage == GVA_StrongODR);
    if (isKernel(function)) {
      roots.emplace_back(function, Origin::Lost);
    } else if (function->isMain() || exported) {
      roots.emplace_back(function, Origin::Open);
    } else if (!named.contains(function) || (method && method->isVirtual())) {
      // One that is used, though by no code in sight, is called by a library, a destructor or a global's initializer.
      roots.emplace_back(function, function->isUsed() ? Origin::Lost : Origin::Open);
    }
  }
  return roots;
}

bool HostIndex::keepsInitialValue(const VarDecl* variable) const {
  const QualType type = ast_.getBaseElementType(variable->getType());
  const auto* record = type->getAsCXXRecordDecl();
  if (type.isVolatileQualified() || (record && record->hasDefinition() && record->hasMutableFields())) return false;
  if (type.isConstQualified()) return true;
  return variable->hasGlobalStorage() && !isLibrary(variable) && !variable->hasAttr<CUDADeviceAttr>() &&
         !variable->hasAttr<CUDAConstantAttr>() && !variable->hasAttr<CUDASharedAttr>() &&
         !modified_.contains(variable->getCanonicalDecl()) && (hasMain_ || !variable->isExternallyVisible());
}

}  // namespace warpsafe::launch
