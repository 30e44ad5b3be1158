#include "frontend/launch/flow.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

namespace warpsafe::launch {
namespace {

Path commonAncestor(Path left, Path right) {
  while (left != right) {
    Path& deeper = left->depth > right->depth ? left : right;
    deeper = deeper->parent;
  }
  return left;
}

/// Whether the branches of `path` below `ancestor` settle `condition`.
std::optional<bool> decide(Term condition, Path path, Path ancestor) {
  if (const auto constant = constantOf(condition)) return *constant != 0;
  const llvm::DataLayout& layout = llvm::cast<llvm::Instruction>(condition)->getDataLayout();
  for (; path != ancestor; path = path->parent) {
    if (const auto implied = llvm::isImpliedCondition(path->condition, condition, layout)) return implied;
  }
  return std::nullopt;
}

}  // namespace

Path Flow::extend(Path path, Term condition) {
  using namespace llvm::PatternMatch;
  if (!path) return nullptr;
  if (const auto decided = decide(condition, path, start())) return *decided ? path : nullptr;
  Term left = nullptr;
  Term right = nullptr;
  if (match(condition, m_And(m_Value(left), m_Value(right)))) return extend(extend(path, left), right);
  if (match(condition, m_Not(m_Or(m_Value(left), m_Value(right))))) {
    return extend(extend(path, terms_.negate(left)), terms_.negate(right));
  }
  return &branches_.emplace_back(Branch{path, condition, path->depth + 1});
}

Path Flow::join(Path left, Path right) {
  if (!left || !right) return left ? left : right;
  const Path fork = commonAncestor(left, right);
  return extend(fork, terms_.either(given(left, fork), given(right, fork)));
}

Term Flow::given(Path path, Path known) {
  if (!path || !known) return terms_.boolean(false);
  const Path fork = commonAncestor(path, known);
  llvm::SmallVector<Term> conditions;
  for (; path != fork; path = path->parent) conditions.push_back(path->condition);
  Term all = nullptr;
  for (Term condition : llvm::reverse(conditions)) {
    const auto decided = decide(condition, known, fork);
    if (decided == false) return terms_.boolean(false);
    if (!decided) all = all ? terms_.both(all, condition) : condition;
  }
  return all ? all : terms_.boolean(true);
}

Term Flow::narrow(Term value) const {
  while (auto* choice = llvm::dyn_cast<llvm::SelectInst>(value)) {
    const auto decided = here ? decide(choice->getCondition(), here, start()) : std::nullopt;
    if (!decided) break;
    value = *decided ? choice->getTrueValue() : choice->getFalseValue();
  }
  return value;
}

void Flow::abortIf(Term condition) {
  if (const Path path = extend(here, condition)) aborted_.push_back(path);
}

std::optional<std::vector<Term>> Flow::facts() {
  Path all = here;
  for (const Path aborted : aborted_) all = extend(all, terms_.negate(given(aborted, here)));
  if (!all) return std::nullopt;
  std::vector<Term> conditions(all->depth);
  for (; all != start(); all = all->parent) conditions[all->depth - 1] = all->condition;
  return conditions;
}

}  // namespace warpsafe::launch
