#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instruction.h>

namespace warpsafe {

using ValueSet = llvm::SetVector<const llvm::Value*>;

/// `roots` and the instructions and parameters that they are computed from, nearest first. It looks at the operands
/// of an instruction only where `follow` says so.
inline ValueSet dependenciesOf(llvm::ArrayRef<const llvm::Value*> roots,
                               llvm::function_ref<bool(const llvm::Instruction&)> follow = nullptr) {
  ValueSet found;
  const auto add = [&](const llvm::Value* value) {
    if (llvm::isa_and_nonnull<llvm::Instruction, llvm::Argument>(value)) found.insert(value);
  };
  llvm::for_each(roots, add);
  for (size_t index = 0; index < found.size(); ++index)
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(found[index]);
        instruction && (!follow || follow(*instruction)))
      llvm::for_each(instruction->operand_values(), add);
  return found;
}

}  // namespace warpsafe
