#include "analysis/search/trials.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "analysis/model/definedness.h"
#include "analysis/search/shapes.h"

namespace warpsafe {
namespace {

/// Whether the program treats an input as something other than a size: a set of bits, or a number with a sign.
bool mayBeNegative(const llvm::Argument& input) {
  using namespace llvm::PatternMatch;
  const auto testsSign = [](const llvm::User* user) {
    return match(user, m_SpecificICmp(llvm::ICmpInst::ICMP_SLT, m_Value(), m_Zero())) ||
           match(user, m_ICmp(m_Value(), m_Negative()));
  };
  const auto takesBits = [](const llvm::User* user) {
    const auto* instruction = llvm::cast<llvm::Instruction>(user);
    return instruction->isBitwiseLogicOp() || instruction->getOpcode() == llvm::Instruction::LShr ||
           syncOpOf(*instruction);
  };
  return llvm::any_of(input.users(), testsSign) || llvm::all_of(input.users(), takesBits);
}

}  // namespace

Trials::Trials(KernelModel& model, Solver& solver) : model_(model), solver_(solver), facts_(model.facts) {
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
  addDecencies();
}

/// No size is negative, the arithmetic on the launch's values is defined, and a block that is lost has no rows or
/// planes that the kernel could not tell apart.
void Trials::addDecencies() {
  for (unsigned axis = 1; axis < 3 && model_.instance.blockSize == BlockSize::Lost; ++axis) {
    const auto readsAxis = [&](const llvm::Instruction& each) { return threadIndexAxis(each) == axis; };
    if (!model_.blockSize(axis).isConstant() && llvm::none_of(instructions(*model_.instance.body), readsAxis))
      unusedSizes_.push_back(model_.blockSize(axis));
  }
  for (const Term size : unusedSizes_) facts_.push_back(model_.terms.binary(Op::Eq, size, 1));
  for (const llvm::Argument* size : sizes_)
    if (!mayBeNegative(*size)) facts_.push_back(!model_.terms.binary(Op::SLt, *model_.hostValue(size), 0));
  for (const llvm::Instruction& instruction : model_.instance.body->getEntryBlock()) {
    if (!mayBeUndefined(instruction) || !model_.hostValue(&instruction)) continue;
    const Term fact = isDefined(model_.terms, instruction, model_.hostOperands(instruction));
    if (!fact.isConstant()) facts_.push_back(fact);
  }
}

llvm::SmallVector<Scenario, 2> Trials::firstAndLastBlock(const Scenario& scenario) const {
  llvm::SmallVector<Scenario, 2> blocks(2, scenario);
  bool differ = false;
  for (const auto [axis, index] : llvm::enumerate(model_.blockIndex)) {
    if (index.isConstant()) continue;
    const uint64_t last = evaluate(model_.terms, model_.gridSize(axis), scenario.trial->inputs) - 1;
    blocks[0].trial->inputs[index.node] = 0;
    blocks[1].trial->inputs[index.node] = last;
    differ |= last != 0;
  }
  if (!differ) blocks.pop_back();
  return blocks;
}

std::optional<Scenario> Trials::fromWish(const Wish& wish) {
  Model hint;
  for (const llvm::Argument* size : sizes_) hint[model_.hostValue(size)->node] = wish.size;
  // An open amount of shared memory is best taken to be ample.
  const llvm::Value* bytes = model_.instance.sharedBytes();
  while (llvm::isa_and_nonnull<llvm::CastInst>(bytes)) bytes = llvm::cast<llvm::CastInst>(bytes)->getOperand(0);
  if (llvm::isa_and_nonnull<llvm::Argument>(bytes)) hint[model_.hostValue(bytes)->node] = kDefaultSharedBytes;
  for (const auto& [node, value] : wish.values) hint[node] = value;
  const Term goal = wish.shape ? hasShape(model_, *wish.shape) : Term::truth(true);
  Answer answer = solver_.check(model_.terms, goal, facts_, hint);
  if (!answer.isPossible()) return std::nullopt;
  Model inputs = model_.modest(solver_, goal, facts_, std::move(answer.model));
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
  Model inputs = lead.model;
  for (const Term size : unusedSizes_) inputs[size.node] = 1;
  return complete(std::move(inputs), std::move(data));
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
  const Formula facts(model_.terms, facts_);
  const Formula::Values values = facts.start(inputs);
  if (llvm::any_of(facts.roots(), [&](Term fact) { return Formula::valueOf(fact, values).isFalse(); }) ||
      threadsIn(shape) == 0 || threadsIn(shape) > kMaxThreads)
    return std::nullopt;
  return Scenario{shape, Scenario::Trial{std::move(inputs), std::move(data)}, /*unrollsReads=*/true, kBudget};
}

}  // namespace warpsafe
