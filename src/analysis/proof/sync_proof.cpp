#include "analysis/proof/sync_proof.h"

#include <llvm/IR/Instructions.h>

#include "analysis/model/dependence.h"
#include "analysis/model/recurrence.h"

namespace warpsafe {
namespace {

using llvm::BasicBlock;
using Parting = Uniformity::Parting;

bool isFullMask(const llvm::Value* mask) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(mask);
  return constant && constant->isMinusOne();
}

}  // namespace

SyncProof::SyncProof(KernelModel& model, Solver& solver) : model_(model), solver_(solver) {
  for (const Scope scope : {Scope::Block, Scope::Warp})
    if (llvm::any_of(model.syncOps, [&](const SyncOp& op) { return scopeOf(op) == scope; })) refine(scope);
  for (const SyncOp& op : model.syncOps) {
    const bool meets = op.isBarrier() ? proveBarrier(op) : proveMask(op);
    if (meets) met_.insert(op.call);
    if (meets && (!op.needsLanes() || proveSource(op))) continue;
    if (isUnreachable(op.call->getParent(), scopeOf(op)))
      met_.insert(op.call);
    else
      unsourced_.insert(op.call);
  }
  withdrawTwinsOfUnmetBarriers();
}

/// A warp that comes to one named barrier too often meets the others at its twin, and is then a round ahead of them.
void SyncProof::withdrawTwinsOfUnmetBarriers() {
  for (const SyncOp& op : model_.syncOps) {
    if (!op.isNamed() || isMet(op.call)) continue;
    for (const SyncOp& twin : model_.syncOps)
      if (twin.isNamed() && KernelModel::mayShareId(op, twin)) met_.erase(twin.call);
  }
}

bool SyncProof::isMadeByGrid(const llvm::Instruction* call) {
  const Uniformity& inGrid = uniformity(Scope::Grid);
  const BasicBlock* site = call->getParent();
  return (inGrid.partings(site).empty() && exitsBefore(site, inGrid).empty()) || isUnreachable(site, Scope::Block);
}

const Uniformity& SyncProof::uniformity(Scope scope) {
  std::optional<Uniformity>& result = uniformity_[static_cast<int>(scope)];
  if (!result) result.emplace(model_, scope);
  return *result;
}

const Lead* SyncProof::lead(const llvm::Instruction* call) const {
  const auto found = leads_.find(call);
  return found == leads_.end() ? nullptr : &found->second;
}

bool SyncProof::canPart(const BasicBlock* branch, unsigned side, Scope scope) {
  ThreadPair pair(model_, uniformity(scope), branch, met_);
  return !pair.check(solver_, pair.part(side)).isImpossible();
}

/// Supposes that the splits which matter all go one way, and drops those for which the solver cannot show it, until
/// the rest bear each other out. The first of them to part two threads would have found its premises true.
void SyncProof::refine(Scope scope) {
  BlockSet agreed = splitsThatMatter(uniformity(scope));
  for (bool dropped = !agreed.empty(); dropped;) {
    dropped = false;
    const Uniformity& supposed = uniformity_[static_cast<int>(scope)].emplace(model_, scope, agreed);
    for (const BasicBlock* branch : model_.flow.blocks()) {
      if (!agreed.contains(branch) || supposed.isUniform(conditionOf(branch))) continue;
      ThreadPair pair(model_, supposed, branch, met_);
      if (!pair.check(solver_, pair.part(0)).isImpossible()) dropped = agreed.erase(branch);
    }
  }
}

BlockSet SyncProof::splitsThatMatter(const Uniformity& uniformity) const {
  llvm::SetVector<const BasicBlock*> branches;
  for (const SyncOp& op : model_.syncOps) {
    if (scopeOf(op) != uniformity.scope()) continue;
    for (const Parting parting : uniformity.partings(op.call->getParent())) branches.insert(parting.branch);
    if (op.needsLanes() || op.count)
      for (const Parting parting : exitsBefore(op.call->getParent(), uniformity)) branches.insert(parting.branch);
  }
  llvm::DenseSet<const llvm::Instruction*> seen;
  for (size_t index = 0; index < branches.size(); ++index) {
    dependenciesOf(conditionOf(branches[index]), [&](const llvm::Instruction& each) {
      if (uniformity.isUniform(&each) || !seen.insert(&each).second) return false;
      if (llvm::isa<llvm::PHINode>(each)) branches.insert_range(uniformity.splitsMergedAt(each.getParent()));
      // What depends on data that really differs is not worth the solver's time.
      return each.getType()->isIntOrPtrTy();
    });
  }
  return {branches.begin(), branches.end()};
}

/// The splits at which some lanes may leave the kernel while others go on to `site`.
llvm::SmallVector<Parting> SyncProof::exitsBefore(const BasicBlock* site, const Uniformity& uniformity) const {
  const Flow& flow = model_.flow;
  const llvm::Loop* loop = flow.loopOf(site) ? flow.loopOf(site)->getOutermostLoop() : nullptr;
  llvm::SmallVector<Parting> found;
  for (const BasicBlock* branch : uniformity.splits()) {
    if (flow.position(branch) >= flow.position(site) && !(loop && loop->contains(branch))) continue;
    const Split& split = flow.split(branch);
    for (unsigned side = 0; side < 2; ++side)
      if (split.sides[1 - side].exits && (split.sides[side].stays || split.sides[side].blocks.contains(site)))
        found.push_back({branch, side});
  }
  return found;
}

bool SyncProof::proveBarrier(const SyncOp& op) {
  // Whether named barriers add up is left to the simulation.
  const auto needsTotal = [](const SyncOp& each) { return each.count != nullptr; };
  if (llvm::any_of(model_.syncOps,
                   [&](const SyncOp& other) { return needsTotal(other) && KernelModel::mayShareId(op, other); })) {
    const auto isWhole = [&](const SyncOp& other) {
      const auto* count = llvm::dyn_cast_or_null<llvm::Constant>(other.count);
      const std::optional<Term> total = count ? model_.semantics.constant(count) : model_.hostValue(other.count);
      return !needsTotal(other) || (other.kind != SyncKind::BarrierArrive && total == model_.threadCount());
    };
    if (!llvm::all_of(model_.syncOps, isWhole)) return false;
  }
  llvm::SmallVector<Parting> partings = uniformity(Scope::Block).partings(op.call->getParent());
  // A warp that has returned is missing from a count.
  if (op.count) partings.append(exitsBefore(op.call->getParent(), uniformity(Scope::Block)));
  return proveId(op) && llvm::all_of(partings, [&](Parting parting) {
           return proveTogether(op, Scope::Block, parting, {}, [](ThreadPair&) { return Term::truth(true); });
         });
}

/// All threads name one barrier, and the block has it.
bool SyncProof::proveId(const SyncOp& op) {
  if (const auto* id = llvm::dyn_cast<llvm::ConstantInt>(op.id)) return id->getValue().ult(kBarriersPerBlock);
  if (!uniformity(Scope::Block).isUniform(op.id)) return false;
  ThreadPair pair(model_, uniformity(Scope::Block), op.call->getParent(), met_);
  pair.assumeReached(0);
  return refutes(op, pair, !model_.terms.binary(Op::ULt, pair.value(op.id, 0), kBarriersPerBlock));
}

bool SyncProof::proveMask(const SyncOp& op) {
  const Flow& flow = model_.flow;
  const BasicBlock* site = op.call->getParent();
  const auto isNamed = [&](ThreadPair& pair, unsigned thread) {
    return model_.semantics.hasLane(pair.value(op.mask, 0), pair.lane(thread));
  };
  if (!isFullMask(op.mask)) {
    ThreadPair pair(model_, uniformity(Scope::Warp), site, met_);
    pair.assumeReached(0);
    if (!refutes(op, pair, !isNamed(pair, 0))) return false;
    pair.assumeReached(1);
    if (!refutes(op, pair, {isNamed(pair, 1), !model_.terms.equal(pair.value(op.mask, 0), pair.value(op.mask, 1))}))
      return false;
  }
  const llvm::Instruction* vote = voteBehind(op.mask);
  return llvm::all_of(uniformity(Scope::Warp).partings(site), [&](Parting parting) {
    const auto needs = [&](ThreadPair& pair) { return isNamed(pair, 1); };
    // The lanes that a vote names were together at the vote, so only a branch since then can part them.
    const auto repeatsVote = [&](const llvm::Loop* loop) { return loop->contains(vote); };
    const auto& ragged = flow.split(parting.branch).raggedLoops;
    if (vote && flow.position(vote->getParent()) > flow.position(parting.branch)) return true;
    if (!vote || !llvm::all_of(ragged, repeatsVote)) return proveTogether(op, Scope::Warp, parting, op.mask, needs);
    if (flow.position(site) <= flow.position(parting.branch)) return true;
    ThreadPair pair(model_, uniformity(Scope::Warp), parting.branch, met_);
    std::vector<Term> goals = pair.part(parting.side);
    goals.push_back(needs(pair));
    return refutes(op, pair, goals);
  });
}

/// The vote whose result `mask` is, or is a part of.
const llvm::Instruction* SyncProof::voteBehind(const llvm::Value* mask) const {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(mask);
  if (!instruction) return nullptr;
  if (instruction->getOpcode() == llvm::Instruction::And) {
    const llvm::Instruction* vote = voteBehind(instruction->getOperand(0));
    return vote ? vote : voteBehind(instruction->getOperand(1));
  }
  const std::optional<SyncOp> op = syncOpOf(*instruction);
  const bool names = op && (op->kind == SyncKind::ActiveMask ||
                            ((op->kind == SyncKind::Ballot || op->kind == SyncKind::MatchAny) && isMet(instruction)));
  return names ? instruction : nullptr;
}

bool SyncProof::proveSource(const SyncOp& op) {
  Terms& terms = model_.terms;
  const auto source = [&](ThreadPair& pair) {
    return model_.semantics.shuffleSource(op.kind, pair.lane(0), pair.value(op.lane, 0), pair.value(op.clamp, 0)).first;
  };
  const bool wholeWarps = model_.instance.isWholeWarps || terms.lowZeros(model_.threadCount()) >= 5;
  if (op.kind == SyncKind::Matrix)
    return wholeWarps && llvm::all_of(exitsBefore(op.call->getParent(), uniformity(Scope::Warp)), [&](Parting parting) {
             return proveTogether(op, Scope::Warp, parting, {}, [](ThreadPair&) { return Term::truth(true); });
           });
  if (!isFullMask(op.mask) || !wholeWarps) {
    ThreadPair pair(model_, uniformity(Scope::Warp), op.call->getParent(), met_);
    pair.assumeReached(0);
    const Term rank = terms.add(terms.subtract(pair.rank(0), pair.lane(0)), source(pair));
    const Term exists = wholeWarps ? Term::truth(true) : terms.binary(Op::ULt, rank, model_.threadCount());
    if (!refutes(op, pair, !terms.both(exists, model_.semantics.hasLane(pair.value(op.mask, 0), source(pair)))))
      return false;
  }
  const llvm::Instruction* vote = voteBehind(op.mask);
  return llvm::all_of(exitsBefore(op.call->getParent(), uniformity(Scope::Warp)), [&](Parting parting) {
    if (vote && model_.flow.position(vote->getParent()) > model_.flow.position(parting.branch) &&
        !model_.flow.loopOf(parting.branch))
      return true;
    return proveTogether(op, Scope::Warp, parting, {op.lane, op.clamp},
                         [&](ThreadPair& pair) { return terms.equal(source(pair), pair.lane(1)); });
  });
}

bool SyncProof::proveTogether(const SyncOp& op, Scope scope, Parting parting,
                              llvm::ArrayRef<const llvm::Value*> operands,
                              llvm::function_ref<Term(ThreadPair&)> needs) {
  const Flow& flow = model_.flow;
  const Split& split = flow.split(parting.branch);
  // The outermost loop whose later iterations may hold the call. Lanes that leave the kernel stay away from all of
  // them.
  const llvm::Loop* loop = split.raggedLoops.empty() ? nullptr : split.raggedLoops.back();
  if (split.sides[1 - parting.side].exits && flow.loopOf(parting.branch))
    loop = flow.loopOf(parting.branch)->getOutermostLoop();
  const auto isSettled = [&](const llvm::Value* operand) {
    return isInvariant(operand, *loop) && llvm::all_of(dependenciesOf(operand), [&](const llvm::Value* part) {
             const auto* phi = llvm::dyn_cast<llvm::PHINode>(part);
             return !phi || flow.position(phi->getParent()) < flow.position(loop->getHeader());
           });
  };
  ThreadPair pair(model_, uniformity(scope), parting.branch, met_);
  std::vector<Term> goals = pair.part(parting.side);
  if (!loop) pair.assume(pair.reaches(op.call->getParent(), 0));
  if (!loop || llvm::all_of(operands, isSettled)) goals.push_back(needs(pair));
  return refutes(op, pair, goals);
}

bool SyncProof::isUnreachable(const BasicBlock* site, Scope scope) {
  ThreadPair pair(model_, uniformity(scope), site, met_);
  pair.assumeReached(0);
  return pair.check(solver_, {}).isImpossible();
}

bool SyncProof::refutes(const SyncOp& op, ThreadPair& pair, llvm::ArrayRef<Term> goals) {
  Answer answer = pair.check(solver_, goals);
  if (answer.kind == Answer::Unknown) tooHard_.insert(op.call);
  if (!answer.isPossible()) return answer.isImpossible();
  Lead lead;
  lead.model = pair.modestModel(solver_, goals, std::move(answer.model));
  lead.thread = evaluate(model_.terms, pair.rank(0), lead.model);
  for (unsigned thread = 0; thread < 2; ++thread)
    for (const auto& [load, term] : pair.loads(thread))
      lead.loads[thread][load] = evaluate(model_.terms, term, lead.model);
  leads_[op.call] = std::move(lead);
  return false;
}

}  // namespace warpsafe
