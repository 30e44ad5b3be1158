#include "kernel/simplify.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "kernel/exits.h"

namespace warpsafe {
namespace {

void promoteVariables(llvm::Function& function) {
  if (llvm::none_of(function.getEntryBlock(), llvm::IsaPred<llvm::AllocaInst>)) return;
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::TargetIRAnalysis(); });
  analyses.registerPass([] { return llvm::AssumptionAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  llvm::SROAPass(llvm::SROAOptions::PreserveCFG).run(function, analyses);
}

llvm::Value* simplerThan(llvm::Instruction& instruction, const llvm::SimplifyQuery& query) {
  // Setting the first bit-field of a word masks its unwritten rest, which nobody reads.
  if (instruction.getOpcode() == llvm::Instruction::And && llvm::isa<llvm::UndefValue>(instruction.getOperand(0)))
    return llvm::Constant::getNullValue(instruction.getType());
  if (auto* member = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction))
    return llvm::FindInsertedValue(member->getAggregateOperand(), member->getIndices());
  return llvm::simplifyInstruction(&instruction, query);
}

/// Returns whether a branch was folded.
bool foldConstants(llvm::Function& function) {
  // An unwritten variable may hold anything, not whatever suits the folder.
  const llvm::SimplifyQuery query = llvm::SimplifyQuery(function.getDataLayout()).getWithoutUndef();
  const llvm::ReversePostOrderTraversal<llvm::Function*> order(&function);
  bool folded = false;
  for (llvm::BasicBlock* block : order) {
    if (folded && llvm::pred_empty(block) && !block->isEntryBlock()) {
      llvm::changeToUnreachable(&*block->getFirstInsertionPt());
      continue;
    }
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block)) {
      if (instruction.use_empty()) continue;
      llvm::Value* simpler = simplerThan(instruction, query);
      if (simpler && simpler != &instruction) instruction.replaceAllUsesWith(simpler);
    }
    folded |= llvm::ConstantFoldTerminator(block);
  }
  return folded;
}

void removeDeadCode(llvm::Function& function) {
  for (llvm::BasicBlock* block : llvm::post_order(&function))
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::reverse(*block)))
      if (!llvm::isa<llvm::LoadInst>(instruction) && llvm::isInstructionTriviallyDead(&instruction))
        instruction.eraseFromParent();
}

}  // namespace

void simplify(llvm::Function& function) {
  constexpr int kRounds = 4;
  llvm::removeUnreachableBlocks(function);
  for (int round = 0; round < kRounds; ++round) {
    promoteVariables(function);
    const bool folded = foldConstants(function);
    pruneTraps(function);
    llvm::removeUnreachableBlocks(function);
    removeDeadCode(function);
    if (!folded) break;
  }
  for (llvm::BasicBlock& block : llvm::make_early_inc_range(function)) llvm::MergeBlockIntoPredecessor(&block);
}

}  // namespace warpsafe
