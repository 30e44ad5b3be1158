#include "analysis/logic/solver.h"

#include <z3++.h>

#include <bit>

#include "analysis/logic/guess.h"

namespace warpsafe {

class Solver::Z3 {
 public:
  /// Unless `exact`, the hard steps may have any value, so that only `Impossible` means anything.
  Result decide(const Formula& formula, bool exact) {
    constexpr unsigned kWorkLimit = 1'500'000;
    z3::solver solver = tactic_.mk_solver();
    solver.set("rlimit", kWorkLimit);
    nodes_.assign(1, context_.bool_val(false));
    for (const Formula::Step& step : llvm::drop_begin(formula.steps())) {
      nodes_.push_back(translate(step, step.isUnknown() || (!exact && formula.hardness(step) > 0)));
      if (step.op == Op::Symbol && !llvm::isMask_64(step.greatest))
        solver.add(z3::ule(nodes_.back(), number(step.greatest, step.width)));
      for (const uint32_t index : step.twins) {
        const auto& twin = formula.steps()[index].operands;
        solver.add(z3::implies(any(step.operands[0]) == any(twin[0]) && any(step.operands[1]) == any(twin[1]),
                               nodes_.back() == nodes_[index]));
      }
    }
    for (const Term root : formula.roots()) solver.add(any(root));

    const z3::check_result outcome = solver.check();
    if (outcome == z3::sat && !exact) return {};
    if (outcome != z3::sat) return {outcome == z3::unsat ? Answer::Impossible : Answer::Unknown};
    Result result{Answer::Possible, Formula::Values(nodes_.size())};
    const z3::model model = solver.get_model();
    for (size_t index = 1; index < nodes_.size(); ++index) {
      if (!formula.steps()[index].isUnknown()) continue;
      const z3::expr value = model.eval(nodes_[index], true);
      result.values[index] = value.is_bool() ? value.is_true() : value.get_numeral_uint64();
    }
    return result;
  }

 private:
  z3::expr number(uint64_t value, unsigned width) { return context_.bv_val(value, width); }

  /// A Boolean for one bit, a vector for more.
  z3::expr any(Term term) {
    if (term.width == 1) return term.offset ? !nodes_[term.node] : nodes_[term.node];
    if (term.isConstant()) return number(term.offset, term.width);
    return term.offset ? nodes_[term.node] + number(term.offset, term.width) : nodes_[term.node];
  }

  z3::expr vector(Term term) { return term.width == 1 ? z3::ite(any(term), number(1, 1), number(0, 1)) : any(term); }

  z3::expr translate(const Formula::Step& step, bool isFree) {
    const auto& [a, b, c] = step.operands;
    if (isFree) {
      const z3::symbol name = context_.int_symbol(static_cast<int>(nodes_.size()));
      if (step.width == 1) return context_.constant(name, context_.bool_sort());
      const unsigned used = std::bit_width(step.greatest | 1);
      return z3::zext(context_.constant(name, context_.bv_sort(used)), step.width - used);
    }
    if (step.op == Op::Select) return z3::ite(any(a), any(b), any(c));
    if (step.op == Op::And && step.width == 1) return any(a) && any(b);
    const z3::expr result = operate(step.op, step.width, vector(a), vector(b));
    return step.width == 1 && result.is_bv() ? result == number(1, 1) : result;
  }

  static z3::expr operate(Op op, unsigned width, const z3::expr& a, const z3::expr& b) {
    switch (op) {
        // clang-format off
      case Op::Add: return a + b;
      case Op::Mul: return a * b;
      case Op::UDiv: return z3::udiv(a, b);
      case Op::SDiv: return a / b;
      case Op::URem: return z3::urem(a, b);
      case Op::SRem: return z3::srem(a, b);
      case Op::Shl: return z3::shl(a, b);
      case Op::LShr: return z3::lshr(a, b);
      case Op::AShr: return z3::ashr(a, b);
      case Op::And: return a & b;
      case Op::Or: return a | b;
      case Op::Xor: return a ^ b;
      case Op::Eq: return a == b;
      case Op::ULt: return z3::ult(a, b);
      case Op::SLt: return a < b;
      case Op::ZExt: return z3::zext(a, width - a.get_sort().bv_size());
      case Op::SExt: return z3::sext(a, width - a.get_sort().bv_size());
      default: return a.extract(width - 1, 0);
        // clang-format on
    }
  }

  z3::tactic named(const char* name) { return {context_, name}; }

  /// Z3 does not count all the work of turning a formula into bits, and that of long sums can take minutes.
  z3::tactic unlessTooLarge() {
    constexpr int kMaxExpressions = 30'000;
    return z3::fail_if(z3::probe(context_, "num-exprs") > kMaxExpressions);
  }

  z3::context context_;
  z3::tactic tactic_ = named("simplify") & named("propagate-values") & named("solve-eqs") & named("simplify") &
                       unlessTooLarge() & named("bit-blast") & named("sat");
  std::vector<z3::expr> nodes_;
};

constexpr uint64_t kHardest = 2500;

Solver::Solver() = default;
Solver::~Solver() = default;

/// Each hard question makes the solver warier for the rest of the instance.
uint64_t Solver::hardnessLimit() const { return kHardest * kHardest / (kHardest + effort_); }

const Solver::Result& Solver::decide(const Formula& formula) {
  constexpr size_t kMaxSteps = 20'000;
  const bool exact = formula.hardness() <= hardnessLimit();
  const auto [known, fresh] = results_.try_emplace({formula.fingerprint(), exact});
  if (formula.steps().size() > kMaxSteps) return known->second;
  if (!z3_) z3_ = std::make_unique<Z3>();
  if (fresh) known->second = z3_->decide(formula, exact);
  if (exact) effort_ += known->second.kind == Answer::Unknown ? kHardest : formula.hardness() / 2;
  return known->second;
}

Answer Solver::check(const Terms& terms, llvm::ArrayRef<Term> goals, llvm::ArrayRef<Term> facts, const Model& hint) {
  llvm::SmallVector<Term> all(goals);
  llvm::append_range(all, facts);
  if (llvm::any_of(all, [](Term each) { return each.isFalse(); })) return {Answer::Impossible};
  const Formula whole(terms, all);
  Answer answer{Answer::Possible, hint};
  Formula::Values values = whole.start(hint);
  const bool guessed = guessModel(whole, values);
  whole.store(values, answer.model);
  if (guessed) return answer;

  // The last round but one takes in every fact.
  constexpr int kRounds = 6;
  llvm::SmallVector<Term> asked(goals);
  const uint64_t ofGoals = Formula(terms, goals).hardness();
  for (int round = 0; round < kRounds; ++round) {
    if (!asked.empty()) {
      const Formula part(terms, asked);
      const Result& result = decide(part);
      if (result.kind != Answer::Possible) return {result.kind};
      part.store(result.values, answer.model);
    }
    values = whole.start(answer.model);
    const size_t before = asked.size();
    bool allHold = true;
    for (const auto [fact, root] : llvm::zip(all, whole.roots())) {
      const bool holds = Formula::valueOf(root, values).isTrue();
      allHold &= holds;
      if ((holds && round < kRounds - 2) || llvm::is_contained(asked, fact)) continue;
      asked.push_back(fact);
      if (Formula(terms, asked).hardness() > ofGoals + hardnessLimit() / 4) asked.pop_back();
    }
    // Facts that are too hard to ask about may still be met by a guess.
    if (allHold || (asked.size() == before && guessModel(whole, values))) {
      whole.store(values, answer.model);
      return answer;
    }
    if (asked.size() == before) round = std::max(round, kRounds - 3);
  }
  return {};
}

}  // namespace warpsafe
