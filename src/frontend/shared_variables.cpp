#include "frontend/shared_variables.h"

#include <clang/AST/Decl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include "frontend/compile.h"
#include "frontend/user_sources.h"

namespace warpsafe {

llvm::StringMap<SharedVariable> sharedVariablesOf(const Compiled& code) {
  llvm::StringMap<SharedVariable> variables;
  for (const llvm::GlobalVariable& global : code.generator.GetModule()->globals()) {
    if (global.getAddressSpace() != llvm::NVPTXAS::ADDRESS_SPACE_SHARED) continue;
    const auto* declaration =
        llvm::dyn_cast_or_null<clang::VarDecl>(code.generator.GetDeclForMangledName(global.getName()));
    if (!declaration) continue;
    SharedVariable variable{declaration->getNameAsString()};
    for (const clang::VarDecl* each : declaration->redecls())
      if (code.userSources.contains(each->getLocation()))
        variable.declarations.push_back(code.userSources.locate(each->getLocation()));
    if (!variable.declarations.empty()) variables[global.getName()] = std::move(variable);
  }
  return variables;
}

}  // namespace warpsafe
