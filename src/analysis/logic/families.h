#pragma once

#include "analysis/logic/term.h"

namespace warpsafe {

/// The terms of neighbouring threads or slots mostly have one form, with constants that step evenly. One term with a
/// symbol for the position says the same, and is a far easier question for the solver.
class Family {
 public:
  /// The longest family that `list` starts with, which has at least its first term.
  Family(Terms& terms, llvm::ArrayRef<Term> list);

  size_t size() const { return size_; }
  /// What stands for an unknown that differs between the members, given the first member's.
  using StandIn = llvm::function_ref<Term(Term)>;
  /// The member at `index`, counted from 0 in 32 bits. By default, each unknown that differs becomes a new symbol.
  Term member(Term index, StandIn standIn = nullptr);

 private:
  using Pair = std::pair<uint32_t, uint32_t>;

  bool fits(Term first, Term second, Term other, uint64_t index, llvm::DenseMap<Pair, uint32_t>& seen) const;
  Term build(Term first, Term second, Term index, llvm::DenseMap<Pair, Term>& built);

  Terms& terms_;
  llvm::ArrayRef<Term> list_;
  size_t size_ = 1;
  StandIn standIn_;
};

/// Fewer conditions, of which one can hold if any of `conditions` can.
std::vector<Term> condense(Terms& terms, llvm::ArrayRef<Term> conditions);

}  // namespace warpsafe
