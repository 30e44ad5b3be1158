#pragma once

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Operator.h>

#include "analysis/logic/term.h"
#include "analysis/model/objects.h"
#include "kernel/sync_op.h"

namespace warpsafe {

/// What the pure instructions compute, as terms. The proofs and the simulation both rest on it.
///
/// A value of up to 8 bytes is its bits in memory. A larger one, like the result of any operation that is not
/// modelled, is an unknown function of its operands.
class Semantics {
 public:
  Semantics(Terms& terms, const Objects& objects, const llvm::DataLayout& layout)
      : terms_(terms), objects_(objects), layout_(layout) {}

  unsigned widthOf(llvm::Type* type) const;
  bool fits(llvm::Type* type) const { return type->isSized() && layout_.getTypeSizeInBits(type) <= 64; }
  Term constant(const llvm::Constant* value);
  /// `operands` holds a term for each of `operandsOf(operation)`.
  Term evaluate(const llvm::User& operation, llvm::ArrayRef<Term> operands);
  /// What an `atomicrmw` leaves in memory.
  Term update(const llvm::AtomicRMWInst& atomic, Term old, Term operand);
  /// The lane whose value a shuffle gives to `lane`, and whether that was in range.
  std::pair<Term, Term> shuffleSource(SyncKind kind, Term lane, Term operand, Term clamp);
  /// The result of a call that returns either a word, or a word and a flag.
  Term wordAndFlag(const llvm::Value& call, Term word, Term flag);
  Term hasLane(Term mask, Term lane) { return terms_.bits(mask, lane, 1); }

 private:
  struct Offsets {
    uint64_t constant = 0;
    llvm::SmallVector<std::pair<unsigned, uint64_t>, 2> scaled;  ///< Operand and factor.
  };

  Term compare(llvm::CmpInst::Predicate predicate, Term a, Term b);
  Term compareReals(const llvm::FCmpInst& comparison, Term a, Term b);
  Term address(const llvm::GEPOperator& gep, llvm::ArrayRef<Term> operands);
  std::optional<Term> intrinsic(llvm::Intrinsic::ID id, llvm::ArrayRef<Term> operands);
  std::optional<Term> member(const llvm::User& operation, llvm::ArrayRef<Term> operands);
  Term uninterpreted(const llvm::User& operation, llvm::ArrayRef<Term> operands);

  Terms& terms_;
  const Objects& objects_;
  const llvm::DataLayout& layout_;
  llvm::DenseMap<const llvm::Constant*, Term> constants_;
  llvm::DenseMap<const llvm::User*, Offsets> offsets_;
};

/// The operands that carry values: a call's arguments, but not its callee.
llvm::iterator_range<const llvm::Use*> operandsOf(const llvm::User& operation);

}  // namespace warpsafe
