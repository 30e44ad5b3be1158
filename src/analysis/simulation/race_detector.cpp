#include "analysis/simulation/race_detector.h"

#include <llvm/IR/Constants.h>

namespace warpsafe {
namespace {

std::vector<Term> guardsByThread(const Group& group, unsigned threads) {
  std::vector<Term> guards(threads, Term::truth(false));
  for (const auto& [thread, guard] : group) guards[thread] = guard;
  return guards;
}

}  // namespace

void RaceDetector::record(llvm::ArrayRef<SharedAccess> accesses, const llvm::Value* stored) {
  const Register* values =
      stored && (!llvm::isa<llvm::Instruction>(stored) || state_.slice.needs(stored)) ? &state_[stored] : nullptr;
  for (const SharedAccess& access : accesses)
    log_.push_back({access, values ? std::optional((*values)[access.thread]) : std::nullopt, state_.time,
                    access.async ? kInFlight : state_.time});
}

void RaceDetector::barrier(const llvm::Instruction& call, const Group& group) {
  flush();
  Terms& terms = state_.terms;
  const std::vector<Term> guards = guardsByThread(group, state_.threads);
  const Term happens = state_.anyOf(group);
  // An access stays in the log on the inputs on which the block does not come this way.
  Term lastGuard, lastRest;
  std::erase_if(log_, [&](Entry& entry) {
    if (entry.done == kInFlight) return false;
    if (entry.guard != lastGuard || guards[entry.thread] != happens)
      lastRest =
          terms.implies(entry.guard, guards[entry.thread]) ? Term::truth(false) : terms.both(entry.guard, !happens);
    lastGuard = guards[entry.thread] == happens ? entry.guard : Term();
    entry.guard = lastRest;
    return lastRest.isFalse();
  });
  if (log_.empty()) order.clear();
  lastBarrier_ = &call;
  fenced_ &= !happens.isTrue();
}

void RaceDetector::observe(const llvm::Instruction& instruction, const Group& group) {
  const Ordering ordering = orderingOf(instruction);
  fenced_ |= ordering == Ordering::Fence;
  usesBarrierObject_ |= ordering == Ordering::BarrierObject;
  if (ordering == Ordering::CommitCopies) updateCopies(group, [](Entry& copy) { ++copy.commits; });
  if (ordering != Ordering::WaitForCopies && ordering != Ordering::WaitForAllCopies) return;
  const auto* pending =
      ordering == Ordering::WaitForCopies ? llvm::cast<llvm::ConstantInt>(instruction.getOperand(0)) : nullptr;
  updateCopies(group, [&](Entry& copy) {
    if (!pending || copy.commits > pending->getZExtValue()) copy.done = state_.time;
  });
}

void RaceDetector::updateCopies(const Group& group, llvm::function_ref<void(Entry&)> change) {
  const std::vector<Term> guards = guardsByThread(group, state_.threads);
  state_.outcome.work += log_.size() / 4;
  for (size_t index = 0, count = log_.size(); index < count; ++index) {
    if (log_[index].done != kInFlight) continue;
    Entry rest = log_[index];
    const Term here = state_.terms.both(rest.guard, guards[rest.thread]);
    if (here.isFalse()) continue;
    rest.guard = state_.terms.both(rest.guard, !guards[rest.thread]);
    log_[index].guard = here;
    change(log_[index]);
    if (!rest.guard.isFalse()) log_.push_back(rest);
  }
}

void RaceDetector::flush() {
  state_.outcome.work += log_.size();
  if (llvm::any_of(log_, [](const Entry& entry) { return entry.writes; })) {
    compareExact();
    compareSymbolic();
  }
  for (Entry& entry : log_) entry.compared = true;
}

void RaceDetector::compareExact() {
  struct Writers {
    llvm::SmallVector<const Entry*, 1> plain, atomic;
    bool severalThreads = false;
  };
  llvm::DenseMap<uint64_t, Writers> writers;
  const auto keyOf = [](const Entry& entry, uint32_t byte) { return uint64_t{entry.object} << 32 | byte; };
  const auto start = [&](const Entry& entry) { return entry.begin / granule_ * granule_; };
  for (const Entry& entry : log_) {
    if (!entry.writes || !entry.offset.isConstant()) continue;
    for (uint32_t byte = start(entry); byte < entry.end; byte += granule_) {
      Writers& slot = writers[keyOf(entry, byte)];
      auto& list = entry.atomic ? slot.atomic : slot.plain;
      slot.severalThreads |= entry.async || entry.atomic || (!list.empty() && list[0]->thread != entry.thread);
      list.push_back(&entry);
    }
  }
  for (const Entry& entry : log_) {
    if (!entry.offset.isConstant()) continue;
    for (uint32_t byte = start(entry); byte < entry.end && !state_.isOver(); byte += granule_) {
      const auto slot = writers.find(keyOf(entry, byte));
      if (slot == writers.end() || (!slot->second.severalThreads && slot->second.plain[0]->thread == entry.thread))
        continue;
      const auto against = [&](llvm::ArrayRef<const Entry*> list) {
        for (const Entry* writer : list) {
          if (entry.writes && writer >= &entry) break;
          if (byte == std::max(start(entry), start(*writer))) compare(*writer, entry);
        }
      };
      against(slot->second.plain);
      if (!entry.atomic) against(slot->second.atomic);
      state_.checkBudget();
    }
  }
}

void RaceDetector::compareSymbolic() {
  std::vector<const Entry*> all, writes, plain;
  for (const Entry& entry : log_) {
    all.push_back(&entry);
    if (entry.writes) writes.push_back(&entry);
    if (!entry.atomic) plain.push_back(&entry);
  }
  for (const Entry& entry : log_) {
    if (entry.offset.isConstant() || state_.isOver() ||
        state_.outcome.isHopeless(subjectOf(state_.model, entry.object)))
      continue;
    const auto& rivals = entry.atomic ? plain : entry.writes ? all : writes;
    state_.outcome.work += rivals.size() / 8;
    for (const Entry* rival : rivals)
      if (rival->object == entry.object && (rival->offset.isConstant() || rival < &entry) &&
          (rival->writes || entry.writes))
        compare(*rival, entry);
    state_.checkBudget();
  }
}

Term RaceDetector::overlap(const Entry& a, const Entry& b) {
  Terms& terms = state_.terms;
  if (a.begin >= b.end || b.begin >= a.end) return Term::truth(false);
  // Strided accesses miss each other whenever they do so within one stride.
  const uint64_t stride = 1ULL << std::min({terms.node(a.offset).lowZeros, terms.node(b.offset).lowZeros, 31U});
  const uint64_t gap = (b.offset.offset - a.offset.offset) % stride;
  if (gap >= a.size && stride - gap >= b.size) return Term::truth(false);
  return terms.binary(Op::ULt, terms.subtract(a.offset, b.offset).plus(a.size - 1), a.size + b.size - 1);
}

void RaceDetector::compare(const Entry& a, const Entry& b) {
  const Entry& first = a.time <= b.time ? a : b;
  const Entry& second = a.time <= b.time ? b : a;
  const bool inFlight = first.async && first.done > second.time && first.time != second.time;
  if ((a.compared && b.compared) || (a.thread == b.thread && !inFlight)) return;
  ++state_.outcome.work;
  const Term overlaps = overlap(a, b);
  if (overlaps.isFalse()) return;
  const bool bothStore = a.writes && b.writes && !a.reads && !b.reads;
  if (bothStore && a.value && a.value == b.value && a.offset == b.offset) {
    if (!state_.outcome.has(Fault::SameValue, second.instruction, first.instruction) &&
        !order.unordered(state_.terms.both(a.guard, b.guard), first.thread, first.done, second.thread, second.time)
             .isFalse())
      state_.outcome.add({.fault = Fault::SameValue,
                          .subject = subjectOf(state_.model, a.object),
                          .at = second.instruction,
                          .thread = second.thread,
                          .partner = first.thread,
                          .detail = a.begin,
                          .other = first.instruction});
    return;
  }
  Term when = state_.terms.both(first.guard, second.guard);
  if (!inFlight) when = order.unordered(when, first.thread, first.done, second.thread, second.time);
  when = state_.terms.both(when, overlaps);
  if (when.isFalse()) return;
  if (bothStore && a.size == b.size && a.offset == b.offset && llvm::isa<llvm::StoreInst>(a.instruction) &&
      llvm::isa<llvm::StoreInst>(b.instruction)) {
    if (!a.value || !b.value) {
      state_.wantsValues = true;
      return;
    }
    if (a.value->width == b.value->width) when = state_.terms.both(when, !state_.terms.equal(*a.value, *b.value));
  } else if (bothStore && a.instruction == b.instruction && a.offset == b.offset) {
    when = state_.terms.both(when, state_.terms.symbol(1));  // Two copies may well bring the same bytes.
  }
  report(first, second, when);
}

void RaceDetector::report(const Entry& first, const Entry& second, Term when) {
  const Subject subject = subjectOf(state_.model, first.object);
  const bool oneWarp = first.thread / kWarpSize == second.thread / kWarpSize;
  if (fenced_ || usesBarrierObject_)
    return state_.outcome.doubt(
        subject, "fences, atomics or barrier objects may order its accesses; `warpsafe run` follows them");
  if (oneWarp && (first.collective || second.collective))
    return state_.outcome.doubt(subject,
                                "no `__syncwarp` stands between a matrix operation and another access of its warp");
  state_.outcome.add({.fault = oneWarp ? Fault::WarpRace : Fault::Race,
                      .subject = subject,
                      .at = second.instruction,
                      .thread = second.thread,
                      .partner = first.thread,
                      .detail = std::max(first.begin, second.begin),
                      .when = when,
                      .other = first.instruction,
                      .since = lastBarrier_});
}

}  // namespace warpsafe
