#include "analysis/logic/term.h"

#include <llvm/IR/Instructions.h>

#include <bit>

namespace warpsafe {
namespace {

using llvm::APInt;
using llvm::ConstantRange;

uint64_t ones(unsigned count) { return llvm::maskTrailingOnes<uint64_t>(count); }

uint64_t foldSigned(Op op, int64_t a, int64_t b) {
  if (op == Op::SRem) return b == 0 ? a : b == -1 ? 0 : a % b;
  return b == 0 ? (a < 0 ? 1 : -1) : b == -1 ? 0 - static_cast<uint64_t>(a) : a / b;
}

bool isChoiceOfConstants(const Terms::Node& node) {
  return node.op == Op::Select && node.operands[1].isConstant() && node.operands[2].isConstant();
}

ConstantRange combine(Op op, unsigned width, const ConstantRange& a, const ConstantRange& b) {
  // LLVM takes these cases for undefined, and leaves their results out.
  const bool mayDivideByZero = op >= Op::UDiv && op <= Op::SRem && b.contains(APInt::getZero(width));
  const bool mayShiftOut = op >= Op::Shl && op <= Op::AShr && b.getUnsignedMax().uge(width);
  if (mayDivideByZero || mayShiftOut) return ConstantRange::getFull(width);
  switch (op) {
      // clang-format off
    case Op::Add: return a.add(b);
    case Op::Mul: return a.multiply(b);
    case Op::UDiv: return a.udiv(b);
    case Op::SDiv: return b.isAllNonNegative() ? a.sdiv(b) : ConstantRange::getFull(width);
    case Op::URem: return a.urem(b);
    case Op::SRem: return a.srem(b);
    case Op::Shl: return a.shl(b);
    case Op::LShr: return a.lshr(b);
    case Op::AShr: return a.ashr(b);
    case Op::And: return a.binaryAnd(b);
    case Op::Or: return a.binaryOr(b);
    case Op::Xor: return a.binaryXor(b);
    case Op::ZExt: return a.zeroExtend(width);
    case Op::SExt: return a.signExtend(width);
    case Op::Trunc: return a.truncate(width);
    default: return ConstantRange::getFull(width);
      // clang-format on
  }
}

}  // namespace

Term fold(Op op, unsigned width, Term a, Term b, Term c) {
  const uint64_t x = a.offset, y = b.offset;
  switch (op) {
      // clang-format off
    case Op::Add: return Term::of(width, x + y);
    case Op::Mul: return Term::of(width, x * y);
    case Op::UDiv: return Term::of(width, y ? x / y : ~0ULL);
    case Op::URem: return Term::of(width, y ? x % y : x);
    case Op::SDiv:
    case Op::SRem: return Term::of(width, foldSigned(op, a.signedOffset(), b.signedOffset()));
    case Op::Shl: return Term::of(width, y < width ? x << y : 0);
    case Op::LShr: return Term::of(width, y < width ? x >> y : 0);
    case Op::AShr: return Term::of(width, a.signedOffset() >> std::min<uint64_t>(y, 63));
    case Op::And: return Term::of(width, x & y);
    case Op::Or: return Term::of(width, x | y);
    case Op::Xor: return Term::of(width, x ^ y);
    case Op::Eq: return Term::truth(x == y);
    case Op::ULt: return Term::truth(x < y);
    case Op::SLt: return Term::truth(a.signedOffset() < b.signedOffset());
    case Op::SExt: return Term::of(width, a.signedOffset());
    case Op::Select: return x ? b : c;
    default: return Term::of(width, x);
      // clang-format on
  }
}

uint32_t& Terms::find(const Key& key) {
  uint64_t hash = static_cast<uint64_t>(key.op);
  for (const Term& operand : key.operands) hash = scramble(scramble(hash + operand.node) + operand.offset);
  for (;; hash = scramble(hash))
    if (uint32_t& index = known_[hash >> 33]; index == 0 || static_cast<const Key&>(nodes_[index]) == key) return index;
}

Terms::Terms() { nodes_.push_back({{}, ConstantRange::getFull(1), 64}); }

Term Terms::symbol(unsigned width, uint64_t preferred) { return boundedSymbol(width, ones(width), preferred); }

Term Terms::boundedSymbol(unsigned width, uint64_t greatest, uint64_t preferred) {
  if (greatest == 0) return Term::of(width, 0);
  const Key key{Op::Symbol, width, {Term::of(width, std::min(preferred & ones(width), greatest))}};
  nodes_.push_back({key, ConstantRange::getNonEmpty(APInt(width, 0), APInt(width, greatest) + 1), 0});
  return {0, static_cast<uint32_t>(nodes_.size() - 1), width};
}

Term Terms::apply(uint64_t function, unsigned width, llvm::ArrayRef<Term> arguments) {
  if (arguments.size() <= 2)
    return make(Op::Apply, width, arguments.empty() ? Term() : arguments.front(),
                arguments.size() == 2 ? arguments[1] : Term(), Term::of(64, function));
  const Term rest = apply(scramble(function), 64, arguments.drop_front());
  return apply(function, width, {arguments.front(), rest});
}

Term Terms::make(Op op, unsigned width, Term a, Term b, Term c) {
  const Key key{op, width, {a, b, c}};
  lookups_ += 2;
  uint32_t& index = find(key);
  if (index == 0) {
    index = nodes_.size();
    ConstantRange bounds = width == 1         ? ConstantRange::getFull(1)
                           : op == Op::Select ? range(b).unionWith(range(c))
                                              : combine(op, width, range(a), range(b));
    unsigned zeros = 0;
    if (op == Op::Add || op == Op::Or || op == Op::Xor) zeros = std::min(lowZeros(a), lowZeros(b));
    if (op == Op::Mul) zeros = lowZeros(a) + lowZeros(b);
    if (op == Op::And) zeros = std::max(lowZeros(a), lowZeros(b));
    if (op == Op::Select) zeros = std::min(lowZeros(b), lowZeros(c));
    if (op == Op::Shl || op == Op::ZExt || op == Op::SExt || op == Op::Trunc) zeros = lowZeros(a);
    nodes_.push_back({key, std::move(bounds), std::min(zeros, width)});
  }
  const Node& node = nodes_[index];
  if (const APInt* only = node.range.getSingleElement()) return Term::of(width, only->getZExtValue());
  return node.lowZeros == width ? Term::of(width, 0) : Term{0, index, width};
}

ConstantRange Terms::range(Term term) const {
  const ConstantRange offset(APInt(term.width, term.offset));
  return term.isConstant() ? offset : node(term).range.add(offset);
}

unsigned Terms::lowZeros(Term term) const {
  return std::min({node(term).lowZeros, term.width, static_cast<unsigned>(std::countr_zero(term.offset))});
}

/// Whether adding the offset, read as a signed number, to the node can leave the signed or the unsigned numbers.
bool Terms::wraps(Term term, bool isSigned) const {
  if (term.isConstant() || term.offset == 0) return false;
  const ConstantRange& base = node(term).range;
  const APInt offset(term.width, term.offset);
  const auto result = isSigned              ? base.signedAddMayOverflow(offset)
                      : offset.isNegative() ? base.unsignedSubMayOverflow(-offset)
                                            : base.unsignedAddMayOverflow(offset);
  return result != ConstantRange::OverflowResult::NeverOverflows;
}

Term Terms::subtract(Term a, Term b) {
  if (a.node == b.node) return Term::of(a.width, a.offset - b.offset);
  if (b.isConstant()) return a.plus(-b.offset);
  if (const Node& sum = node(a); sum.op == Op::Add)
    for (unsigned side = 0; side < 2; ++side)
      if (sum.operands[side].node == b.node) return sum.operands[1 - side].plus(a.offset - b.offset);
  return add(a, binary(Op::Mul, b, ~0ULL));
}

Term Terms::symbolicBinary(Op op, Term a, Term b) {
  if (const Node& choice = node(a); b.isConstant() && op != Op::Add && isChoiceOfConstants(choice))
    return select(choice.operands[0], binary(op, choice.operands[1].plus(a.offset), b),
                  binary(op, choice.operands[2].plus(a.offset), b));
  if (op >= Op::Eq) return compare(op, a, b);
  if (a.width == 1 && op == Op::And) return both(a, b);
  if (a.width == 1 && op == Op::Or) return either(a, b);
  const bool commutes = op == Op::Add || op == Op::Mul || op >= Op::And;
  if (commutes && a.node < b.node) std::swap(a, b);
  if (op == Op::Add || (op == Op::Xor && a.width == 1))
    return b.isConstant() ? a.plus(b.offset) : make(Op::Add, a.width, a.base(), b.base()).plus(a.offset + b.offset);
  return b.isConstant() ? withConstant(op, a, b.offset) : make(op, a.width, a, b);
}

Term Terms::withConstant(Op op, Term a, uint64_t b) {
  const unsigned width = a.width;
  const bool powerOfTwo = std::has_single_bit(b) && b <= ones(width - 1);
  // The offset's bits below the node's alignment pass through bit operations on their own.
  const uint64_t lowMask = ones(node(a).lowZeros), low = a.offset & lowMask;
  const Term high = a.plus(-low);
  switch (op) {
    case Op::Mul:
      if (b == 1) return a;
      return make(op, width, a.base(), Term::of(width, b)).plus(a.offset * b);
    case Op::Shl:
      return withConstant(Op::Mul, a, b < width ? 1ULL << b : 0);
    case Op::SDiv:
    case Op::SRem:
    case Op::AShr:
      if (b <= ones(width - 1) && range(a).isAllNonNegative())
        return withConstant(op == Op::SDiv ? Op::UDiv : op == Op::SRem ? Op::URem : Op::LShr, a, b);
      break;
    case Op::UDiv:
      if (powerOfTwo) return withConstant(Op::LShr, a, std::countr_zero(b));
      break;
    case Op::URem:
      if (powerOfTwo) return withConstant(Op::And, a, b - 1);
      if (const Node& product = node(a);
          b != 0 && product.op == Op::Mul && product.operands[1].isConstant() && product.operands[1].offset % b == 0 &&
          a.signedOffset() >= 0 && !wraps(a, false) &&
          range(product.operands[0]).unsignedMulMayOverflow(range(product.operands[1])) ==
              ConstantRange::OverflowResult::NeverOverflows)
        return Term::of(width, a.offset % b);
      break;
    case Op::LShr:
      if (b == 0) return a;
      return make(op, width, high, Term::of(width, b)).plus(b < width ? low >> b : 0);
    case Op::And:
      if ((b & ~lowMask) == 0) return Term::of(width, low & b);
      return make(op, width, high, Term::of(width, b & ~lowMask)).plus(low & b);
    case Op::Or:
    case Op::Xor:
      if ((b & ~lowMask) == 0) return high.plus(op == Op::Or ? low | b : low ^ b);
      break;
    default:
      break;
  }
  return make(op, width, a, Term::of(width, b));
}

Term Terms::compare(Op op, Term a, Term b) {
  if (a == b) return Term::truth(op == Op::Eq);
  if (op == Op::Eq) {
    if (a.node == b.node) return Term::truth(false);
    if (a.node < b.node) std::swap(a, b);
    if (a.width == 1) return !add(a, b);
    b = b.plus(-a.offset);
    a = a.base();
    const Node& source = node(a);
    if (b.isConstant() && source.op == Op::ZExt && source.operands[0].width == 1)
      return b.offset > 1 ? Term::truth(false) : b.offset ? source.operands[0] : !source.operands[0];
    if (b.isConstant() && source.op == Op::Select &&
        (source.operands[1].isConstant() || source.operands[2].isConstant()) &&
        node(source.operands[1]).op != Op::Select && node(source.operands[2]).op != Op::Select)
      return select(source.operands[0], equal(source.operands[1], b), equal(source.operands[2], b));
  }
  const auto predicate = op == Op::Eq    ? llvm::CmpInst::ICMP_EQ
                         : op == Op::ULt ? llvm::CmpInst::ICMP_ULT
                                         : llvm::CmpInst::ICMP_SLT;
  const ConstantRange left = range(a), right = range(b);
  if (left.icmp(predicate, right)) return Term::truth(true);
  if (left.icmp(llvm::CmpInst::getInversePredicate(predicate), right)) return Term::truth(false);
  if (op == Op::ULt && left.isAllNonNegative() && right.isAllNonNegative()) op = Op::SLt;
  // One form for both `x < 5` and `4 < x`. The ranges have ruled out the least constant.
  if (op != Op::Eq && b.isConstant()) return !make(op, 1, b.plus(~0ULL), a);
  return make(op, 1, a, b);
}

Term Terms::resize(Term a, unsigned width, bool isSigned) {
  if (a.width == width) return a;
  const Op op = width < a.width ? Op::Trunc : isSigned ? Op::SExt : Op::ZExt;
  if (a.isConstant()) return fold(op, width, a, {}, {});
  if (const Node& choice = node(a); isChoiceOfConstants(choice))
    return select(choice.operands[0], resize(choice.operands[1].plus(a.offset), width, isSigned),
                  resize(choice.operands[2].plus(a.offset), width, isSigned));
  if (op == Op::Trunc) {
    const Node& source = node(a);
    const bool undoes = (source.op == Op::ZExt || source.op == Op::SExt) && source.operands[0].width == width;
    return (undoes ? source.operands[0] : make(op, width, a.base())).plus(a.offset);
  }
  if (a.width == 1 || wraps(a, isSigned)) return make(op, width, a);
  return make(node(a).range.isAllNonNegative() ? Op::ZExt : op, width, a.base()).plus(a.signedOffset());
}

Term Terms::extreme(Term a, Term b, bool isSigned, bool greater) {
  if (std::tie(a.node, a.offset) < std::tie(b.node, b.offset)) std::swap(a, b);
  const Term result = select(binary(isSigned ? Op::SLt : Op::ULt, a, b).plus(greater), a, b);
  if (result == a || result == b) return result;
  const ConstantRange x = range(a), y = range(b);
  nodes_[result.node].range = isSigned ? (greater ? x.smax(y) : x.smin(y)) : (greater ? x.umax(y) : x.umin(y));
  return result;
}

Term Terms::select(Term condition, Term a, Term b) {
  if (condition.isConstant()) return condition.isTrue() ? a : b;
  if (a == b) return a;
  if (a.width == 1) return either(both(condition, a), both(!condition, b));
  return condition.offset ? make(Op::Select, a.width, !condition, b, a) : make(Op::Select, a.width, condition, a, b);
}

}  // namespace warpsafe
