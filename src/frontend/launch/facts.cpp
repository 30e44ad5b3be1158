#include "frontend/launch/facts.h"

#include <llvm/IR/PatternMatch.h>

namespace warpsafe::launch {

using namespace llvm::PatternMatch;

bool FactPruner::apply(Record& record) {
  // A fact on a bare input goes first, as it may simplify the others.
  std::vector<Term> pending;
  for (const bool bare : {false, true}) {
    llvm::copy_if(record.facts, std::back_inserter(pending),
                  [&](Term fact) { return bare == match(fact, m_ICmp(m_Freeze(m_Value()), m_Constant())); });
  }
  record.facts.clear();
  llvm::DenseMap<Term, Term> settled;
  llvm::DenseMap<Term, Term> replaced;
  const auto settle = [&](Term term, Term value) { settled[term] = replaced[term] = value; };
  while (!pending.empty()) {
    Term original = pending.back();
    Term fact = terms_.substitute(original, replaced);
    pending.pop_back();
    if (fact == terms_.boolean(false)) return false;
    if (fact == terms_.boolean(true)) continue;
    Term left = nullptr;
    Term right = nullptr;
    if (match(fact, m_And(m_Value(left), m_Value(right)))) {
      pending.insert(pending.end(), {left, right});
      continue;
    }
    record.facts.push_back(fact);
    settle(original, terms_.boolean(true));
    settle(fact, terms_.boolean(true));
    settle(terms_.negate(fact), terms_.boolean(false));
    llvm::Constant* constant = nullptr;
    if (match(fact, m_SpecificICmp(llvm::CmpInst::ICMP_EQ, m_Value(left), m_Constant(constant))))
      settle(left, constant);
  }
  for (Term& value : record.values) value = terms_.substitute(value, settled);
  return true;
}

/// Whether an open input that nothing else uses can make `fact` true, as the status in an error check can.
bool FactPruner::isVacuous(Term fact, const Uses& uses, bool negated) {
  const auto isFree = [&](Term term) {
    const Input* input = terms_.inputOf(term);
    return input && input->origin != Origin::Lost && uses.lookup(term) == 1;
  };
  Term left = nullptr;
  Term right = nullptr;
  if (match(fact, m_Not(m_Value(left)))) return isVacuous(left, uses, !negated);
  if (match(fact, m_BinOp(negated ? llvm::Instruction::And : llvm::Instruction::Or, m_Value(left), m_Value(right)))) {
    return isVacuous(right, uses, negated) || isVacuous(left, uses, negated);
  }
  return match(fact, m_ICmp(m_Value(left), m_Value(right))) ? isFree(left) || isFree(right) : isFree(fact);
}

void FactPruner::prune(Record& record) {
  Uses uses;
  for (Term term : llvm::concat<Term>(record.values, record.facts)) {
    for (Term input : inputsOf(term)) ++uses[input];
  }
  std::erase_if(record.facts, [&](Term fact) { return isVacuous(fact, uses); });

  llvm::DenseSet<Term> related;
  for (Term value : record.values) related.insert_range(inputsOf(value));
  const auto isRelated = [&](Term fact) {
    return llvm::any_of(inputsOf(fact), [&](Term input) { return related.contains(input); });
  };
  for (size_t before = 0; before != related.size();) {
    before = related.size();
    for (Term fact : record.facts) {
      if (isRelated(fact)) related.insert_range(inputsOf(fact));
    }
  }
  std::erase_if(record.facts, std::not_fn(isRelated));
}

llvm::ArrayRef<Term> FactPruner::inputsOf(Term term) {
  const auto [entry, added] = inputs_.try_emplace(term);
  if (added) {
    llvm::SetVector<llvm::Instruction*> parts;
    terms_.collect(term, parts);
    llvm::copy_if(parts, std::back_inserter(entry->second), [&](Term part) { return terms_.inputOf(part); });
  }
  return entry->second;
}

}  // namespace warpsafe::launch
