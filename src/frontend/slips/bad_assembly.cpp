#include "frontend/slips/bad_assembly.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace warpsafe {

void refuseBadAssembly(const llvm::Module& module, clang::ASTContext& ast) {
  for (const llvm::Function& function : module) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const auto* assembly = call ? llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand()) : nullptr;
      if (!assembly || assembly->getAsmString() != kBadAssembly) continue;
      const auto* raw = llvm::mdconst::extract<llvm::ConstantInt>(call->getMetadata("srcloc")->getOperand(0));
      const auto at = clang::SourceLocation::getFromRawEncoding(raw->getZExtValue());
      ast.getDiagnostics().Report(ast.getSourceManager().getImmediateExpansionRange(at).getBegin(),
                                  clang::diag::err_asm_invalid_operand_number);
    }
  }
}

}  // namespace warpsafe
