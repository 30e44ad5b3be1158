// The part of `Terms` that reasons about conditions. A guard is a chain of conjunctions that grows to the right.

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/InstrTypes.h>

#include "analysis/logic/term.h"

namespace warpsafe {

Term Terms::conjoin(Term a, Term b) {
  if (implies(a, b)) return a;
  if (implies(b, a)) return b;
  if (implies(a, !b) || implies(b, !a)) return Term::truth(false);
  // An unrolled loop's guard keeps only its latest bound.
  if (isConjunction(a) && boundImplies(b, node(a).operands[1])) return both(node(a).operands[0], b);
  return make(Op::And, 1, a, b);
}

Term Terms::either(Term a, Term b) {
  if (a.isConstant() || b.isConstant() || (!isConjunction(a) && !isConjunction(b))) return !both(!a, !b);
  const auto [common, left, right] = factor(a, b);
  return common.isTrue() ? !both(!a, !b) : both(common, either(left, right));
}

std::array<Term, 3> Terms::factor(Term a, Term b) {
  constexpr unsigned kDepth = 8;
  const auto prefixes = [&](Term guard) {
    llvm::SmallVector<Term, kDepth> chain{guard};
    while (chain.size() < kDepth && isConjunction(chain.back())) chain.push_back(node(chain.back()).operands[0]);
    return chain;
  };
  const auto left = prefixes(a), right = prefixes(b);
  const auto* common = std::ranges::find_first_of(left, right);
  if (common == left.end()) return {Term::truth(true), a, b};
  const auto rest = [&](llvm::ArrayRef<Term> chain) {
    Term result = Term::truth(true);
    for (const Term& link : llvm::reverse(chain.take_until([&](Term each) { return each == *common; })))
      result = both(result, node(link).operands[1]);
    return result;
  };
  return {*common, rest(left), rest(right)};
}

bool Terms::implies(Term premise, Term conclusion) const {
  constexpr int kFuel = 240;
  const auto pack = [](Term condition) { return uint64_t{condition.node} << 2 | condition.offset << 1; };
  const uint64_t question = (pack(premise) + 1) << 32 | pack(conclusion);
  uint64_t& known = implications_[scramble(question) % implications_.size()];
  if ((known & ~1ULL) != question) {
    int fuel = kFuel;
    known = question | implies(premise, conclusion, fuel);
    steps_ += kFuel - fuel + 1;
  }
  return known & 1;
}

bool Terms::implies(Term premise, Term conclusion, int& fuel) const {
  if (premise == conclusion || premise.isFalse() || conclusion.isTrue()) return true;
  if (premise.isConstant() || conclusion.isConstant()) return false;
  for (llvm::SmallVector<Term, 16> parts{premise}; !parts.empty() && --fuel > 0;) {
    const Term part = parts.pop_back_val();
    if (part == conclusion || boundImplies(part, conclusion)) return true;
    if (isConjunction(part)) parts.append({node(part).operands[0], node(part).operands[1]});
  }
  const auto& [first, second, unused] = node(conclusion).operands;
  if (fuel <= 0) return false;
  if (isConjunction(conclusion)) return implies(premise, second, fuel) && implies(premise, first, fuel);
  return isConjunction(!conclusion) && (implies(premise, !second, fuel) || implies(premise, !first, fuel));
}

/// As in: `i + 1 < n` implies `i < n`.
bool Terms::boundImplies(Term premise, Term conclusion) const {
  if (premise.offset != conclusion.offset) return false;
  const Node& strong = node(premise.offset ? conclusion : premise);
  const Node& weak = node(premise.offset ? premise : conclusion);
  if (strong.op != weak.op || (strong.op != Op::SLt && strong.op != Op::ULt)) return false;
  const bool isSigned = strong.op == Op::SLt;
  const auto atMost = [&](Term a, Term b) {
    if (a == b) return true;
    if (a.node != b.node || wraps(a, isSigned) || wraps(b, isSigned)) return false;
    return a.isConstant() && !isSigned ? a.offset <= b.offset : a.signedOffset() <= b.signedOffset();
  };
  return atMost(strong.operands[1], weak.operands[1]) && atMost(weak.operands[0], strong.operands[0]);
}

void Terms::learn(Term fact) {
  const Node& test = node(fact);
  const auto [bound, value, unused] = test.operands;
  if (isConjunction(fact)) {
    learn(bound);
    learn(value);
  } else if ((test.op == Op::SLt || test.op == Op::ULt) && bound.isConstant()) {
    const auto above = test.op == Op::SLt ? llvm::CmpInst::ICMP_SGT : llvm::CmpInst::ICMP_UGT;
    const auto allowed = llvm::ConstantRange::makeExactICmpRegion(
        fact.offset ? llvm::CmpInst::getInversePredicate(above) : above, llvm::APInt(bound.width, bound.offset));
    llvm::ConstantRange& range = nodes_[value.node].range;
    if (const auto narrowed = range.intersectWith(allowed.subtract(llvm::APInt(value.width, value.offset)));
        !narrowed.isEmptySet())
      range = narrowed;
  }
}

Term Terms::given(Term guard, Term value) const {
  if (value.isConstant() || guard.isConstant()) return value;
  if (value.width == 1)
    return implies(guard, value) ? Term::truth(true) : implies(guard, !value) ? Term::truth(false) : value;
  while (node(value).op == Op::Select) {
    const auto& [condition, a, b] = node(value).operands;
    const Term settled = given(guard, condition);
    if (!settled.isConstant()) break;
    value = (settled.isTrue() ? a : b).plus(value.offset);
  }
  return value;
}

}  // namespace warpsafe
