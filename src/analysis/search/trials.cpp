#include "analysis/search/trials.h"

#include <llvm/IR/Constants.h>

#include "analysis/search/shapes.h"

namespace warpsafe {

Trials::Trials(KernelModel& model, Solver& solver) : model_(model), solver_(solver) {
  for (const llvm::Argument& input : model.instance.body->args())
    if (input.getType()->isIntegerTy() && input.getType()->getIntegerBitWidth() > 8 && !input.use_empty())
      sizes_.push_back(&input);
  for (const llvm::BasicBlock* block : model.flow.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      if (!llvm::isa<llvm::CmpInst>(instruction) || model.hostValue(&instruction)) continue;
      for (const llvm::Value* operand : instruction.operands()) {
        if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(operand); integer && integer->getBitWidth() <= 64)
          comparedConstants_.push_back(integer->getSExtValue());
        if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(operand);
            real && real->getValue().isFinite() && real->getType()->getScalarSizeInBits() <= 64)
          comparedConstants_.push_back(real->getValue().convertToDouble());
      }
    }
  }
  llvm::sort(comparedConstants_);
  comparedConstants_.erase(llvm::unique(comparedConstants_), comparedConstants_.end());
}

std::optional<Scenario> Trials::fromWish(const Wish& wish) {
  Model hint;
  for (const llvm::Argument* size : sizes_) hint[model_.hostValue(size)->node] = wish.size;
  const Term goal = wish.shape ? hasShape(model_, *wish.shape) : Term::truth(true);
  Answer answer = solver_.check(model_.terms, goal, model_.facts, hint);
  if (!answer.isPossible()) return std::nullopt;
  Model inputs = model_.modest(solver_, goal, model_.facts, std::move(answer.model));
  for (const Term index : model_.blockIndex)
    if (!index.isConstant()) inputs[index.node] = wish.lastBlock ? UINT32_MAX : 0;
  InputData data;
  data.style = wish.style;
  data.seed = ++count_;
  return complete(std::move(inputs), std::move(data));
}

std::optional<Scenario> Trials::fromLead(const Lead& lead, InputData::Style style) {
  InputData data;
  data.style = style;
  data.seed = ++count_;
  data.chosen = lead.loads;
  data.chosenThread = lead.thread;
  return complete(lead.model, std::move(data));
}

std::optional<Scenario> Trials::vary(Scenario scenario, const Model& changes) {
  for (const auto& [node, value] : changes) scenario.trial->inputs[node] = value;
  return complete(std::move(scenario.trial->inputs), std::move(scenario.trial->data));
}

std::optional<Scenario> Trials::complete(Model inputs, InputData data) {
  constexpr uint64_t kBudget = 2'500'000;
  const auto valueOf = [&](Term term) { return evaluate(model_.terms, term, inputs); };
  data.telling = comparedConstants_;
  for (const llvm::Argument& input : model_.instance.body->args()) {
    const Term symbol = *model_.hostValue(&input);
    // Of the solver's pointer, all that counts is whether it is null.
    if (input.getType()->isPointerTy() && valueOf(symbol) != 0) inputs.erase(symbol.node);
    if (input.getType()->isIntegerTy(8) && valueOf(symbol) > 1) inputs[symbol.node] = 1;
    if (llvm::is_contained(sizes_, &input)) data.telling.push_back(valueOf(symbol));
  }
  model_.makeExact(inputs);
  for (unsigned axis = 0; axis < 3; ++axis)
    if (const Term index = model_.blockIndex[axis]; !index.isConstant())
      inputs[index.node] = std::min(valueOf(index), valueOf(model_.gridSize(axis)) - 1);
  const Shape shape = shapeUnder(model_, inputs);
  const Formula facts(model_.terms, model_.facts);
  const Formula::Values values = facts.start(inputs);
  if (llvm::any_of(facts.roots(), [&](Term fact) { return Formula::valueOf(fact, values).isFalse(); }) ||
      threadsIn(shape) == 0 || threadsIn(shape) > kMaxThreads)
    return std::nullopt;
  return Scenario{shape, Scenario::Trial{std::move(inputs), std::move(data)}, /*unrollsReads=*/true, kBudget};
}

}  // namespace warpsafe
