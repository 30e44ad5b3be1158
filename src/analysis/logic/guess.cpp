#include "analysis/logic/guess.h"

#include <random>

namespace warpsafe {
namespace {

constexpr size_t kWork = 400'000;
constexpr size_t kMaxMoves = 600;
constexpr uint64_t kGreatestGuess = 1 << 16;

llvm::SmallVector<Term> falseRoots(const Formula& formula, const Formula::Values& values) {
  llvm::SmallVector<Term> roots;
  for (const Term root : formula.roots())
    if (Formula::valueOf(root, values).isFalse()) roots.push_back(root);
  return roots;
}

}  // namespace

bool guessModel(const Formula& formula, Formula::Values& values) {
  const std::vector<Formula::Step>& steps = formula.steps();
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): verdicts must repeat
  llvm::SmallVector<Term> failing = falseRoots(formula, values);
  for (size_t move = 0; !failing.empty() && move < std::min(kMaxMoves, kWork / steps.size()); ++move) {
    // Walk down from a false root to an unknown, noting the values that it is set against on the way.
    llvm::SmallVector<uint64_t> rivals{0};
    uint32_t at = failing[random() % failing.size()].node;
    while (at != 0 && steps[at].op != Op::Symbol && !(steps[at].op == Op::Apply && random() % 4 != 0)) {
      llvm::SmallVector<uint32_t, 3> below;
      for (const Term operand : steps[at].operands) {
        if (!operand.isConstant()) below.push_back(operand.node);
        if (operand.width > 1) rivals.push_back(Formula::valueOf(operand, values).offset);
      }
      if (below.empty()) break;
      at = below[random() % below.size()];
    }
    if (at == 0) return false;

    const std::array<uint64_t, 6> choices{
        random() % 4,          random() % 32,   32 * (1 + random() % 32),
        1ULL << random() % 13, random() % 1024, rivals[random() % rivals.size()] + random() % 3 - 1};
    const uint64_t choice = choices[random() % choices.size()];
    if (choice > kGreatestGuess) continue;
    Formula::Values tried = values;
    tried[at] = choice > steps[at].greatest ? choice % (steps[at].greatest + 1) : choice;
    formula.evaluate(tried, at);
    llvm::SmallVector<Term> nowFailing = falseRoots(formula, tried);
    // Sideways moves are rare at first, so that an easy witness keeps its preferred values.
    if (nowFailing.size() < failing.size() || (nowFailing.size() == failing.size() && move > 60)) {
      values = std::move(tried);
      failing = std::move(nowFailing);
    }
  }
  return failing.empty();
}

}  // namespace warpsafe
