#include "analysis/simulation/loop_summaries.h"

#include <llvm/IR/PatternMatch.h>

#include <numeric>

#include "analysis/model/recurrence.h"

namespace warpsafe {
namespace {

using llvm::Instruction;
using llvm::Loop;

constexpr uint64_t kLongestPeriod = 6;

/// The small number by which an instruction takes the remainder, or 0.
unsigned modulusOf(const llvm::Value& instruction) {
  using namespace llvm::PatternMatch;
  uint64_t amount = 0;
  if (match(&instruction, m_And(m_Value(), m_ConstantInt(amount))))
    ++amount;
  else if (!match(&instruction, m_IRem(m_Value(), m_ConstantInt(amount))))
    return 0;
  return amount <= kLongestPeriod && (std::has_single_bit(amount) || !match(&instruction, m_And(m_Value(), m_Value())))
             ? amount
             : 0;
}

/// As in `front ^= 1`, `front = 1 - front` and swapped pointers.
bool alternates(const llvm::PHINode& phi, const Loop& loop) {
  using namespace llvm::PatternMatch;
  const llvm::Value* next = phi.getIncomingValueForBlock(loop.getLoopLatch());
  const auto* other = llvm::dyn_cast<llvm::PHINode>(next);
  return match(next, m_c_Xor(m_Specific(&phi), m_Value())) || match(next, m_Sub(m_Value(), m_Specific(&phi))) ||
         (other && other->getParent() == phi.getParent());
}

}  // namespace

LoopSummaries::LoopSummaries(BlockState& state, Memory& memory, const Uniformity& uniformity)
    : state_(state),
      memory_(memory),
      uniformity_(uniformity),
      moduli_(findIndices(true)),
      writeModuli_(findIndices(false)) {}

LoopSummaries::Moduli LoopSummaries::findIndices(bool ofReads) const {
  Moduli moduli;
  const KernelModel& model = state_.model;
  const auto hasKnownSize = [&](const llvm::Value* pointer) {
    return llvm::none_of(model.objects.targets(pointer), [&](unsigned object) {
      return model.objects[object].isDynamic && !state_.knowsDynamicSize();
    });
  };
  std::vector<std::pair<const llvm::Value*, unsigned>> todo;
  for (const llvm::BasicBlock* block : state_.model.flow.blocks()) {
    for (const Instruction* step : state_.slice.steps(block)) {
      if (const std::optional<SyncOp> op = syncOpOf(*step))
        todo.insert(todo.end(), {{op->lane, 0}, {op->mask, 0}, {op->id, 0}});
      for (const MemoryOp& op : memoryOpsOf(*step))
        if ((state_.slice.watches(op.pointer) && (ofReads || (!op.reads && hasKnownSize(op.pointer)))) ||
            state_.model.objects.mayPointTo(op.pointer, Objects::Space::Local))
          todo.emplace_back(op.pointer, 0);
    }
  }
  while (!todo.empty()) {
    const auto [value, modulus] = todo.back();
    todo.pop_back();
    const auto* instruction = llvm::dyn_cast_or_null<Instruction>(value);
    if (!instruction) continue;
    const auto [known, fresh] = moduli.try_emplace(value, modulus);
    if (!fresh && (known->second == 0 || (modulus != 0 && modulus <= known->second))) continue;
    known->second = modulus;
    if (instruction->mayReadFromMemory()) continue;
    // A remainder repeats with its operand only through sums and products.
    const bool keepsPeriod = llvm::isa<llvm::PHINode, llvm::CastInst, llvm::OverflowingBinaryOperator>(instruction) ||
                             instruction->isBitwiseLogicOp();
    const unsigned own = modulusOf(*instruction);
    for (const llvm::Value* operand : operandsOf(*instruction))
      todo.emplace_back(operand, own ? own : keepsPeriod ? modulus : 0);
  }
  return moduli;
}

LoopSummaries::Traits& LoopSummaries::traitsOf(const Loop* loop) {
  const auto [known, fresh] = traits_.try_emplace(loop);
  Traits& traits = known->second;
  if (!fresh) return traits;
  for (const llvm::PHINode& phi : loop->getHeader()->phis()) {
    const auto modulus = moduli_.find(&phi);
    if (modulus == moduli_.end()) continue;
    const unsigned own = modulusOf(*phi.getIncomingValueForBlock(loop->getLoopLatch()));
    const unsigned period = alternates(phi, *loop) ? 2 : own ? own : modulus->second;
    traits.indexes |= period == 0;
    traits.indexesWrites |= period == 0 && writeModuli_.lookup_or(&phi, 1) == 0;
    traits.period = std::lcm(traits.period, std::max(period, 1U));
  }
  const Objects& objects = state_.model.objects;
  for (const llvm::BasicBlock* block : loop->blocks()) {
    if (!state_.model.flow.isLive(block)) continue;
    for (const Instruction* step : state_.slice.steps(block)) {
      const std::optional<SyncOp> sync = syncOpOf(*step);
      traits.hasBarrier |= sync && sync->isBarrier();
      traits.hasWarpCall |= sync && !sync->isBarrier();
      for (const MemoryOp& op : memoryOpsOf(*step)) {
        traits.touchesShared |= state_.slice.watches(op.pointer);
        if (op.writes && state_.slice.needs(step)) llvm::append_range(traits.written, objects.targets(op.pointer));
      }
      if (describeOpaqueCall(*step))
        for (const llvm::Value* operand : operandsOf(*step))
          llvm::append_range(traits.written, objects.reachableFrom(operand));
    }
  }
  llvm::sort(traits.written);
  traits.written.erase(llvm::unique(traits.written), traits.written.end());
  return traits;
}

void LoopSummaries::enter(const Loop* loop) { progress_[loop] = {.workAtStart = state_.outcome.work}; }

bool LoopSummaries::anyInProgress() const {
  return llvm::any_of(progress_, [](const auto& each) { return each.second.round != 0; });
}

bool LoopSummaries::isUnrolling(const Loop* loop) {
  while (loop && !progress_[loop].symbolic) loop = loop->getParentLoop();
  return loop != nullptr;
}

bool LoopSummaries::repeats(const Carried& carried, const Group& group) {
  const Register& now = state_[carried.phi];
  return llvm::all_of(group, [&](const Active& active) {
    return state_.terms.given(active.guard, now[active.thread]) == carried.start[active.thread];
  });
}

bool LoopSummaries::wantsSummary(const Traits& traits, const Progress& progress, const Group& group) {
  constexpr unsigned kHeavyLoop = 150'000, kPlainIterations = 8, kUnknownIterations = 66;
  if (!progress.symbolic) {
    // Named barriers make some threads wait in one loop for those in another, which no summary of one can show.
    if (traits.indexes || state_.model.hasNamedBarrier) return false;
    // A trial would rather know every value, but must get past the loop.
    const uint64_t work = state_.outcome.work - progress.workAtStart;
    return state_.isTrial() ? work > state_.scenario.budget / 3
                            : progress.visits >= kPlainIterations || work > kHeavyLoop;
  }
  if (!(state_.scenario.unrollsReads ? traits.indexes : traits.indexesWrites) || progress.visits >= kUnknownIterations)
    return true;

  // Unrolling gains nothing once the indices themselves are unknown.
  return llvm::none_of(progress.carried, [&](const Carried& each) {
    return moduli_.lookup_or(each.phi, 1) == 0 && state_[each.phi][group[0].thread].isConstant();
  });
}

bool LoopSummaries::visit(const Loop* loop, const Group& group) {
  Traits& traits = traitsOf(loop);
  Progress& progress = progress_[loop];
  const unsigned visit = progress.visits++;
  if (visit == 0) {
    progress.guards.resize(state_.threads);
    for (const auto& [thread, guard] : group) progress.guards[thread] = guard;
    sample(loop, progress, group);
    return true;
  }
  progress.symbolic = progress.symbolic || llvm::any_of(group, [&](const Active& each) {
                        return !each.guard.isTrue() && each.guard != progress.guards[each.thread];
                      });
  // An index that wraps round by a test, as in `if (++stage == 3) stage = 0`, shows its period only by running.
  const auto isBack = [&](const Carried& each) {
    return moduli_.lookup_or(each.phi, 1) != 0 || (each.kind == Kind::Repeating && repeats(each, group));
  };
  if (traits.indexes && progress.round == 0 && progress.sampledAt == 0 && visit <= kLongestPeriod &&
      visit % traits.period == 0 && llvm::all_of(progress.carried, isBack)) {
    traits.indexes = traits.indexesWrites = false;
    traits.period = visit;
  }
  if (visit % traits.period != 0 || (progress.round == 0 && !wantsSummary(traits, progress, group))) return true;
  if (progress.round == 0 && progress.sampledAt + traits.period != visit) {
    progress.sampledAt = visit;
    sample(loop, progress, group);
    return true;
  }

  if (progress.round == 0) {
    for (Carried& each : progress.carried) {
      if (each.kind != Kind::Counter) continue;
      const Register& now = state_[each.phi];
      each.step.resize(state_.threads);
      for (const Active& active : group) {
        each.step[active.thread] = state_.terms.subtract(now[active.thread], each.start[active.thread]);
        each.start[active.thread] = now[active.thread];
      }
    }
  }
  progress.round = verify(progress, group) ? progress.round + 1 : 1;
  if (progress.round > (traits.touchesShared || traits.hasBarrier || traits.hasWarpCall ? 2 : 1)) {
    progress.round = 0;
    return false;
  }
  generalize(loop, progress, group);
  return true;
}

void LoopSummaries::sample(const Loop* loop, Progress& progress, const Group& group) {
  progress.carried.clear();
  for (const llvm::PHINode& phi : loop->getHeader()->phis()) {
    if (!state_.slice.needs(&phi)) continue;
    Carried& each = progress.carried.emplace_back(&phi, additiveUpdate(phi, *loop) ? Kind::Counter : Kind::Repeating,
                                                  std::vector<Term>(state_.threads));
    const Register& now = state_[&phi];
    for (const Active& active : group) each.start[active.thread] = now[active.thread];
  }
}

bool LoopSummaries::verify(Progress& progress, const Group& group) {
  bool held = true;
  for (Carried& each : progress.carried) {
    // An undefined value cannot be followed through iterations that are not run.
    state_.use(each.phi, group, *each.phi, false);
    if (each.kind != Kind::Repeating || repeats(each, group)) continue;
    each.kind = Kind::Unknown;
    held = false;
  }
  return held;
}

void LoopSummaries::generalize(const Loop* loop, const Progress& progress, const Group& group) {
  const Traits& traits = traitsOf(loop);
  Terms& terms = state_.terms;
  state_.outcome.couldUnroll |= traits.indexes && !traits.indexesWrites;
  state_.outcome.isApproximate = true;
  memory_.forget(traits.written);
  // Threads that wait for each other go round together. Others each have an iteration of their own.
  const unsigned team = traits.hasBarrier ? kMaxThreads : traits.hasWarpCall ? kWarpSize : 1;
  const Term common = iterationSymbol(*loop, state_.model, traits.period);
  const bool isCommon = traits.hasBarrier || (!traits.touchesShared && !uniformity_.isRagged(loop));
  std::vector<Term> iterations(state_.threads / team + 1, common);
  if (!isCommon)
    for (Term& each : iterations) each = terms.boundedSymbol(32, terms.range(common).getUnsignedMax().getZExtValue());
  if (!isCommon && team == 1 && traits.period == 1 && runsToBound(*loop, state_.model.flow)) {
    state_.countedLoops.insert(loop);
    for (const Term each : iterations) state_.countedIterations.insert(each.node);
  }
  for (const Carried& each : progress.carried) {
    const Term shared = state_.unknown(each.phi);
    for (const Active& active : group) {
      const unsigned thread = active.thread;
      Term value = each.start[thread];
      if (each.kind == Kind::Counter)
        value = terms.add(
            value, terms.binary(Op::Mul, terms.resize(iterations[thread / team], value.width), each.step[thread]));
      if (each.kind == Kind::Unknown)
        value = isCommon && uniformity_.isUniform(each.phi) ? shared : state_.unknown(each.phi);
      state_.set(each.phi, thread, value);
    }
    if (group.size() == state_.threads) state_[each.phi].compact();
  }
}

}  // namespace warpsafe
