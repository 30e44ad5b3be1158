#include "analysis/simulation/warp_results.h"

namespace warpsafe {
namespace {

class Exchange {
 public:
  Exchange(BlockState& state, const Party& party)
      : state_(state), terms_(state.terms), party_(party), first_(*party.lanes[std::countr_zero(party.present)]) {
    forEachLane(party.present, [&](unsigned lane) {
      const SyncOp& op = party.lanes[lane]->op;
      allHere_ &= party.lanes[lane]->guard == first_.guard;
      if (!op.value || !state.slice.needs(op.call)) return;
      const Register& source = state[op.value];
      values_[lane] = source[thread(lane)];
      taints_[lane] = source.taint(thread(lane));
      anyTaint_ = state.merge(anyTaint_, taints_[lane]);
      given_ |= 1U << lane;
    });
  }

  void run() {
    if (first_.op.kind == SyncKind::Matrix) return requireEveryLane();
    std::optional<Term> common;
    forEachLane(party_.present, [&](unsigned lane) {
      const SyncOp& op = party_.lanes[lane]->op;
      if (op.isShuffle()) return shuffle(op, lane);
      if (!state_.slice.needs(op.call)) return;
      if (allHere_) sources_[lane] = party_.present;
      if (!common || op.kind == SyncKind::MatchAny || op.kind == SyncKind::Elect) common = vote(op, lane);
      state_.set(op.call, thread(lane), *common, anyTaint_);
    });
    if (state_.followsValues && !state_.focus.buffers.empty())
      state_.laneFlow.record({first_.op.call, party_.firstThread, state_.time}, sources_);
  }

 private:
  unsigned thread(unsigned lane) const { return party_.firstThread + lane; }

  void requireEveryLane() {
    if (!state_.focus.unsourced.contains(first_.op.call)) return;
    const auto guardOf = [&](unsigned lane) {
      return party_.lanes[lane % kWarpSize] ? party_.lanes[lane % kWarpSize]->guard : Term::truth(false);
    };
    // Unless all are here, one that is has a neighbour that is not.
    forEachLane(party_.present, [&](unsigned lane) {
      state_.outcome.add({.fault = Fault::PartialWarp,
                          .subject = first_.op.call,
                          .at = first_.op.call,
                          .thread = thread(lane),
                          .partner = thread((lane + 1) % kWarpSize),
                          .detail = party_.mask,
                          .when = terms_.both(guardOf(lane), !guardOf(lane + 1)),
                          .exit = state_.lastExit});
    });
  }

  void shuffle(const SyncOp& op, unsigned lane) {
    Semantics& semantics = state_.model.semantics;
    const Term guard = party_.lanes[lane]->guard;
    const auto [source, inRange] = semantics.shuffleSource(op.kind, Term::of(32, lane), state_[op.lane][thread(lane)],
                                                           state_[op.clamp][thread(lane)]);
    Term missing = Term::truth(false);
    Taint taint = anyTaint_;
    std::optional<Term> value;
    if (source.isConstant()) {
      const unsigned from = source.offset;
      missing = party_.present >> from & 1 ? terms_.given(guard, !party_.lanes[from]->guard) : Term::truth(true);
      taint = taints_[from];
      if (missing.isFalse()) sources_[lane] = 1U << from;
      if (given_ >> from & 1 && (missing.isFalse() || !state_.isTrial())) value = values_[from];
    } else if (!state_.isTrial()) {
      missing = allHere_ ? !semantics.hasLane(Term::of(32, party_.present), source) : terms_.symbol(1);
    }
    if (const Term mask = state_[op.mask][thread(lane)]; !terms_.given(guard, mask).isConstant())
      missing = terms_.either(missing, !semantics.hasLane(mask, source));
    if (state_.focus.unsourced.contains(op.call) && !missing.isFalse()) {
      const bool isNamed = !source.isConstant() || party_.mask >> source.offset & 1;
      taint = state_.merge(state_.taint({.fault = isNamed ? Fault::AbsentSource : Fault::UnmaskedSource,
                                         .subject = op.call,
                                         .at = op.call,
                                         .thread = thread(lane),
                                         .partner = thread(source.offset % kWarpSize),
                                         .detail = party_.mask,
                                         .when = terms_.both(guard, missing)}),
                           taint);
    }
    if (!state_.slice.needs(op.call)) return;
    // In a trial, a known value lets the run go on to where it is used.
    if (!value && state_.isTrial() && missing.isTrue()) value = Term::of(32, 0);
    if (!value) value = terms_.apply(llvm::hash_combine(state_.time, party_.firstThread, party_.mask), 32, source);
    state_.set(op.call, thread(lane), semantics.wordAndFlag(*op.call, *value, inRange), taint);
  }

  Term vote(const SyncOp& op, unsigned lane) {
    if (!allHere_ || given_ != party_.present) return state_.unknown(op.call);
    const auto ballot = [&](auto isSet) {
      Term bits = Term::of(32, 0);
      forEachLane(party_.present, [&](unsigned other) {
        bits = terms_.add(bits, terms_.binary(Op::Shl, terms_.resize(isSet(values_[other]), 32), other));
      });
      return bits;
    };
    const auto reduce = [&](auto combine) {
      std::optional<Term> result;
      forEachLane(party_.present,
                  [&](unsigned other) { result = result ? combine(*result, values_[other]) : values_[other]; });
      return *result;
    };
    const auto fold = [&](Op how) { return reduce([&](Term a, Term b) { return terms_.binary(how, a, b); }); };
    const auto extreme = [&](bool isSigned, bool greater) {
      return reduce([&](Term a, Term b) { return terms_.extreme(a, b, isSigned, greater); });
    };
    const auto matches = [&] { return ballot([&](Term other) { return terms_.equal(other, values_[lane]); }); };
    const Term everyone = Term::of(32, party_.present);
    switch (op.kind) {
        // clang-format off
      case SyncKind::Ballot: return ballot(std::identity());
      case SyncKind::MatchAny: return matches();
      case SyncKind::VoteUniform: return terms_.equal(matches(), everyone);
      case SyncKind::VoteAll:
      case SyncKind::ReduceAnd: return fold(Op::And);
      case SyncKind::VoteAny:
      case SyncKind::ReduceOr: return fold(Op::Or);
      case SyncKind::ReduceXor: return fold(Op::Xor);
      case SyncKind::ReduceAdd: return fold(Op::Add);
      case SyncKind::ReduceMin: return extreme(true, false);
      case SyncKind::ReduceMax: return extreme(true, true);
      case SyncKind::ReduceUMin: return extreme(false, false);
      case SyncKind::ReduceUMax: return extreme(false, true);
        // clang-format on
      case SyncKind::MatchAll: {
        const Term agree = terms_.equal(matches(), everyone);
        return state_.model.semantics.wordAndFlag(*op.call, terms_.select(agree, everyone, Term::of(32, 0)), agree);
      }
      default:
        return state_.unknown(op.call);
    }
  }

  BlockState& state_;
  Terms& terms_;
  const Party& party_;
  const Arrival& first_;
  bool allHere_ = true;  ///< Whenever one of the lanes is here, all are.
  uint32_t given_ = 0;
  std::array<Term, kWarpSize> values_;
  std::array<Taint, kWarpSize> taints_;
  Taint anyTaint_;
  LaneFlow::Sources sources_{};
};

}  // namespace

void exchange(BlockState& state, const Party& party) { Exchange(state, party).run(); }

void countVotes(BlockState& state, const SyncOp& op, const Group& group) {
  if (!op.value || !state.slice.needs(op.call)) return;
  const Register& votes = state[op.value];
  unsigned ayes = 0;
  bool isKnown = true;
  Taint taint;
  for (const auto& [thread, guard] : group) {
    isKnown &= guard == group[0].guard && votes[thread].isConstant();
    ayes += votes[thread].isTrue();
    taint = state.merge(taint, votes.taint(thread));
  }
  const Term result = !isKnown ? state.unknown(op.call)
                      : op.kind == SyncKind::BarrierCount
                          ? Term::of(32, ayes)
                          : Term::truth(op.kind == SyncKind::BarrierOr ? ayes > 0 : ayes == group.size());
  for (const Active& active : group) state.set(op.call, active.thread, result, taint);
}

void findActiveMasks(BlockState& state, const llvm::Instruction& call, const Group& group) {
  for (llvm::ArrayRef<Active> rest = group; !rest.empty();) {
    const auto warp =
        rest.take_while([&](const Active& each) { return each.thread / kWarpSize == rest[0].thread / kWarpSize; });
    rest = rest.drop_front(warp.size());
    uint32_t lanes = 0;
    for (const Active& active : warp) lanes |= 1U << active.thread % kWarpSize;
    // A trial may take the lanes to be together. A proof may not.
    const bool isKnown =
        state.isTrial() && llvm::all_of(warp, [&](const Active& each) { return each.guard == warp[0].guard; });
    for (const Active& active : warp)
      state.set(&call, active.thread, isKnown ? Term::of(32, lanes) : state.unknown(&call));
  }
}

}  // namespace warpsafe
