#include "analysis/model/recurrence.h"

#include <llvm/IR/Instructions.h>

#include "analysis/model/dependence.h"
#include "kernel/memory_op.h"

namespace warpsafe {

using llvm::Instruction;

// Nothing is hoisted out of loops here, so `gridDim.x * blockDim.x` may well be computed inside one.
bool isInvariant(const llvm::Value* value, const llvm::Loop& loop) {
  const auto isInside = [&](const Instruction& each) { return loop.contains(&each); };
  return llvm::all_of(dependenciesOf(value, [&](const Instruction& each) { return isInside(each) && isPure(each); }),
                      [&](const llvm::Value* part) {
                        const auto* instruction = llvm::dyn_cast<Instruction>(part);
                        return !instruction || !isInside(*instruction) || isPure(*instruction) ||
                               threadIndexAxis(*part) || blockIndexAxis(*part);
                      });
}

std::optional<UpdateChain> additiveUpdate(const llvm::PHINode& phi, const llvm::Loop& loop) {
  if (!phi.getType()->isIntOrPtrTy() || phi.getType()->getScalarSizeInBits() > 64) return std::nullopt;
  UpdateChain chain;
  for (const llvm::Value* value = phi.getIncomingValueForBlock(loop.getLoopLatch()); value != &phi;) {
    const auto* step = llvm::dyn_cast<Instruction>(value);
    if (!step || !llvm::is_contained<unsigned>({Instruction::Add, Instruction::Sub, Instruction::GetElementPtr},
                                               step->getOpcode()))
      return std::nullopt;
    const llvm::Use& running =
        step->getOperandUse(step->getOpcode() == Instruction::Add && isInvariant(step->getOperand(0), loop));
    if (llvm::any_of(step->operands(),
                     [&](const llvm::Use& other) { return &other != &running && !isInvariant(other, loop); }))
      return std::nullopt;
    chain.insert(chain.begin(), &running);
    value = running;
  }
  return chain.empty() ? std::nullopt : std::optional(chain);
}

bool runsToBound(const llvm::Loop& loop, const Flow& flow) {
  const auto* test = llvm::dyn_cast_or_null<llvm::ICmpInst>(conditionOf(loop.getHeader()));
  if (!test || test->isEquality() || loop.getExitingBlock() != loop.getHeader() || flow.holdsExit(loop)) return false;
  return llvm::all_of(test->operand_values(), [&](const llvm::Value* side) {
    if (llvm::isa<llvm::SExtInst, llvm::ZExtInst>(side)) side = llvm::cast<Instruction>(side)->getOperand(0);
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(side);
    return isInvariant(side, loop) || (phi && phi->getParent() == loop.getHeader() && additiveUpdate(*phi, loop));
  });
}

Term stepOf(const UpdateChain& chain, Semantics& semantics, llvm::function_ref<Term(const llvm::Value*)> valueOf) {
  Term step = Term::of(semantics.widthOf(chain.front()->get()->getType()), 0);
  for (const llvm::Use* running : chain) {
    llvm::SmallVector<Term, 4> operands;
    for (const llvm::Use& operand : running->getUser()->operands())
      operands.push_back(&operand == running ? step : valueOf(operand));
    step = semantics.evaluate(*running->getUser(), operands);
  }
  return step;
}

Term iterationSymbol(const llvm::Loop& loop, KernelModel& model, unsigned period) {
  constexpr uint64_t kReach = 1 << 30, kModestStep = 1 << 16;
  uint64_t greatestStep = 1;
  for (const llvm::PHINode& phi : loop.getHeader()->phis()) {
    const auto* update = llvm::dyn_cast<llvm::BinaryOperator>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
    const auto* step =
        update && additiveUpdate(phi, loop) ? llvm::dyn_cast<llvm::ConstantInt>(update->getOperand(1)) : nullptr;
    if (step && step->getValue().abs().ule(kModestStep))
      greatestStep = std::max(greatestStep, step->getValue().abs().getZExtValue());
  }
  return model.terms.boundedSymbol(32, kReach / greatestStep / period);
}

}  // namespace warpsafe
