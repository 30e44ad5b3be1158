#include <gtest/gtest.h>

#include <random>

#include "analysis/logic/families.h"
#include "analysis/logic/solver.h"

namespace warpsafe {
namespace {

/// Builds random expressions, and beside each works out its plain value on one input, with no simplification.
class Expressions {
 public:
  struct Known {
    Term term;
    Term value;
  };

  explicit Expressions(unsigned seed) : random_(seed) {
    for (const uint64_t greatest : {7U, 1023U, UINT32_MAX, UINT32_MAX}) {
      const Term symbol = terms.boundedSymbol(32, greatest);
      inputs[symbol.node] = number() % (greatest + 1);
      words_.push_back({symbol, Term::of(32, inputs[symbol.node])});
    }
    conditions_.push_back({Term::truth(true), Term::truth(true)});
  }

  Known next() {
    const Known a = pick(words_), p = pick(conditions_), q = pick(conditions_);
    const Term constant = Term::of(32, number());
    const Known b = random_() % 2 ? pick(words_) : Known{constant, constant};
    const bool flag = random_() % 2;
    const auto op = static_cast<Op>(static_cast<int>(Op::Add) + random_() % 15);
    const Known result = [&]() -> Known {
      switch (random_() % 10) {
        case 0:
          return {terms.both(p.term, q.term.plus(flag)), Term::truth(p.value.isTrue() && q.value.isTrue() != flag)};
        case 1:
          return {terms.either(p.term, q.term.plus(flag)), Term::truth(p.value.isTrue() || q.value.isTrue() != flag)};
        case 2:
          return {terms.select(p.term, a.term, b.term), p.value.isTrue() ? a.value : b.value};
        case 3:
          return {terms.subtract(a.term, b.term), a.value.plus(-b.value.offset)};
        case 4:
          return {highHalf(a.term, flag), highHalf(a.value, flag)};
        case 5:
          return {terms.extreme(a.term, b.term, flag, op > Op::Shl),
                  terms.extreme(a.value, b.value, flag, op > Op::Shl)};
        default:
          return {terms.binary(op, a.term, b.term), fold(op, 32, a.value, b.value, {})};
      }
    }();
    return (result.term.width == 1 ? conditions_ : words_).emplace_back(result);
  }

  const std::vector<Known>& conditions() const { return conditions_; }

  Terms terms;
  Model inputs;

 private:
  Term highHalf(Term word, bool isSigned) { return terms.bits(terms.resize(word, 64, isSigned), Term::of(32, 16), 32); }
  Known pick(const std::vector<Known>& list) { return list[random_() % list.size()]; }
  uint64_t number() {
    const std::array<uint64_t, 4> kinds{random_() % 6, 1ULL << random_() % 32, 0U - random_() % 4, random_()};
    return static_cast<uint32_t>(kinds[random_() % kinds.size()]);
  }

  std::mt19937 random_;
  std::vector<Known> words_, conditions_;
};

TEST(Terms, SimplifyingKeepsTheValueAndRangesHoldIt) {
  for (unsigned seed = 0; seed < 1500; ++seed) {
    Expressions expressions(seed);
    for (int step = 0; step < 40; ++step) {
      const auto [term, value] = expressions.next();
      ASSERT_EQ(evaluate(expressions.terms, term, expressions.inputs), value.offset)
          << "seed " << seed << ", step " << step;
      ASSERT_TRUE(expressions.terms.range(term).contains(llvm::APInt(value.width, value.offset))) << "seed " << seed;
      ASSERT_LE(expressions.terms.lowZeros(term), std::countr_zero(value.offset)) << "seed " << seed;
    }
    for (const auto& premise : expressions.conditions())
      for (const auto& conclusion : expressions.conditions())
        ASSERT_FALSE(expressions.terms.implies(premise.term, conclusion.term) && premise.value.isTrue() &&
                     conclusion.value.isFalse())
            << "seed " << seed;
  }
}

TEST(Solver, NeverRulesOutWhatHappens) {
  Solver solver;
  for (unsigned seed = 0; seed < 60; ++seed) {
    Expressions expressions(seed);
    std::vector<Term> goals;
    for (int step = 0; step < 6; ++step) {
      const auto [term, value] = expressions.next();
      goals.push_back(expressions.terms.equal(term, value));
    }
    const Answer answer = solver.check(expressions.terms, goals, {});
    ASSERT_FALSE(answer.isImpossible()) << "seed " << seed;
    for (const Term goal : goals)
      EXPECT_TRUE(!answer.isPossible() || evaluate(expressions.terms, goal, answer.model)) << "seed " << seed;
  }
}

TEST(Solver, UsesFactsAndKnowsThatFunctionsAreFunctions) {
  Terms terms;
  Solver solver;
  const Term x = terms.symbol(32), y = terms.symbol(32);
  const Term differ = !terms.equal(terms.apply(1, 32, x), terms.apply(1, 32, y));
  EXPECT_TRUE(solver.check(terms, differ, {}).isPossible());
  EXPECT_TRUE(solver.check(terms, differ, terms.equal(x, y)).isImpossible());
}

TEST(Family, EndsWhereTheStepChangesAndGivesEachMember) {
  Terms terms;
  const Term n = terms.symbol(32), index = terms.boundedSymbol(32, 9);
  std::vector<Term> list;
  for (const unsigned bound : {3, 7, 11, 15, 19, 24}) list.push_back(terms.binary(Op::ULt, Term::of(32, bound), n));
  Family family(terms, list);
  ASSERT_EQ(family.size(), 5U);
  for (unsigned member = 0; member < family.size(); ++member)
    for (unsigned size = 0; size < 24; ++size)
      EXPECT_EQ(evaluate(terms, family.member(index), {{n.node, size}, {index.node, member}}), 3 + 4 * member < size);
}

}  // namespace
}  // namespace warpsafe
