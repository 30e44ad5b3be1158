#include "analysis/simulation/race_detector.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Constants.h>

#include "analysis/model/dependence.h"
#include "analysis/simulation/sweep.h"

namespace warpsafe {
namespace {

std::vector<Term> guardsByThread(const Group& group, unsigned threads) {
  std::vector<Term> guards(threads, Term::truth(false));
  for (const auto& [thread, guard] : group) guards[thread] = guard;
  return guards;
}

/// A fence orders nothing unless some thread goes by a flag that another sets.
bool testsAFlag(const KernelModel& model) {
  return llvm::any_of(dependenciesOf(llvm::map_to_vector(model.flow.blocks(), conditionOf)),
                      [](const llvm::Value* part) {
                        const auto* read = llvm::dyn_cast<llvm::Instruction>(part);
                        return read && read->mayReadFromMemory() &&
                               (read->isAtomic() || read->isVolatile() ||
                                (llvm::isa<llvm::CallBase>(read) && !syncOpOf(*read) && !isPure(*read)));
                      });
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
  if (log_.empty()) {
    order.clear();
    state_.laneFlow.clear();
  }
  lastBarrier_ = &call;
  fenced_ &= !happens.isTrue();
}

void RaceDetector::observe(const llvm::Instruction& instruction, const Group& group) {
  const Ordering ordering = orderingOf(instruction);
  if (ordering == Ordering::Fence && !testsAFlag_) testsAFlag_ = testsAFlag(state_.model);
  fenced_ |= ordering == Ordering::Fence && *testsAFlag_;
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
  constexpr size_t kMaxPairs = 300'000;
  for (const unsigned object : llvm::seq(state_.model.objects.size())) {
    if (!state_.focus.buffers.contains(object)) continue;
    std::vector<const Entry*> symbolic, all, writes, plain;
    for (const Entry& entry : log_) {
      if (entry.object != object) continue;
      all.push_back(&entry);
      if (!entry.offset.isConstant()) symbolic.push_back(&entry);
      if (entry.writes) writes.push_back(&entry);
      if (!entry.atomic) plain.push_back(&entry);
    }
    const auto rivalsOf = [&](const Entry* entry) -> const auto& {
      return entry->atomic ? plain : entry->writes ? all : writes;
    };
    size_t pairs = 0;
    for (const Entry* entry : symbolic) pairs += rivalsOf(entry).size();
    if (pairs == 0 || state_.isTrial() || state_.outcome.isHopeless(subjectOf(state_.model, object))) continue;
    // Offsets from different unknown bases can be told apart only by the solver.
    const bool isCarved = llvm::any_of(
        symbolic, [&](const Entry* entry) { return entry->writes && state_.terms.node(entry->offset).lowZeros < 6; });
    if (pairs > kMaxPairs || (isCarved && pairs > kMaxPairs / 100)) {
      compareSweeps(object);
      continue;
    }
    state_.outcome.work += pairs / 8;
    for (const Entry* entry : symbolic) {
      for (const Entry* rival : rivalsOf(entry))
        if ((rival->offset.isConstant() || rival < entry) && (rival->writes || entry->writes)) compare(*rival, *entry);
      state_.checkBudget();
      if (state_.isOver()) return;
    }
  }
}

/// Compares any two threads of whole sweeps at once.
void RaceDetector::compareSweeps(unsigned object) {
  constexpr size_t kMaxSweeps = 200;
  struct Run {
    llvm::ArrayRef<Entry> entries;
    std::array<Sweep::Member, 2> members;
  };
  Terms& terms = state_.terms;
  const std::vector<SharedAccess> accesses(log_.begin(), log_.end());
  std::vector<Run> runs;
  for (size_t first = 0, end = 0; first < log_.size();) {
    const Entry& entry = log_[first];
    for (end = std::max(end, first); end < log_.size() && log_[end].time == entry.time &&
                                     log_[end].done == entry.done && log_[end].object == entry.object;)
      ++end;
    if (entry.object != object) {
      first = end;
      continue;
    }
    if (runs.size() == kMaxSweeps)
      return state_.outcome.doubt(subjectOf(state_.model, object),
                                  "its indices depend on sizes or data in too irregular a way");
    Sweep sweep(terms, llvm::ArrayRef(accesses).slice(first, end - first));
    runs.push_back({llvm::ArrayRef(log_).slice(first, sweep.size()), {sweep.any(), sweep.any()}});
    first += sweep.size();
  }
  for (const auto [index, late] : llvm::enumerate(runs)) {
    for (const Run& early : llvm::ArrayRef(runs).take_front(index + 1)) {
      const Entry &a = early.entries[0], &b = late.entries[0];
      const auto isExact = [](const Run& run) {
        return llvm::all_of(run.entries, [](const Entry& each) { return each.offset.isConstant(); });
      };
      if (!(a.writes || b.writes) || (a.atomic && b.atomic) || (a.compared && b.compared) ||
          (isExact(early) && isExact(late)))
        continue;
      const Sweep::Member &x = early.members[0], &y = late.members[1];
      const bool warpsMet = llvm::all_of(
          late.entries, [&](const Entry& each) { return order.warpMet(each.thread, each.guard, a.done, each.time); });
      const auto unit = [&](Term thread) { return terms.binary(Op::UDiv, thread, warpsMet ? kWarpSize : 1); };
      const bool inFlight = (a.time < b.time && a.done > b.time) || (b.time < a.time && b.done > a.time);
      const Term apart = inFlight ? Term::truth(true) : !terms.equal(unit(x.thread), unit(y.thread));
      const Term overlaps =
          terms.binary(Op::ULt, terms.subtract(x.offset, y.offset).plus(a.size - 1), a.size + b.size - 1);
      report(a, b,
             terms.both(terms.both(terms.both(x.happens, y.happens), apart), terms.both(overlaps, terms.symbol(1))));
    }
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
  const bool inOneWarp = a.thread / kWarpSize == b.thread / kWarpSize;
  if (racing_.contains({first.instruction, second.instruction}) ||
      (inOneWarp && racingInWarp_.contains({first.instruction, second.instruction})))
    return;
  const Term overlaps = overlap(a, b);
  if (overlaps.isFalse()) return;
  const bool bothStore = a.writes && b.writes && !a.reads && !b.reads;
  if (bothStore && a.value && b.value && a.offset == b.offset && areOneValue(a, b))
    return note(Fault::SameValue, first, second);
  Term when = state_.terms.both(first.guard, second.guard);
  if (!inFlight) when = order.unordered(when, first.thread, first.done, second.thread, second.time);
  when = state_.terms.both(when, overlaps);
  if (when.isFalse()) return;
  if (inOneWarp && state_.laneFlow.mayFeed(*first.instruction, *second.instruction)) {
    state_.wantsValues |= !state_.followsValues;
    if (state_.laneFlow.feeds({first.instruction, first.thread, first.time},
                              {second.instruction, second.thread, second.time}))
      return note(Fault::StoreFromLoad, first, second);
  }
  if (bothStore && a.size == b.size && a.offset == b.offset) {
    if (a.value && b.value && a.value->width == b.value->width)
      when = state_.terms.both(when, !state_.terms.equal(*a.value, *b.value));
    else if (!state_.followsValues)
      state_.wantsValues = true;
    else if (a.instruction == b.instruction)
      when = state_.terms.both(when, state_.terms.symbol(1));  // They may well write the same bytes.
  }
  report(first, second, when);
}

bool RaceDetector::areOneValue(const Entry& a, const Entry& b) {
  const auto isNan = [](const Entry& store) {
    const llvm::Type* type = store.instruction->getOperand(0)->getType();
    return type->isFloatingPointTy() && store.value->isConstant() &&
           type->getScalarSizeInBits() == store.value->width &&
           llvm::APFloat(type->getFltSemantics(), llvm::APInt(store.value->width, store.value->offset)).isNaN();
  };
  return a.value == b.value || (a.size == b.size && isNan(a) && isNan(b));
}

void RaceDetector::note(Fault fault, const Entry& first, const Entry& second) {
  if (state_.outcome.has(fault, second.instruction, first.instruction) ||
      order
          .unordered(state_.terms.both(first.guard, second.guard), first.thread, first.done, second.thread, second.time)
          .isFalse())
    return;
  state_.outcome.add({.fault = fault,
                      .subject = subjectOf(state_.model, first.object),
                      .at = second.instruction,
                      .thread = second.thread,
                      .partner = first.thread,
                      .detail = first.begin,
                      .other = first.instruction});
}

void RaceDetector::report(const Entry& first, const Entry& second, Term when) {
  const Subject subject = subjectOf(state_.model, first.object);
  const bool oneWarp = first.thread / kWarpSize == second.thread / kWarpSize;
  if (fenced_ || usesBarrierObject_)
    return state_.outcome.doubt(subject,
                                "a fence, a barrier object or a `__syncwarp` with a computed mask may order its "
                                "accesses; `warpsafe run` follows them");
  if (oneWarp && (first.collective || second.collective))
    return state_.outcome.doubt(subject,
                                "no `__syncwarp` stands between a matrix operation and another access of its warp");
  if (when.isTrue()) (oneWarp ? racingInWarp_ : racing_).insert({first.instruction, second.instruction});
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
