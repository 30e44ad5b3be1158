#include "frontend/shared_variables.h"

#include <clang/AST/Decl.h>
#include <clang/CodeGen/ModuleBuilder.h>

#include "frontend/compile.h"
#include "frontend/user_sources.h"

namespace warpsafe {

namespace {

using Externs = llvm::StringMap<std::vector<const clang::VarDecl*>>;

/// The `extern` variables declared inside functions, by name. Clang links none of them to another.
Externs localExterns(const Compiled& code) {
  Externs externs;
  for (const llvm::Function& function : *code.generator.GetModule()) {
    const auto* definition =
        llvm::dyn_cast_or_null<clang::FunctionDecl>(code.generator.GetDeclForMangledName(function.getName()));
    if (function.isDeclaration() || !definition || !code.userSources.contains(definition->getLocation())) continue;
    for (const clang::Decl* member : definition->decls())
      if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(member); variable && variable->isLocalExternDecl())
        externs[variable->getName()].push_back(variable);
  }
  return externs;
}

}  // namespace

llvm::StringMap<SharedVariable> sharedVariablesOf(const Compiled& code) {
  llvm::StringMap<SharedVariable> variables;
  const Externs externs = localExterns(code);
  for (const llvm::GlobalVariable& global : code.generator.GetModule()->globals()) {
    if (!isSharedVariable(&global)) continue;
    const auto* declaration =
        llvm::dyn_cast_or_null<clang::VarDecl>(code.generator.GetDeclForMangledName(global.getName()));
    if (!declaration) continue;
    SharedVariable variable{declaration->getNameAsString()};
    const auto add = [&](const clang::Decl* each) {
      if (code.userSources.contains(each->getLocation()))
        variable.declarations.push_back(code.userSources.locate(each->getLocation()));
    };
    llvm::for_each(declaration->redecls(), add);
    if (global.isDeclaration()) llvm::for_each(externs.lookup(declaration->getName()), add);
    variables[global.getName()] = std::move(variable);
  }
  return variables;
}

}  // namespace warpsafe
