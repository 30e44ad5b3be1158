// The part of `HostIndex` that reads the syntax tree.
#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/StmtCXX.h>

#include "frontend/launch/host_index.h"

namespace warpsafe::launch {

using namespace clang;

namespace {

constexpr unsigned kLoopWeight = 3;
constexpr unsigned kMaxWeight = 81;

bool isLaunchApi(StringRef name) {
  return name.starts_with("cudaLaunch") || name.starts_with("cuLaunch") || name.starts_with("cudaGraph") ||
         name.starts_with("cudaMemcpyToSymbol");
}

bool liesOnDevice(const Expr* object) {
  object = object->IgnoreParenImpCasts();
  if (const auto* member = dyn_cast<MemberExpr>(object)) return liesOnDevice(member->getBase());
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(object)) return liesOnDevice(element->getBase());
  const auto* named = dyn_cast<DeclRefExpr>(object);
  return named && isa<VarDecl>(named->getDecl()) && isOnDevice(cast<VarDecl>(named->getDecl()));
}

bool lacksDefinition(Function function) {
  return function->isUsed() && !function->isDefined() && !function->isImplicit() && !function->isDefaulted() &&
         !function->isPureVirtual() && !function->getBuiltinID();
}

}  // namespace

HostIndex::HostIndex(ASTContext& ast, ArrayRef<Decl*> declarations, const Surroundings& surroundings)
    : linkage(ast, surroundings), ast_(ast) {
  for (const Decl* decl : declarations) scan(decl);
  for (size_t next = 0; next < defined_.size(); ++next) {
    for (Function named : outline(defined_[next]).functions) scan(named);
  }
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
    if (function->isMain()) linkage.noteMain();
    defined_.insert(function->getCanonicalDecl());
  } else if (const auto* variable = dyn_cast<VarDecl>(decl)) {
    const Expr* init = isOnDevice(variable) ? nullptr : variable->getAnyInitializer();
    if (!init || outline(init).functions.empty()) return;
    initialized.insert(variable->getCanonicalDecl());
    scanAll(outline(init).functions);
  } else if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(decl)) {
    scanAll(cast<DeclContext>(decl)->decls());
  }
}

void HostIndex::note(const ValueDecl* decl, SourceLocation at, Outline& outline, Use use) {
  if (const auto* variable = dyn_cast<VarDecl>(decl); variable && variable->hasGlobalStorage()) {
    noteGlobal(variable->getCanonicalDecl(), outline, use);
  } else if (const auto* function = dyn_cast<FunctionDecl>(decl)) {
    noteFunction(function->getCanonicalDecl(), at, outline, use);
  }
}

void HostIndex::noteGlobal(Variable variable, Outline& outline, Use use) {
  if (isLibrary(variable)) return;
  if (use != Use::Read) {
    modified_.insert(variable);
    outline.changes.insert(variable);
    if (use != Use::Assign) pointedTo_.insert(variable);
  }
  if (variable->isUsed() && !variable->getDefinition() && !variable->getAnyInitializer() &&
      !variable->hasAttr<CUDASharedAttr>()) {
    linkage.noteUndefined(variable);
  }
  // Code that names a table can call what is in it, or hand that on.
  for (Function function : tabledIn(variable)) {
    outline.functions.insert(function);
    outline.launches |= isKernel(function);
  }
}

void HostIndex::noteFunction(Function function, SourceLocation at, Outline& outline, Use use) {
  const StringRef name = nameOf(function);
  outline.functions.insert(function);
  outline.launches |= isKernel(function) || isLaunchApi(name);
  if (outline.isLibrary && isLibrary(function)) return;

  if (isKernel(function)) kernels.try_emplace(function, at);
  if (use != Use::Call) addressTaken.insert(function);
  const bool isElsewhere = !isLibrary(function) && lacksDefinition(function);
  if (isElsewhere) linkage.noteUndefined(function);
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  outline.callsUnknown |= isElsewhere || (method && method->isVirtual()) || runsStoredCode(function);
  outline.switchesDevice |= name == "cudaSetDevice" || name == "cudaDeviceReset";
  usesGraphs |= name.starts_with("cudaGraph") && !name.starts_with("cudaGraphics");
  usesGraphs |= name.starts_with("cudaStreamBeginCapture");
}

void HostIndex::noteDestructor(QualType type, Outline& outline) {
  if (Function destructor = destructorOf(type)) noteFunction(destructor, {}, outline, Use::Call);
}

void HostIndex::walkCall(const CallExpr* call, Outline& outline, unsigned weight) {
  Function callee = call->getDirectCallee();
  if (!callee && !isa<CXXPseudoDestructorExpr>(call->getCallee()->IgnoreParens())) {
    outline.launches = outline.callsUnknown = true;
  }
  // These take a device variable by reference, but do not keep its address.
  const StringRef name = callee && isLibrary(callee) ? nameOf(callee) : "";
  const bool sets = name.starts_with("cudaMemcpyToSymbol");
  const Expr* symbol = sets || name.starts_with("cudaMemcpyFromSymbol") ? call->getArg(sets ? 0 : 1) : nullptr;
  Use use = Use::Call;
  for (const Stmt* child : call->children()) {
    if (child == symbol) {
      walk(symbol->IgnoreParenCasts(), outline, weight, sets ? Use::Assign : Use::Read);
    } else {
      walk(child, outline, weight, std::exchange(use, Use::Other));
    }
  }
}

void HostIndex::walkLocal(const Decl* decl, Outline& outline) {
  if (isa<CXXRecordDecl>(decl)) scan(decl);
  const auto* variable = dyn_cast<VarDecl>(decl);
  if (!variable) return;
  noteDestructor(variable->getType(), outline);
  if (const auto* cleanup = variable->getAttr<CleanupAttr>()) {
    cleanups_.insert(cleanup->getFunctionDecl()->getCanonicalDecl());
    note(cleanup->getFunctionDecl(), variable->getLocation(), outline, Use::Call);
  }
}

void HostIndex::walk(const Stmt* stmt, Outline& outline, unsigned weight, Use use) {
  if (!stmt) return;
  outline.cost += weight;
  Use inner = Use::Other;  // Of the first child.
  if (const auto* reference = dyn_cast<DeclRefExpr>(stmt)) {
    note(reference->getDecl(), reference->getLocation(), outline, use);
  } else if (const auto* cast = dyn_cast<ImplicitCastExpr>(stmt)) {
    // The runtime writes to a device variable through a reference to const.
    const bool addsConst = cast->getCastKind() == CK_NoOp && cast->getType().isConstQualified() && !liesOnDevice(cast);
    inner = addsConst || cast->getCastKind() == CK_LValueToRValue ? Use::Read : use;
  } else if (const auto* member = dyn_cast<MemberExpr>(stmt)) {
    note(member->getMemberDecl(), member->getMemberLoc(), outline, use);
    inner = use;
  } else if (isa<ParenExpr, ArraySubscriptExpr>(stmt)) {
    inner = use;
  } else if (const auto* call = dyn_cast<CallExpr>(stmt)) {
    return walkCall(call, outline, weight);
  } else if (const auto* binary = dyn_cast<BinaryOperator>(stmt)) {
    if (binary->isAssignmentOp()) inner = Use::Assign;
    outline.scales |= llvm::is_contained({BO_MulAssign, BO_DivAssign, BO_ShlAssign, BO_ShrAssign}, binary->getOpcode());
  } else if (const auto* unary = dyn_cast<UnaryOperator>(stmt)) {
    if (unary->isIncrementDecrementOp()) inner = Use::Assign;
  } else if (const auto* construction = dyn_cast<CXXConstructExpr>(stmt)) {
    note(construction->getConstructor(), construction->getLocation(), outline, Use::Call);
  } else if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(stmt)) {
    note(inherited->getConstructor(), inherited->getLocation(), outline, Use::Call);
  } else if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(stmt)) {
    noteDestructor(temporary->getType(), outline);
  } else if (const auto* deletion = dyn_cast<CXXDeleteExpr>(stmt)) {
    noteDestructor(deletion->getDestroyedType(), outline);
  } else if (const auto* declaration = dyn_cast<DeclStmt>(stmt)) {
    for (const Decl* decl : declaration->decls()) walkLocal(decl, outline);
  } else if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(stmt)) {
    walk(argument->getExpr(), outline, weight);
  } else if (const auto* initializer = dyn_cast<CXXDefaultInitExpr>(stmt)) {
    walk(initializer->getExpr(), outline, weight);
  } else if (const auto* list = dyn_cast<InitListExpr>(stmt)) {
    walk(list->getArrayFiller(), outline, weight);
  } else if (const auto* region = dyn_cast<CapturedStmt>(stmt)) {
    walk(region->getCapturedStmt(), outline, weight);
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(stmt)) {
    outline.functions.insert_range(callOperators(lambda->getLambdaClass()));
    for (const Expr* capture : lambda->capture_inits()) walk(capture, outline, weight);
    return;
  } else if (isa<ForStmt, WhileStmt, CXXForRangeStmt>(stmt)) {
    weight = std::min(weight * kLoopWeight, kMaxWeight);
  }
  for (const Stmt* child : stmt->children()) walk(child, outline, weight, std::exchange(inner, Use::Other));
}

const Outline& HostIndex::outline(Function function) {
  const auto [entry, added] = outlines_.try_emplace(function);
  Outline& result = entry->second;
  const FunctionDecl* definition = nullptr;
  if (!added || !function->hasBody(definition)) return result;
  result.isLibrary = isLibrary(definition);
  walk(definition->getBody(), result, 1);
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition)) {
    for (const CXXCtorInitializer* initializer : constructor->inits()) walk(initializer->getInit(), result, 1);
    // So does `std::thread` come to its function. The user's own virtual functions are roots.
    for (const CXXMethodDecl* method : constructor->getParent()->methods()) {
      if (result.isLibrary && method->isVirtual()) result.functions.insert(method->getCanonicalDecl());
    }
  } else if (const auto* destructor = dyn_cast<CXXDestructorDecl>(definition)) {
    for (const CXXBaseSpecifier& base : destructor->getParent()->bases()) noteDestructor(base.getType(), result);
    for (const FieldDecl* field : destructor->getParent()->fields()) noteDestructor(field->getType(), result);
  }
  if (!result.isLibrary) addUserCodeBehind(result);
  return result;
}

const Outline& HostIndex::outline(const Stmt* stmt) {
  const auto [entry, added] = outlines_.try_emplace(stmt);
  Outline& result = entry->second;
  if (added) {
    walk(stmt, result, 1);
    addUserCodeBehind(result);
  }
  return result;
}

void HostIndex::addUserCodeBehind(Outline& outline) {
  for (size_t next = 0, count = outline.functions.size(); next < count; ++next) {
    for (Function function : userCodeBehind(outline.functions[next])) {
      outline.functions.insert(function);
      outline.launches |= isKernel(function);
    }
  }
}

ArrayRef<Function> HostIndex::userCodeBehind(Function library) {
  if (!isLibrary(library) || isDeviceOnly(library) || !isMadeForUser(library)) return {};
  if (const auto known = behind_.find(library); known != behind_.end()) return known->second;
  std::vector<Function> found;
  llvm::SetVector<Function> reached;
  reached.insert(library);
  for (size_t next = 0; next < reached.size(); ++next) {
    Function function = reached[next];
    if (!isLibrary(function)) {
      if (!function->isTrivial() && (isKernel(function) || !isDeviceOnly(function))) found.push_back(function);
    } else if (!isDeviceOnly(function) && isMadeForUser(function)) {
      reached.insert_range(outline(function).functions);
    }
  }
  return behind_.try_emplace(library, std::move(found)).first->second;
}

/// Whether a declaration is the user's, or lies in a template that is instantiated with something of the user's.
bool HostIndex::isMadeForUser(const Decl* decl) {
  if (!isa<FunctionDecl, TagDecl>(decl)) return false;
  if (!isLibrary(decl)) return true;
  if (const auto known = isMadeForUser_.find(decl); known != isMadeForUser_.end()) return known->second;
  bool is = isMadeForUser(cast<Decl>(decl->getDeclContext()));
  if (const auto* record = dyn_cast<ClassTemplateSpecializationDecl>(decl)) {
    is = is || isMadeForUser(record->getTemplateArgs().asArray());
  } else if (const auto* function = dyn_cast<FunctionDecl>(decl);
             function && function->getTemplateSpecializationArgs()) {
    is = is || isMadeForUser(function->getTemplateSpecializationArgs()->asArray());
  }
  return isMadeForUser_[decl] = is;
}

bool HostIndex::isMadeForUser(ArrayRef<TemplateArgument> arguments) {
  return llvm::any_of(arguments, [&](const TemplateArgument& argument) {
    switch (argument.getKind()) {
      case TemplateArgument::Type: {
        const TagDecl* tag = argument.getAsType().getNonReferenceType()->getPointeeOrArrayElementType()->getAsTagDecl();
        return tag && isMadeForUser(tag);
      }
      case TemplateArgument::Declaration:
        return !isLibrary(argument.getAsDecl());
      case TemplateArgument::Template:
        return !isLibrary(argument.getAsTemplate().getAsTemplateDecl());
      case TemplateArgument::Pack:
        return isMadeForUser(argument.pack_elements());
      default:
        return false;
    }
  });
}

}  // namespace warpsafe::launch
