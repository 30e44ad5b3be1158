#include "analysis/model/control.h"

#include <llvm/IR/Instructions.h>

namespace warpsafe {

using llvm::BasicBlock;

llvm::SmallVector<const llvm::Value*> choosersOf(const llvm::PHINode& phi, const Flow& flow) {
  llvm::SmallVector<const llvm::Value*> conditions;
  if (flow.isHeader(phi.getParent()) || !flow.isLive(phi.getParent())) return conditions;
  for (const BasicBlock* from : phi.blocks()) {
    for (const BasicBlock* at = flow.isLive(from) ? from : nullptr; at; at = flow.dominator(at)) {
      if (conditionOf(at)) conditions.push_back(conditionOf(at));
      if (at == flow.dominator(phi.getParent())) break;
    }
  }
  return conditions;
}

ValueSet decidersOf(const BasicBlock* block, llvm::ArrayRef<const llvm::Value*> operands, const Flow& flow) {
  ValueSet parts = dependenciesOf(operands, [](const llvm::Instruction&) { return false; });
  for (const BasicBlock* branch : flow.blocks())
    if (conditionOf(branch) && flow.split(branch).covers(block)) parts.insert(conditionOf(branch));
  for (size_t index = 0; index < parts.size(); ++index) {
    if (const auto* part = llvm::dyn_cast<llvm::Instruction>(parts[index])) parts.insert_range(part->operand_values());
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(parts[index])) parts.insert_range(choosersOf(*phi, flow));
  }
  return parts;
}

}  // namespace warpsafe
