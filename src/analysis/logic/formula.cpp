#include "analysis/logic/formula.h"

#include <llvm/Support/xxhash.h>

#include <map>

namespace warpsafe {

Formula::Formula(const Terms& terms, llvm::ArrayRef<Term> roots) : steps_(1) {
  // Relating every pair of applications would cost too much where each thread has its own.
  constexpr unsigned kMaxTwins = 5;
  llvm::DenseMap<uint32_t, uint32_t> numbers{{0, 0}};
  std::map<uint64_t, llvm::SmallVector<uint32_t, 0>> applications;
  for (Term root : roots) {
    for (llvm::SmallVector<Term> todo{root}; !todo.empty();) {
      const Term term = todo.back();
      const Terms::Node& node = terms.node(term);
      const auto* missing = llvm::find_if(node.operands, [&](Term operand) { return !numbers.contains(operand.node); });
      if (missing != node.operands.end()) {
        todo.push_back(*missing);
        continue;
      }
      todo.pop_back();
      if (!numbers.try_emplace(term.node, steps_.size()).second) continue;
      Step& step = steps_.emplace_back(Step{node, term.node, node.range.getUnsignedMax().getZExtValue()});
      for (Term& operand : step.operands) operand.node = numbers.at(operand.node);
      if (step.op != Op::Apply) continue;
      auto& earlier = applications[step.operands[2].offset];
      for (const uint32_t other : earlier)
        if (const Step& twin = steps_[other]; twin.width == step.width &&
                                              twin.operands[0].width == step.operands[0].width &&
                                              twin.operands[1].width == step.operands[1].width)
          step.twins.push_back(other);
      if (earlier.size() < kMaxTwins) earlier.push_back(steps_.size() - 1);
    }
    root.node = numbers.at(root.node);
    roots_.push_back(root);
  }
}

Formula::Values Formula::start(const Model& model) const {
  Values values(steps_.size());
  for (size_t index = 1; index < steps_.size(); ++index) {
    const Step& step = steps_[index];
    if (step.isUnknown())
      values[index] = model.lookup_or(step.original, step.op == Op::Symbol ? step.operands[0].offset : 0);
  }
  evaluate(values);
  return values;
}

void Formula::evaluate(Values& values, uint32_t first) const {
  for (size_t index = first; index < steps_.size(); ++index) {
    const Step& step = steps_[index];
    const auto operand = [&](const Step& of, unsigned which) { return valueOf(of.operands[which], values); };
    if (!step.isUnknown())
      values[index] = fold(step.op, step.width, operand(step, 0), operand(step, 1), operand(step, 2)).offset;
    for (const uint32_t twin : step.twins)
      if (operand(step, 0) == operand(steps_[twin], 0) && operand(step, 1) == operand(steps_[twin], 1))
        values[index] = values[twin];
  }
}

void Formula::store(const Values& values, Model& model) const {
  for (size_t index = 1; index < steps_.size(); ++index)
    if (steps_[index].isUnknown()) model[steps_[index].original] = values[index];
}

uint64_t Formula::hardness(const Step& step) const {
  const auto bitsOf = [&](Term term) -> uint64_t {
    return term.isConstant() ? std::bit_width(term.offset) / 2 : std::bit_width(steps_[term.node].greatest);
  };
  const auto& [a, b, unused] = step.operands;
  if (step.op == Op::Mul && !b.isConstant()) return bitsOf(a) * bitsOf(b) / 2;
  return step.op >= Op::UDiv && step.op <= Op::SRem ? step.width * bitsOf(b) : 0;
}

uint64_t Formula::hardness() const {
  uint64_t total = 0;
  for (const Step& step : steps_) total += hardness(step);
  return total;
}

std::pair<uint64_t, uint64_t> Formula::fingerprint() const {
  std::vector<uint64_t> words{steps_.size()};
  const auto write = [&](Term term) {
    words.insert(words.end(), {term.offset, uint64_t{term.node} << 8 | term.width});
  };
  for (const Step& step : steps_) {
    words.insert(words.end(), {static_cast<uint64_t>(step.op) << 8 | step.width, step.greatest, step.twins.size()});
    llvm::append_range(words, step.twins);
    for (const Term operand : llvm::ArrayRef(step.operands).drop_back(step.isUnknown())) write(operand);
  }
  for (const Term root : roots_) write(root);
  const auto hash =
      llvm::xxh3_128bits({reinterpret_cast<const uint8_t*>(words.data()), words.size() * sizeof(uint64_t)});
  return {hash.low64, hash.high64};
}

uint64_t evaluate(const Terms& terms, Term term, const Model& model) {
  const Formula formula(terms, term);
  return Formula::valueOf(formula.roots()[0], formula.start(model)).offset;
}

}  // namespace warpsafe
