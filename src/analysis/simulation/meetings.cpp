#include "analysis/simulation/meetings.h"

namespace warpsafe {

using llvm::Instruction;

Meetings::Meetings(BlockState& state, History& history, SharedChecks& shared)
    : state_(state), history_(history), shared_(shared), arrivals_(llvm::alignTo(state.threads, kWarpSize)) {}

void Meetings::arrive(const SyncOp& op, const Group& group) {
  state_.reach(*op.call, group);
  state_.outcome.work += 4 * group.size();
  for (const llvm::Value* operand : {op.id, op.count, op.mask, op.lane, op.clamp}) state_.use(operand, group, *op.call);
  for (const auto& [thread, guard] : group) arrivals_[thread] = {op, guard, state_.time};
  waiting_ += group.size();
  if (op.isNamed() && state_.focus.unmet.contains(op.call)) checkIds(op, group);
  if (op.isBarrier())
    for (const auto& [hazard, skippers] : skippers_)
      state_.outcome.hazards[hazard].reachesOther |=
          llvm::any_of(group, [&](const Active& each) { return skippers[each.thread]; });
  settle();
}

void Meetings::checkIds(const SyncOp& op, const Group& group) {
  for (const auto& [thread, guard] : group) {
    const Term id = state_[op.id][thread];
    fail({.fault = Fault::BarrierId,
          .at = op.call,
          .thread = thread,
          .partner = thread,
          .detail = id.offset,
          .when = state_.terms.both(guard, !state_.terms.binary(Op::ULt, id, kBarriersPerBlock))});
  }
}

void Meetings::settle() {
  for (unsigned thread = 0; waiting_ != 0 && thread < state_.threads; ++thread) {
    if (!arrivals_[thread]) continue;
    const SyncOp op = arrivals_[thread]->op;
    const unsigned warp = thread / kWarpSize;
    const bool isFirstOfCall = thread == 0 || !arrivals_[thread - 1] || arrivals_[thread - 1]->op.call != op.call;
    if (op.isWarpCall())
      settleParty(warp, thread % kWarpSize, false);
    else if (op.count && (isFirstOfCall || thread % kWarpSize == 0))
      settleNamed(warp, op, false);
    else if (!op.count && isFirstOfCall)
      settleBlock(thread, false);
  }
}

Group Meetings::waitersAt(const Instruction* call, unsigned from, unsigned to) const {
  Group group;
  for (unsigned thread = from; thread < to; ++thread)
    if (arrivals_[thread] && arrivals_[thread]->op.call == call) group.push_back({thread, arrivals_[thread]->guard});
  return group;
}

void Meetings::release(unsigned thread) {
  released_[arrivals_[thread]->op.call].push_back({thread, arrivals_[thread]->guard});
  arrivals_[thread].reset();
  --waiting_;
}

void Meetings::fail(Hazard hazard) {
  using enum Hazard::Whereabouts;
  hazard.subject = hazard.at;
  if (hazard.when.isTrue() && !state_.outcome.has(hazard.fault, hazard.at, hazard.other))
    for (unsigned thread = 0; thread < state_.threads; ++thread)
      hazard.whereabouts.push_back(hasLeft(thread)                           ? Returned
                                   : !arrivals_[thread]                      ? Passing
                                   : arrivals_[thread]->op.call == hazard.at ? Here
                                                                             : AtOtherCall);
  if (hazard.when.isTrue() && hazard.isSkip()) history_.blame(hazard);
  if (hazard.when.isTrue()) shared_.stop();
  state_.outcome.add(hazard);
}

void Meetings::riskAbsence(const Instruction* call, const Group& present, llvm::function_ref<bool(unsigned)> isExpected,
                           unsigned from, unsigned to) {
  if (!state_.focus.unmet.contains(call)) return;
  Terms& terms = state_.terms;
  const Term anyone = state_.anyOf(present);
  auto next = present.begin();
  for (unsigned thread = from; thread < std::min(to, state_.threads); ++thread) {
    const Term here = next != present.end() && next->thread == thread ? (next++)->guard : Term::truth(false);
    if (!isExpected(thread) || here == anyone) continue;
    // Even where it comes out true, the guards were not certain enough for a witness.
    const Term when = terms.both(terms.both(anyone, !here), !state_.exited[thread]);
    state_.outcome.add({.subject = call, .when = when.isTrue() ? terms.symbol(1) : when});
  }
}

static bool isCertain(const Group& group) {
  return llvm::all_of(group, [](const Active& each) { return each.guard.isTrue(); });
}

bool Meetings::standTogether(unsigned waiter, unsigned thread) const {
  if (!arrivals_[thread]) return false;
  const SyncOp &mine = arrivals_[waiter]->op, &theirs = arrivals_[thread]->op;
  if (mine.call == theirs.call) return true;
  // Different warps may come to a named barrier by different statements.
  const auto isCountless = [](const SyncOp& op) { return op.isNamed() && !op.count; };
  return waiter / kWarpSize != thread / kWarpSize && isCountless(mine) && isCountless(theirs) &&
         mine.kind == theirs.kind && state_[mine.id][waiter] == state_[theirs.id][thread];
}

Group Meetings::partyOf(unsigned waiter) const {
  Group party;
  for (unsigned thread = 0; thread < state_.threads; ++thread) {
    const bool splitsWarp = !party.empty() && party.back().thread / kWarpSize == thread / kWarpSize &&
                            !standTogether(party.back().thread, thread);
    if (standTogether(waiter, thread) && !splitsWarp) party.push_back({thread, arrivals_[thread]->guard});
  }
  return party;
}

void Meetings::settleBlock(unsigned waiter, bool forced) {
  const SyncOp op = arrivals_[waiter]->op;
  const Group present = op.isNamed() ? partyOf(waiter) : waitersAt(op.call, 0, state_.threads);
  const auto live = static_cast<size_t>(llvm::count_if(state_.exited, [](Term left) { return !left.isTrue(); }));
  if (!forced && isCertain(present) && present.size() < live) return;
  if (!forced) riskAbsence(op.call, present, [](unsigned) { return true; }, 0, state_.threads);
  const auto isHere = [&](const Active& each) { return arrivals_[each.thread]->op.call == op.call; };
  const Register& id = state_[op.id];
  if (llvm::any_of(present, [&](const Active& each) { return isHere(each) && id[each.thread] != id[waiter]; }))
    state_.outcome.doubt(op.call, "its threads may name different barriers");
  shared_.barrier(*op.call, present);
  const bool knowsVotes = !forced && llvm::all_of(present, isHere);
  if (knowsVotes) countVotes(state_, op, present);
  for (const Active& active : present) {
    if (const SyncOp& own = arrivals_[active.thread]->op; own.value && !knowsVotes)
      state_.set(own.call, active.thread, state_.unknown(own.call));
    release(active.thread);
  }
}

void Meetings::settleNamed(unsigned warp, const SyncOp& op, bool forced) {
  const unsigned from = warp * kWarpSize, to = from + kWarpSize;
  const Group present = waitersAt(op.call, from, to);
  const auto live =
      static_cast<size_t>(llvm::count_if(llvm::seq(from, to), [&](unsigned thread) { return !hasLeft(thread); }));
  if (countedWarps_ >> warp & 1 || (!forced && isCertain(present) && present.size() < live)) return;
  if (!forced) riskAbsence(op.call, present, [](unsigned) { return true; }, from, to);
  const Term id = state_[op.id][present[0].thread], count = state_[op.count][present[0].thread];
  NamedBarrier& barrier = named_[id.offset];
  const Term guard = state_.anyOf(present);
  const bool fits =
      barrier.warps == 0 || (barrier.count == count.offset && barrier.guard == guard && !(barrier.warps >> warp & 1));
  if (!id.isConstant() || !count.isConstant() || !fits) {
    state_.outcome.abandoned = "which warps meet at a named barrier depends on their timing or on inputs";
    return;
  }
  barrier.warps |= 1U << warp;
  barrier.count = count.offset;
  barrier.guard = guard;
  ThreadSet arrivers;
  for (unsigned thread = from; thread < to; ++thread) arrivers.set(thread);
  barrier.signals.emplace_back(arrivers, arrivals_[present[0].thread]->time);
  if (op.kind == SyncKind::BarrierArrive)
    for (const Active& active : present) release(active.thread);
  else
    countedWarps_ |= 1U << warp;
  if (std::popcount(barrier.warps) * kWarpSize < barrier.count) return;

  // Where more warps stand at one call than it counts, which of them meet is up to the scheduler.
  const Group later = waitersAt(op.call, to, state_.threads);
  const auto excess = llvm::find_if(later, [&](const Active& each) { return state_[op.id][each.thread] == id; });
  if (op.kind != SyncKind::BarrierArrive && (excess != later.end() || barrier.count % kWarpSize != 0))
    fail({.fault = Fault::BarrierTotal,
          .at = op.call,
          .thread = present[0].thread,
          .partner = excess != later.end() ? excess->thread : present[0].thread,
          .detail = barrier.count,
          .when = guard});
  completeNamed(id.offset);
}

void Meetings::completeNamed(uint64_t id) {
  const NamedBarrier barrier = std::move(named_.extract(id).mapped());
  Group waiters;
  forEachLane(barrier.warps & countedWarps_, [&](unsigned warp) {
    for (unsigned thread = warp * kWarpSize; thread < (warp + 1) * kWarpSize; ++thread) {
      if (!arrivals_[thread] || state_[arrivals_[thread]->op.id][thread].offset != id) continue;
      waiters.push_back({thread, arrivals_[thread]->guard});
      countedWarps_ &= ~(1U << warp);
    }
  });
  if (waiters.empty()) return;
  for (const auto& [arrivers, time] : barrier.signals) shared_.meet(arrivers, time, waiters);
  const SyncOp op = arrivals_[waiters[0].thread]->op;
  if (llvm::all_of(waiters, [&](const Active& each) { return arrivals_[each.thread]->op.call == op.call; }))
    countVotes(state_, op, waiters);
  for (const Active& active : waiters) release(active.thread);
}

void Meetings::settleParty(unsigned warp, unsigned caller, bool forced) {
  const unsigned first = warp * kWarpSize, thread = first + caller;
  const Arrival own = *arrivals_[thread];
  const Instruction* call = own.op.call;
  const Register& masks = state_[own.op.mask];
  const Term mask = state_.terms.given(own.guard, masks[thread]);
  const auto dropOut = [&](unsigned each) {
    if (state_.slice.needs(arrivals_[each]->op.call))
      state_.set(arrivals_[each]->op.call, each, state_.unknown(arrivals_[each]->op.call));
    release(each);
  };
  if (!mask.isConstant() && own.op.isShuffle() && !state_.isTrial() && !state_.focus.unmet.contains(call)) {
    Party party{first, UINT32_MAX};
    const Group present = waitersAt(call, first, first + kWarpSize);
    for (const Active& active : present) {
      party.present |= 1U << (active.thread - first);
      party.lanes[active.thread - first] = &*arrivals_[active.thread];
    }
    exchange(state_, party);
    for (const Active& active : present) release(active.thread);
    return;
  }
  if (!mask.isConstant()) {
    if (state_.focus.unmet.contains(call) || state_.focus.unsourced.contains(call))
      state_.outcome.doubt(call, "its mask depends on inputs in a way that was not followed");
    if (own.op.ordersMemory()) shared_.observeUnknownOrder();
    state_.use(own.op.value, {{thread, own.guard}}, *call, false);
    return dropOut(thread);
  }
  if (!(mask.offset >> caller & 1)) {
    if (state_.focus.unmet.contains(call))
      fail({.fault = Fault::CallerOutsideMask,
            .at = call,
            .thread = thread,
            .partner = thread,
            .detail = mask.offset,
            .when = own.guard});
    return dropOut(thread);
  }

  Party party{first, static_cast<uint32_t>(mask.offset)};
  Group present;
  bool lacksOne = false;
  forEachLane(party.mask, [&](unsigned lane) {
    const std::optional<Arrival>& other = arrivals_[first + lane];
    const bool isSameCall = other && other->op.call == call;
    if (other && (isSameCall || (other->op.kind == own.op.kind && own.op.kind != SyncKind::Matrix)) &&
        state_.terms.given(other->guard, (isSameCall ? masks : state_[other->op.mask])[first + lane]) == mask) {
      party.present |= 1U << lane;
      party.lanes[lane] = &*other;
      present.push_back({first + lane, other->guard});
    } else if (isSameCall && own.guard.isTrue() && other->guard.isTrue() && masks[first + lane].isConstant()) {
      fail({.fault = Fault::DifferentMask,
            .at = call,
            .thread = thread,
            .partner = first + lane,
            .detail = mask.offset | masks[first + lane].offset << 32});
      forced = true;
    } else {
      lacksOne |= !hasLeft(first + lane);
    }
  });
  if (forced) return forEachLane(party.present, [&](unsigned lane) { dropOut(first + lane); });
  if (lacksOne && isCertain(present)) return;
  riskAbsence(call, present, [&](unsigned each) { return party.mask >> (each - first) & 1; }, first, first + kWarpSize);
  if (own.op.ordersMemory())
    shared_.meet(ThreadSet(party.mask) << first, state_.time, present);
  else
    exchange(state_, party);
  for (const Active& active : present) release(active.thread);
}

bool Meetings::waitsFor(unsigned waiter, unsigned thread) const {
  const SyncOp& op = arrivals_[waiter]->op;
  if (op.isBarrier() && !op.count) return true;
  return waiter / kWarpSize == thread / kWarpSize &&
         (op.count || state_[op.mask][waiter].offset >> thread % kWarpSize & 1);
}

void Meetings::giveUpOn(unsigned waiter, unsigned absent, Term when) {
  const SyncOp op = arrivals_[waiter]->op;
  const size_t known = state_.outcome.hazards.size();
  // A thread that is sure to come has not skipped the call: it is held up by another fault.
  if (state_.focus.unmet.contains(op.call))
    fail({.fault = op.isBarrier() ? Fault::SkippedBarrier : Fault::SkippedWarpCall,
          .at = op.call,
          .thread = waiter,
          .partner = absent,
          .detail = op.mask ? state_[op.mask][waiter].offset : 0,
          .when = when});
  if (op.isBarrier() && state_.outcome.hazards.size() > known && state_.outcome.hazards.back().at == op.call) {
    ThreadSet skippers;
    for (unsigned thread = 0; thread < state_.threads; ++thread) {
      const bool skips = !hasLeft(thread) && !standTogether(waiter, thread);
      skippers[thread] = skips;
      state_.outcome.hazards.back().reachesOther |= skips && arrivals_[thread] && arrivals_[thread]->op.isBarrier();
    }
    skippers_.emplace_back(state_.outcome.hazards.size() - 1, skippers);
  }
  if (op.isWarpCall())
    settleParty(waiter / kWarpSize, waiter % kWarpSize, true);
  else if (op.count)
    settleNamed(waiter / kWarpSize, op, true);
  else
    settleBlock(waiter, true);
}

bool Meetings::abandons(const llvm::BasicBlock* block, const Group& group) {
  bool any = false;
  const Instruction* checked = nullptr;
  for (unsigned waiter = 0; waiting_ != 0 && waiter < state_.threads; ++waiter) {
    if (!arrivals_[waiter] || countedWarps_ >> waiter / kWarpSize & 1) continue;
    const SyncOp op = arrivals_[waiter]->op;
    if (!arrivals_[waiter]->guard.isTrue() ||
        (op.isBarrier() && !op.isNamed() && std::exchange(checked, op.call) == op.call))
      continue;
    state_.outcome.work += group.size() / 8;
    const auto passer = llvm::find_if(group, [&](const Active& each) {
      // Another warp may yet come to a named barrier by another statement.
      if (op.isNamed() && each.thread / kWarpSize != waiter / kWarpSize) return false;
      return waitsFor(waiter, each.thread) && history_.overtakes(each.thread, block, waiter, op.call->getParent());
    });
    if (passer == group.end()) continue;
    giveUpOn(waiter, passer->thread, passer->guard);
    any = true;
  }
  return any;
}

bool Meetings::breakDeadlock() {
  // Lanes that wait for each other hold up their warp's barrier, so they come first.
  for (const bool atBarrier : {false, true}) {
    for (unsigned waiter = 0; waiting_ != 0 && waiter < state_.threads; ++waiter) {
      if (!arrivals_[waiter] || arrivals_[waiter]->op.isBarrier() != atBarrier ||
          countedWarps_ >> waiter / kWarpSize & 1)
        continue;
      for (unsigned absent = 0; absent < state_.threads; ++absent) {
        if (hasLeft(absent) || !waitsFor(waiter, absent) || standTogether(waiter, absent)) continue;
        giveUpOn(waiter, absent, !state_.exited[absent]);
        return true;
      }
    }
  }
  if (countedWarps_ == 0) return false;
  // Other lanes of a warp that has been counted may stand at another kind of call.
  const auto isCounted = [](const std::optional<Arrival>& each) { return each && each->op.count; };
  const unsigned waiter = llvm::find_if(arrivals_, isCounted) - arrivals_.begin();
  state_.outcome.abandoned = "threads wait for ever at a named barrier";
  if (waiter == arrivals_.size()) return false;
  const SyncOp op = arrivals_[waiter]->op;
  fail({.fault = Fault::BarrierTotal,
        .at = op.call,
        .thread = waiter,
        .partner = waiter,
        .detail = state_[op.count][waiter].offset,
        .when = arrivals_[waiter]->guard,
        .exit = state_.lastExit});
  return false;
}

}  // namespace warpsafe
