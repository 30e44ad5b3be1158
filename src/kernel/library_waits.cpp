#include "kernel/library_waits.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

namespace warpsafe {
namespace {

constexpr llvm::StringLiteral kGridBarrierMarker = "warpsafe.grid_barrier";

/// With its namespaces and template arguments, and without its parameters.
std::string qualifiedName(const llvm::Function& function) {
  const std::string symbol = function.getName().str();
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str())) return "";
  const std::unique_ptr<char, decltype(&std::free)> name(demangler.getFunctionName(nullptr, nullptr), std::free);
  return name ? name.get() : "";
}

void callMarker(llvm::IRBuilder<>& builder, llvm::StringRef name) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  builder.CreateCall(module.getOrInsertFunction(name, builder.getVoidTy()))->setConvergent();
}

void replaceWithGridBarrier(llvm::Function& function) {
  function.deleteBody();
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", &function));
  callMarker(builder, kGridBarrierMarker);
  builder.CreateIntrinsic(llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
  builder.CreateRetVoid();
}

}  // namespace

void markLibraryWaits(llvm::Module& module) {
  static const llvm::Regex kGridSync("^cooperative_groups::.*::details::grid::sync$");
  static const llvm::Regex kWait(
      "^cooperative_groups::.*::details::(grid::barrier_(arrive|wait)|sync_warps[a-z_]*)$|"
      "^cuda::[^<]*(barrier|latch)[a-z_]*(<.*>)?::_*(try_)?(wait|arrive|count_down)[a-z_]*(<.*>)?$");
  for (llvm::Function& function : module) {
    // Demangling every name would be slow.
    const llvm::StringRef symbol = function.getName();
    if (function.isDeclaration() ||
        !(symbol.contains("sync") || symbol.contains("barrier") || symbol.contains("latch")))
      continue;
    const std::string name = qualifiedName(function);
    if (kGridSync.match(name)) {
      replaceWithGridBarrier(function);
    } else if (kWait.match(name)) {
      llvm::IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      callMarker(builder, kWaitMarker);
    }
  }
}

bool isGridBarrier(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call && call->getCalledOperand()->getName() == kGridBarrierMarker;
}

}  // namespace warpsafe
