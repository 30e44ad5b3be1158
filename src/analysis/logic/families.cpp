#include "analysis/logic/families.h"

#include <llvm/ADT/Sequence.h>

namespace warpsafe {

Family::Family(Terms& terms, llvm::ArrayRef<Term> list) : terms_(terms), list_(list) {
  // Any two constants step evenly, so it takes a third member to show a family.
  size_t end = 2;
  for (llvm::DenseMap<Pair, uint32_t> seen; end < list.size() && fits(list[0], list[1], list[end], end, seen);
       seen.clear())
    ++end;
  if (end > 2) size_ = end;
}

bool Family::fits(Term first, Term second, Term other, uint64_t index, llvm::DenseMap<Pair, uint32_t>& seen) const {
  constexpr size_t kMaxNodes = 300;
  const uint64_t step = second.offset - first.offset;
  if (first.width != second.width || first.width != other.width || (first.width == 1 && step != 0) ||
      first.plus(index * step).offset != other.offset)
    return false;
  if (first.node == second.node) return other.node == first.node;
  if (first.isConstant() || second.isConstant() || other.isConstant() || seen.size() > kMaxNodes) return false;
  if (const auto [known, fresh] = seen.try_emplace({first.node, second.node}, other.node); !fresh)
    return known->second == other.node;
  const Terms::Node &a = terms_.node(first), &b = terms_.node(second), &c = terms_.node(other);
  if (a.op != b.op || a.op != c.op) return false;
  if (a.op == Op::Symbol || a.op == Op::Apply) return a.range == b.range && a.range == c.range;
  return llvm::all_of(llvm::seq(3), [&](int which) {
    return fits(a.operands[which], b.operands[which], c.operands[which], index, seen);
  });
}

Term Family::member(Term index, StandIn standIn) {
  standIn_ = standIn;
  llvm::DenseMap<Pair, Term> built;
  return size_ == 1 ? list_[0] : build(list_[0], list_[1], index, built);
}

Term Family::build(Term first, Term second, Term index, llvm::DenseMap<Pair, Term>& built) {
  const Term offset =
      terms_.binary(Op::Mul, terms_.resize(index, first.width), second.offset - first.offset).plus(first.offset);
  if (first.node == second.node) return terms_.add(first.base(), offset);
  const Pair key{first.node, second.node};
  if (!built.contains(key)) {
    const Terms::Node &a = terms_.node(first), &b = terms_.node(second);
    const auto operand = [&](int which) { return build(a.operands[which], b.operands[which], index, built); };
    Term node;
    if (a.op == Op::Symbol || a.op == Op::Apply) {
      node = standIn_ ? standIn_(first.base()) : terms_.boundedSymbol(a.width, a.range.getUnsignedMax().getZExtValue());
    } else if (const Term x = operand(0); a.op >= Op::ZExt && a.op <= Op::Trunc) {
      node = terms_.resize(x, a.width, a.op == Op::SExt);
    } else {
      const Term y = operand(1);
      node = a.op == Op::Select ? terms_.select(x, y, operand(2)) : terms_.binary(a.op, x, y);
    }
    built[key] = node;
  }
  return terms_.add(built.at(key), offset);
}

std::vector<Term> condense(Terms& terms, llvm::ArrayRef<Term> conditions) {
  std::vector<Term> members;
  while (!conditions.empty()) {
    Family family(terms, conditions);
    members.push_back(family.member(terms.boundedSymbol(32, family.size() - 1)));
    conditions = conditions.drop_front(family.size());
  }
  return members;
}

}  // namespace warpsafe
