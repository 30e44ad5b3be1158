#include "kernel/traps.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>

#include "kernel/exits.h"

namespace warpsafe {

bool TrapFinder::traps(const llvm::BasicBlock& block) {
  return llvm::any_of(block, [&](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (!call) return llvm::isa<llvm::UnreachableInst>(instruction) && !endsInPtxExit(block);
    if (const auto* code = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand()))
      return code->getAsmString().trim(" \t\n;") == "trap";
    const llvm::Function* callee = call->getCalledFunction();
    return callee && (callee->getName() == "__assertfail" || callee->getIntrinsicID() == llvm::Intrinsic::trap ||
                      alwaysTraps(*callee));
  });
}

bool TrapFinder::alwaysTraps(const llvm::Function& function) {
  if (function.isDeclaration()) return false;
  if (const auto [known, fresh] = answers_.try_emplace(&function, false); !fresh) return known->second;
  bool anyTraps = false;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 16> seen;
  for (llvm::SmallVector<const llvm::BasicBlock*> todo{&function.getEntryBlock()}; !todo.empty();) {
    const llvm::BasicBlock* block = todo.pop_back_val();
    if (!seen.insert(block).second) continue;
    if (traps(*block))
      anyTraps = true;
    else if (succ_empty(block) || isExit(*block))
      return false;
    else
      llvm::append_range(todo, successors(block));
  }
  // A function whose loop only a trap ends may be meant to run for ever.
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges;
  llvm::FindFunctionBackedges(function, backEdges);
  const auto isTaken = [&](const auto& edge) { return seen.contains(edge.first) && !traps(*edge.first); };
  const bool isEndless = llvm::any_of(backEdges, isTaken);
  return answers_[&function] = anyTraps && !isEndless;
}

}  // namespace warpsafe
