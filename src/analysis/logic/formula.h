#pragma once

#include <llvm/ADT/DenseMap.h>

#include <vector>

#include "analysis/logic/term.h"

namespace warpsafe {

/// The values of symbols and applications, by node. One that is missing has its preferred value.
using Model = llvm::DenseMap<uint32_t, uint64_t>;

/// Some terms and all that they are made of, copied out with nodes numbered from 1, operands first. Formulas of the
/// same form get the same numbers, whichever kernel they come from.
class Formula {
 public:
  struct Step : Terms::Key {
    uint32_t original = 0;
    uint64_t greatest = 0;                 ///< Of a symbol.
    llvm::SmallVector<uint32_t, 0> twins;  ///< Earlier applications of the same function.

    bool isUnknown() const { return op == Op::Symbol || op == Op::Apply; }
  };
  using Values = std::vector<uint64_t>;

  Formula(const Terms& terms, llvm::ArrayRef<Term> roots);

  const std::vector<Step>& steps() const { return steps_; }
  const std::vector<Term>& roots() const { return roots_; }

  Values start(const Model& model) const;
  /// Computes the steps from `first` on, from the values of the unknowns.
  void evaluate(Values& values, uint32_t first = 1) const;
  static Term valueOf(Term term, const Values& values) { return Term::of(term.width, values[term.node] + term.offset); }
  void store(const Values& values, Model& model) const;
  /// About how many adders its products and quotients of unknowns come to. They are what makes a formula hard.
  uint64_t hardness() const;
  uint64_t hardness(const Step& step) const;
  /// The same for formulas of the same form.
  std::pair<uint64_t, uint64_t> fingerprint() const;

 private:
  std::vector<Step> steps_;
  std::vector<Term> roots_;
};

uint64_t evaluate(const Terms& terms, Term term, const Model& model);

}  // namespace warpsafe
