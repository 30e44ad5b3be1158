#include "analysis/simulation/simulate.h"

#include <llvm/IR/IntrinsicInst.h>

#include <map>

#include "analysis/simulation/loop_summaries.h"
#include "analysis/simulation/meetings.h"
#include "analysis/simulation/vetting.h"

namespace warpsafe {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;

class Executor {
 public:
  Executor(BlockState& state, const Uniformity& uniformity)
      : state_(state),
        terms_(state.terms),
        flow_(state.model.flow),
        memory_(state),
        shared_(state),
        history_(state),
        meetings_(state, history_, shared_),
        loops_(state, memory_, uniformity),
        vetting_(state) {
    for (const BasicBlock* block : flow_.blocks())
      if (const BasicBlock* anchor = flow_.anchor(block);
          anchor && pred_size(block) + (flow_.loopOf(flow_.dominator(block)) != flow_.loopOf(block)) > 1)
        anchorGuards_[anchor];
  }

  void run() {
    Group everyone;
    for (unsigned thread = 0; thread < state_.threads; ++thread) everyone.push_back({thread, Term::truth(true)});
    enqueue(flow_.blocks().front(), 0, everyone);
    while (!state_.isOver() && (!pending_.empty() || meetings_.breakDeadlock())) {
      if (!pending_.empty()) {
        const Pending& next = pending_.begin()->second;
        if (next.step != 0 || !meetings_.anyWaiting() || !meetings_.abandons(next.block, next.group))
          resume(std::move(pending_.extract(pending_.begin()).mapped()));
      }
      for (auto& [call, group] : meetings_.takeReleased()) {
        llvm::sort(group, [](const Active& a, const Active& b) { return a.thread < b.thread; });
        const auto steps = state_.slice.steps(call->getParent());
        if (group.size() == state_.threads && state_.slice.needs(call)) state_[call].compact();
        enqueue(call->getParent(), llvm::find(steps, call) - steps.begin() + 1, group);
      }
      if (meetings_.anyWaiting() && loops_.anyInProgress())
        state_.outcome.abandoned = "threads wait for each other in a loop whose trip count is not known";
      state_.checkBudget();
    }
    // A race among the accesses so far is one whatever would have followed.
    constexpr uint64_t kFlushBudget = 1'250'000;
    const std::string abandoned = std::exchange(state_.outcome.abandoned, "");
    if (!abandoned.empty()) state_.budget = state_.outcome.work + kFlushBudget;
    if (abandoned.empty() || state_.isTrial()) shared_.stop();
    if (!abandoned.empty()) state_.outcome.abandoned = abandoned;
  }

 private:
  struct Pending {
    const BasicBlock* block = nullptr;
    size_t step = 0;
    Group group;
  };

  Group& pendingAt(const BasicBlock* block, size_t step) {
    return pending_.try_emplace({flow_.position(block), step}, block, step).first->second.group;
  }

  void enqueue(const BasicBlock* block, size_t step, const Group& group) {
    Group& known = pendingAt(block, step);
    Group merged;
    merged.reserve(known.size() + group.size());
    auto old = known.begin();
    for (const Active& active : group) {
      while (old != known.end() && old->thread < active.thread) merged.push_back(*old++);
      const bool again = old != known.end() && old->thread == active.thread;
      merged.push_back({active.thread, again ? terms_.either((old++)->guard, active.guard) : active.guard});
    }
    merged.insert(merged.end(), old, known.end());
    known = std::move(merged);
  }

  void resume(Pending place) {
    auto& [block, first, group] = place;
    if (first == 0 && !begin(block, group)) return;
    state_.isUnrolling = loops_.isUnrolling(flow_.loopOf(block));
    for (const Instruction* step : state_.slice.steps(block).drop_front(first)) {
      ++state_.time;
      const std::optional<SyncOp> op = syncOpOf(*step);
      if (op && op->kind != SyncKind::ActiveMask) return meetings_.arrive(*op, group);
      if (op)
        findActiveMasks(state_, *step, group);
      else
        execute(*step, group);
      if (const std::optional<Term> guard = std::exchange(state_.ruledOut, std::nullopt))
        std::erase_if(group, [&](const Active& each) { return terms_.implies(each.guard, *guard); });
      state_.checkBudget();
      if (state_.isOver() || group.empty()) return;
    }
    ++state_.time;
    finish(block, group);
  }

  bool begin(const BasicBlock* block, Group& group) {
    state_.outcome.work += group.size() / 2 + 8;
    // What the ways to this block add up to is what held where they set out.
    if (const auto saved = anchorGuards_.find(flow_.anchor(block)); saved != anchorGuards_.end())
      for (Active& active : group) active.guard = saved->second[active.thread];
    if (group.size() == state_.threads)
      for (const llvm::PHINode& phi : block->phis())
        if (state_.slice.needs(&phi)) state_[&phi].compact();
    if (!flow_.isHeader(block)) return true;
    ++state_.round;
    return loops_.visit(flow_.loopOf(block), group);
  }

  void finish(const BasicBlock* block, const Group& group) {
    if (const auto saved = anchorGuards_.find(block); saved != anchorGuards_.end()) {
      saved->second.resize(state_.threads);
      for (const auto& [thread, guard] : group) saved->second[thread] = guard;
    }
    if (!flow_.passesOn(block)) {
      for (const auto& [thread, guard] : group) state_.exited[thread] = terms_.either(state_.exited[thread], guard);
      state_.outcome.anyReturned = true;
      state_.lastExit = block->getTerminator();
      return meetings_.settle();
    }
    if (const BasicBlock* follower = state_.slice.shortcut(block)) return enqueue(follower, 0, group);
    const Instruction& terminator = *block->getTerminator();
    if (!conditionOf(block)) {
      if (terminator.getNumSuccessors() == 1) follow(block, terminator.getSuccessor(0), group);
      return;
    }
    state_.use(conditionOf(block), group, terminator);
    const Register& conditions = state_[conditionOf(block)];
    std::array<Group, 2> sides;
    std::array<Term, 2> guards, last{Term::truth(false), Term::truth(false)};
    for (const auto& [thread, guard] : group) {
      const Term condition = conditions[thread];
      if (std::exchange(last, {guard, condition}) != std::array{guard, condition})
        guards = {terms_.both(guard, condition), terms_.both(guard, !condition)};
      for (unsigned side = 0; side < 2; ++side)
        if (!guards[side].isFalse()) sides[side].push_back({thread, guards[side]});
    }
    for (unsigned side = 0; side < 2; ++side) {
      if (sides[side].empty()) continue;
      history_.take(block, sides[side], side);
      follow(block, terminator.getSuccessor(side), sides[side]);
    }
  }

  void follow(const BasicBlock* from, const BasicBlock* to, const Group& group) {
    if (flow_.isBackEdge(from, to)) {
      history_.repeat(flow_.loopOf(to), group);
    } else if (flow_.isHeader(to)) {
      history_.enter(flow_.loopOf(to), group);
      loops_.enter(flow_.loopOf(to));
    }
    // Phis take their values all at once, and one may be another's operand.
    llvm::SmallVector<std::pair<Register*, Register>> moves;
    for (const llvm::PHINode& phi : to->phis())
      if (state_.slice.needs(&phi)) moves.emplace_back(&state_[&phi], state_[phi.getIncomingValueForBlock(from)]);
    const Group& earlier = pendingAt(to, 0);
    for (auto& [target, source] : moves) {
      if (earlier.empty() && group.size() == state_.threads) {
        state_.outcome.work += source.isCommon() ? 1 : group.size() / 4;
        *target = std::move(source);
        continue;
      }
      state_.outcome.work += group.size();
      auto old = earlier.begin();
      for (const auto& [thread, guard] : group) {
        while (old != earlier.end() && old->thread < thread) ++old;
        const bool again = old != earlier.end() && old->thread == thread;
        Taint taint = source.taint(thread);
        taint.when = terms_.both(guard, taint.when);
        if (again) taint = state_.merge(taint, target->taint(thread));
        target->set(
            thread,
            again ? terms_.select(terms_.apart(guard, old->guard), source[thread], (*target)[thread]) : source[thread],
            state_.threads);
        target->setTaint(thread, taint, state_.threads);
      }
    }
    enqueue(to, 0, group);
  }

  void execute(const Instruction& instruction, const Group& group) {
    if (const std::optional<unsigned> axis = threadIndexAxis(instruction)) {
      Register& result = state_[&instruction];
      for (const Active& active : group)
        result.set(active.thread, Term::of(32, indexAt(active.thread, state_.scenario.shape)[*axis]), state_.threads);
    } else if (const std::optional<unsigned> axis = blockIndexAxis(instruction)) {
      state_[&instruction].setAll(state_.input(state_.model.blockIndex[*axis]));
    } else if (llvm::isa<llvm::AssumeInst>(instruction)) {
      assume(instruction, group);
    } else if (isPure(instruction)) {
      compute(instruction, group);
    } else {
      act(instruction, group);
    }
  }

  void assume(const Instruction& instruction, const Group& group) {
    constexpr size_t kMaxFacts = 512;
    std::vector<Term>& facts = state_.outcome.facts;
    state_.use(instruction.getOperand(0), group, instruction, false);
    const Register& conditions = state_[instruction.getOperand(0)];
    for (const auto& [thread, guard] : group) {
      const Term fact = terms_.either(!guard, conditions[thread]);
      state_.outcome.invalid |= fact.isFalse();
      if (!fact.isConstant() && facts.size() < kMaxFacts && (facts.empty() || facts.back() != fact))
        facts.push_back(fact);
    }
  }

  void compute(const Instruction& instruction, const Group& group) {
    llvm::SmallVector<const Register*, 4> sources;
    for (const llvm::Value* operand : operandsOf(instruction)) sources.push_back(&state_[operand]);
    Register& result = state_[&instruction];
    if (result.mayBeTainted() || llvm::any_of(sources, [](const Register* each) { return each->mayBeTainted(); }))
      for (const Active& active : group)
        result.setTaint(active.thread, taintOf(instruction, sources, active.thread), state_.threads);

    const bool once =
        group.size() == state_.threads && llvm::all_of(sources, [](const Register* each) { return each->isCommon(); });
    llvm::SmallVector<Term, 4> operands(sources.size());
    std::optional<Term> value;
    const bool isVetted = vetting_.concerns(instruction);
    for (const Active& active : group) {
      bool same = value.has_value();
      for (const auto [operand, source] : llvm::zip(operands, sources))
        same &= std::exchange(operand, (*source)[active.thread]) == (*source)[active.thread];
      if (!same) value = state_.model.semantics.evaluate(instruction, operands);
      if (!same && isVetted && active.guard.isTrue()) value = vetting_.vet(instruction, operands, *value);
      if (once) break;
      result.set(active.thread, *value, state_.threads);
    }
    state_.outcome.work += once ? 4 : group.size();
    if (!once) return;
    const std::optional<Term> fromHost = state_.model.hostValue(&instruction);
    const Term settled = fromHost && !value->isConstant() && !state_.isTrial() ? state_.input(*fromHost) : *value;
    result.setAll(settled.isConstant() ? settled : *value);
  }

  void countVisit(const Instruction& call, const Group& group) {
    std::vector<uint32_t>& counts = state_.outcome.attendance[&call];
    counts.resize(state_.threads);
    for (const auto& [thread, guard] : group) {
      ++counts[thread];
      state_.outcome.isApproximate |= !guard.isTrue();
    }
  }

  Taint taintOf(const Instruction& instruction, llvm::ArrayRef<const Register*> sources, unsigned thread) {
    const bool masks = llvm::is_contained({Instruction::And, Instruction::Mul}, instruction.getOpcode()) &&
                       instruction.getType()->isIntegerTy();
    Taint result;
    for (const auto [index, source] : llvm::enumerate(sources)) {
      Taint taint = source->taint(thread);
      if (llvm::isa<llvm::SelectInst>(instruction) && index > 0 && (*sources[0])[thread].width == 1)
        taint.when = terms_.both(taint.when, (*sources[0])[thread].plus(index - 1));
      // A sound zero hides the other operand of `&` or `*`.
      if (taint && masks && !sources[1 - index]->taint(thread))
        taint.when = terms_.both(taint.when, !terms_.binary(Op::Eq, (*sources[1 - index])[thread], 0));
      result = state_.merge(result, taint);
    }
    // The flag that a shuffle returns beside its value is always defined.
    const auto* member = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction);
    return member && member->getType()->isIntegerTy(1) && llvm::isa<llvm::IntrinsicInst>(member->getAggregateOperand())
               ? Taint()
               : result;
  }

  void act(const Instruction& instruction, const Group& group) {
    const Objects& objects = state_.model.objects;
    const auto ops = memoryOpsOf(instruction);
    state_.reach(instruction, group);
    if (state_.focus.counted.contains(&instruction)) countVisit(instruction, group);
    const llvm::Value* kept = state_.slice.needs(&instruction) ? keptValue(state_.model, instruction) : nullptr;
    for (const llvm::Value* operand : operandsOf(instruction)) {
      const bool isAddress = llvm::any_of(ops, [&](const MemoryOp& op) { return op.pointer == operand; });
      const bool isUsed =
          isAddress || (!ops.empty() && objects.onlyPointsTo(ops.back().pointer, Objects::Space::Global));
      if (operand != kept || isAddress) state_.use(operand, group, instruction, isUsed);
    }
    shared_.observe(instruction, group);
    if (!ops.empty()) {
      shared_.access(instruction, ops, group);
      if (state_.slice.needs(&instruction)) memory_.execute(instruction, ops, group);
      return;
    }
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        call && call->getCalledOperand()->getName() == "vprintf")
      memory_.taints.use(objects.targets(call->getArgOperand(1)), instruction, group);
    if (describeOpaqueCall(instruction))
      for (const llvm::Value* operand : operandsOf(instruction)) memory_.forget(objects.reachableFrom(operand));
    if (state_.slice.needs(&instruction))
      for (const Active& active : group) state_.set(&instruction, active.thread, state_.unknown(&instruction));
  }

  BlockState& state_;
  Terms& terms_;
  const Flow& flow_;
  Memory memory_;
  SharedChecks shared_;
  History history_;
  Meetings meetings_;
  LoopSummaries loops_;
  Vetting vetting_;
  std::map<std::pair<unsigned, size_t>, Pending> pending_;
  llvm::DenseMap<const BasicBlock*, std::vector<Term>> anchorGuards_;
};

}  // namespace

Outcome Simulator::run(const Scenario& scenario) {
  const bool isTrial = scenario.trial.has_value();
  std::optional<Slice>& slice = slices_[isTrial];
  for (bool& followsValues = followsValues_[isTrial];; followsValues = true, slice.reset()) {
    if (!slice) slice.emplace(model_, focus_, Slice::Options{isTrial, followsValues});
    BlockState state(model_, scenario, focus_, *slice, followsValues);
    Executor(state, uniformity_).run();
    if (!state.wantsValues || followsValues) return std::move(state.outcome);
  }
}

}  // namespace warpsafe
