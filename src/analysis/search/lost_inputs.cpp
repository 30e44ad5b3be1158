#include "analysis/search/lost_inputs.h"

#include <llvm/IR/IntrinsicInst.h>

namespace warpsafe {

/// Such as a device's limit that the host only asserts against.
static bool servesOnlyGuards(const llvm::Argument& input) {
  ValueSet derived;
  derived.insert(&input);
  for (size_t index = 0; index < derived.size(); ++index) {
    for (const llvm::User* user : derived[index]->users()) {
      if (llvm::isa<llvm::AssumeInst>(user)) continue;
      if (!llvm::isa<llvm::CmpInst, llvm::BinaryOperator, llvm::CastInst, llvm::SelectInst>(user)) return false;
      derived.insert(user);
    }
  }
  return true;
}

ValueSet lostInputs(KernelModel& model, const Model& witness) {
  const llvm::Function& body = *model.instance.body;
  ValueSet lost;
  for (const llvm::Argument& input : body.args()) {
    if (!isLost(input)) continue;
    if (!servesOnlyGuards(input)) lost.insert(&input);
    const std::optional<Term> symbol = model.hostValue(&input);
    if (!symbol || symbol->width == 1) continue;
    for (const llvm::Instruction& instruction : body.getEntryBlock()) {
      const auto* guard = llvm::dyn_cast<llvm::AssumeInst>(&instruction);
      const std::optional<Term> fact = guard ? model.hostValue(guard->getArgOperand(0)) : std::nullopt;
      const auto failsWith = [&](int64_t step) {
        Model changed = witness;
        changed[symbol->node] = Term::of(symbol->width, evaluate(model.terms, *symbol, witness) + step).offset;
        return evaluate(model.terms, *fact, changed) == 0;
      };
      if (!fact || !failsWith(1) || !failsWith(-1)) continue;
      for (const llvm::Value* part : dependenciesOf(guard->getArgOperand(0)))
        if (llvm::isa<llvm::Argument>(part)) lost.insert(part);
    }
  }
  return lost;
}

}  // namespace warpsafe
