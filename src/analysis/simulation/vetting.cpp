#include "analysis/simulation/vetting.h"

#include "analysis/model/definedness.h"

namespace warpsafe {

bool Vetting::concerns(const llvm::Instruction& instruction) const {
  if (!state_.isTrial()) return false;
  return llvm::isa<llvm::GetElementPtrInst>(instruction) ? state_.slice.watches(&instruction)
                                                         : mayBeUndefined(instruction);
}

Term Vetting::vet(const llvm::Instruction& instruction, llvm::ArrayRef<Term> operands, Term result) {
  if (llvm::any_of(operands, [](Term each) { return !each.isConstant(); })) return result;
  if (llvm::isa<llvm::GetElementPtrInst>(instruction)) {
    if (leavesRow(instruction, operands) && strayed_.insert(&instruction).second)
      state_.outcome.strays |= !state_.model.indexSources->of(&instruction, instruction.getParent()).isUpToData();
    return result;
  }
  if (isDefined(state_.terms, instruction, operands).isTrue()) return result;
  const Blame blame = blameFor(instruction);
  state_.outcome.invalid |= blame == Blame::Sizes;
  // Other data would do as well, so all that is lost is what rests on this value.
  return blame == Blame::Data ? state_.unknown(&instruction) : result;
}

Vetting::Blame Vetting::blameFor(const llvm::Instruction& instruction) {
  const auto [known, fresh] = blames_.try_emplace(&instruction);
  if (!fresh) return known->second;
  const ValueSet parts = dependenciesOf(&instruction);
  const auto isChosenSize = [&](const llvm::Value* part) {
    const std::optional<unsigned> axis = blockIndexAxis(*part);
    return llvm::isa<llvm::Argument>(part) || (axis && !state_.model.gridSize(*axis).isConstant());
  };
  if (llvm::any_of(parts, llvm::IsaPred<llvm::LoadInst>)) return known->second = Blame::Data;
  return known->second = llvm::any_of(parts, isChosenSize) ? Blame::Sizes : Blame::Program;
}

}  // namespace warpsafe
