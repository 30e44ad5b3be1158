#include "analysis/simulation/sweep.h"

namespace warpsafe {
namespace {

constexpr uint64_t kNowhere = 1U << 31;

}  // namespace

Sweep::Sweep(Terms& terms, llvm::ArrayRef<SharedAccess> accesses) : terms_(terms), first_(accesses[0]) {
  const auto take = [&](size_t count) {
    for (const SharedAccess& each : accesses.take_front(count).drop_front(offsets_.size())) {
      if (each.thread != first_.thread + offsets_.size() || each.object != first_.object || each.size != first_.size)
        break;
      offsets_.push_back(each.offset);
      guarded_.push_back(terms.select(each.guard, each.offset, Term::of(32, kNowhere)));
    }
    size_ = Family(terms, guarded_).size();
  };
  // Most sweeps are the whole block or nothing, so look a little way ahead first.
  for (size_t count = 4; take(count), size_ == count;) count *= 16;
  offsets_.resize(size_);
  guarded_.resize(size_);
}

Sweep::Member Sweep::any() {
  const Term index = terms_.boundedSymbol(32, size_ - 1);
  const Term offset = Family(terms_, guarded_).member(index);
  return {index.plus(first_.thread), offset, terms_.binary(Op::ULt, offset, kMaxSharedBytes)};
}

// Which thread and iteration that would be is a guess. It needs no proof, since the result checks it.
Term Sweep::covers(Term offset, const llvm::DenseSet<uint32_t>& iterations) {
  Term isReal = Term::truth(true);
  const auto member = [&](llvm::ArrayRef<Term> list, Term index, Term iteration) {
    return Family(terms_, list).member(index, [&](Term unknown) {
      const bool isIteration = iterations.contains(unknown.node);
      isReal = terms_.both(
          isReal, isIteration ? terms_.binary(Op::ULt, iteration, terms_.range(unknown).getUnsignedMax().getZExtValue())
                              : Term::truth(false));
      return isIteration ? iteration : unknown;
    });
  };
  const Term zero = Term::of(32, 0), one = Term::of(32, 1);
  const Term start = member(offsets_, zero, zero);
  const Term step = size_ > 1 ? terms_.subtract(member(offsets_, one, zero), start) : Term::of(32, first_.size);
  const Term stride = terms_.subtract(member(offsets_, zero, one), start);
  if (!step.isConstant() || !stride.isConstant() || step.isFalse()) return Term::truth(false);
  const Term distance = terms_.subtract(offset, start);
  const Term iteration = stride.isFalse() ? zero : terms_.binary(Op::UDiv, distance, stride);
  const Term index =
      terms_.binary(Op::UDiv, stride.isFalse() ? distance : terms_.binary(Op::URem, distance, stride), step);
  const Term touches = terms_.binary(Op::ULt, terms_.subtract(offset, member(guarded_, index, iteration)), first_.size);
  return terms_.both(terms_.both(terms_.binary(Op::ULt, index, size_), isReal), touches);
}

}  // namespace warpsafe
