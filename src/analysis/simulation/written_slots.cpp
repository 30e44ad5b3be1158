#include "analysis/simulation/written_slots.h"

#include <llvm/IR/Instructions.h>

namespace warpsafe {

void WrittenSlots::write(llvm::ArrayRef<SharedAccess> accesses, const Group& group) {
  Terms& terms = state_.terms;
  if (accesses.empty()) return;
  // An atomic that adds to an unwritten slot leaves it as undefined as it was.
  const llvm::Instruction* store = accesses[0].instruction;
  const auto* atomic = llvm::dyn_cast<llvm::AtomicRMWInst>(store);
  if (accesses[0].reads && !(atomic && atomic->getOperation() == llvm::AtomicRMWInst::Xchg)) return;

  if (Buffer& buffer = buffers_[accesses[0].object]; state_.lastExit) {
    state_.outcome.work += buffer.slots.size() / 8;
    std::optional<Term> repeated;
    for (Slot& slot : buffer.slots) {
      if (slot.store != store || state_.exited[slot.writer].isFalse()) continue;
      if (!repeated) repeated = state_.anyOf(group);
      slot.outdated = terms.both(*repeated, terms.both(slot.written, state_.exited[slot.writer]));
      buffer.anyOutdated |= !slot.outdated.isFalse();
    }
  }
  for (const SharedAccess& access : accesses) {
    Buffer& buffer = buffers_[access.object];
    buffer.gaps.clear();
    if (!access.offset.isConstant()) {
      buffer.scattered = true;
      continue;
    }
    const size_t end = llvm::divideCeil(access.end, granule_);
    if (buffer.slots.size() < end) buffer.slots.resize(end);
    for (Slot& slot : llvm::MutableArrayRef(buffer.slots).take_front(end).drop_front(access.begin / granule_))
      slot = {terms.either(slot.written, access.guard), terms.both(slot.outdated, !access.guard), store, access.thread};
  }
}

void WrittenSlots::barrier() {
  for (Buffer& buffer : buffers_) {
    if (!std::exchange(buffer.anyOutdated, false)) continue;
    buffer.gaps.clear();
    for (Slot& slot : buffer.slots)
      slot.written = state_.terms.both(slot.written, !std::exchange(slot.outdated, Term::truth(false)));
  }
}

Term WrittenSlots::isUnwritten(const Buffer& buffer, uint32_t byte, Term guard) {
  const size_t index = byte / granule_;
  return index < buffer.slots.size() ? state_.terms.given(guard, !buffer.slots[index].written) : Term::truth(true);
}

/// For a symbolic offset. The result names it through a symbol, so that all threads share one list of slots.
Term WrittenSlots::mayBeUnwritten(Buffer& buffer, const SharedAccess& access) {
  Terms& terms = state_.terms;
  const auto [known, fresh] = buffer.gaps.try_emplace({access.begin, access.end});
  auto& [offset, isGap] = known->second;
  if (fresh) {
    offset = terms.boundedSymbol(32, access.end - 1);
    const uint32_t filled = std::min<uint64_t>(buffer.slots.size() * granule_, access.end);
    isGap = !terms.binary(Op::ULt, offset, filled);
    state_.outcome.work += filled / granule_;
    // Neighbours under one condition make one range.
    for (uint32_t from = access.begin / granule_ * granule_, to = from; from < filled; from = to) {
      const Term unwritten = !buffer.slots[from / granule_].written;
      while (to < filled && buffer.slots[to / granule_].written == !unwritten) to += granule_;
      const Term inside = terms.both(!terms.binary(Op::ULt, offset, from), terms.binary(Op::ULt, offset, to));
      isGap = terms.either(isGap, terms.both(inside, unwritten));
    }
  }
  if (terms.implies(access.guard, !isGap)) return Term::truth(false);
  return terms.both(isGap, terms.binary(Op::ULt, terms.subtract(offset, access.offset), access.size));
}

Taint WrittenSlots::read(const SharedAccess& access) {
  Terms& terms = state_.terms;
  Buffer& buffer = buffers_[access.object];
  Term some = Term::truth(false), all = Term::truth(true);
  if (access.offset.isConstant()) {
    for (uint32_t byte = access.begin; byte < access.end; byte += granule_) {
      const Term unwritten = isUnwritten(buffer, byte, access.guard);
      some = terms.either(some, unwritten);
      all = terms.both(all, unwritten);
    }
  } else if (!state_.isTrial()) {
    some = mayBeUnwritten(buffer, access);
  }
  // A struct's padding is never written, so a trial takes only a wholly unwritten value for a fault.
  if (some.isFalse() || (state_.isTrial() && (buffer.scattered || !all.isTrue()))) return {};
  const Subject subject = subjectOf(state_.model, access.object);
  if (buffer.scattered) {
    state_.outcome.doubt(subject, "which slots are written depends on sizes or data that are not known");
    return {};
  }
  const Slot slot = access.begin / granule_ < buffer.slots.size() ? buffer.slots[access.begin / granule_] : Slot();
  return state_.taint({.fault = slot.store ? Fault::Stale : Fault::Unwritten,
                       .subject = subject,
                       .at = access.instruction,
                       .thread = access.thread,
                       .partner = slot.writer,
                       .detail = access.begin,
                       .when = terms.both(access.guard, some),
                       .since = slot.store});
}

}  // namespace warpsafe
