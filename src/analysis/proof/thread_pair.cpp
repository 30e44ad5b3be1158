#include "analysis/proof/thread_pair.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/SaveAndRestore.h>

#include "analysis/model/recurrence.h"
#include "kernel/memory_op.h"

namespace warpsafe {

using llvm::BasicBlock;
using llvm::Instruction;

ThreadPair::ThreadPair(KernelModel& model, const Uniformity& uniformity, const BasicBlock* place, const CallSet& met)
    : model_(model),
      terms_(model.terms),
      flow_(model.flow),
      uniformity_(uniformity),
      place_(place),
      met_(met),
      facts_(model.facts) {
  placeThreads();
}

void ThreadPair::assumeReached(unsigned thread) {
  assume(reaches(place_, thread));
  for (const BasicBlock* block = place_; block; block = flow_.dominator(block))
    for (const Instruction& instruction : *block)
      if (llvm::isa<llvm::AssumeInst>(instruction) && !model_.hostValue(instruction.getOperand(0)))
        assume(value(instruction.getOperand(0), thread));
}

void ThreadPair::placeThreads() {
  const auto below = [&](Term size) {
    return terms_.boundedSymbol(
        32, std::clamp<uint64_t>(terms_.range(size).getUnsignedMax().getZExtValue(), 1, kMaxThreads) - 1);
  };
  const Term width = model_.blockSize(0);
  const bool isLine = model_.threadCount() == width;
  // Where warps do not straddle rows, the two lanes share everything but the low bits of x.
  const bool sharesRow = uniformity_.scope() == Scope::Warp && (isLine || terms_.lowZeros(width) >= 5);
  const Term warpStart =
      terms_.binary(Op::Mul, below(terms_.binary(Op::UDiv, width.plus(kWarpSize - 1), kWarpSize)), kWarpSize);
  for (unsigned thread = 0; thread < 2; ++thread) {
    Term rank = Term::of(32, 0);
    for (const unsigned axis : {2, 1, 0}) {
      const Term size = model_.blockSize(axis);
      Term& index = threadIndex_[thread][axis];
      if (sharesRow && axis == 0)
        index = terms_.add(warpStart, below(Term::of(32, kWarpSize)));
      else
        index = sharesRow && thread == 1 ? threadIndex_[0][axis] : below(size);
      facts_.push_back(terms_.binary(Op::ULt, index, size));
      rank = terms_.add(terms_.binary(Op::Mul, rank, size), index);
    }
    ranks_[thread] = rank;
  }
  if (uniformity_.scope() == Scope::Warp && !sharesRow)
    facts_.push_back(
        terms_.equal(terms_.binary(Op::UDiv, rank(0), kWarpSize), terms_.binary(Op::UDiv, rank(1), kWarpSize)));
}

std::vector<Term> ThreadPair::part(unsigned side) {
  for (unsigned thread = 0; thread < 2; ++thread) assumeReached(thread);
  facts_.push_back(!terms_.equal(rank(0), rank(1)));
  const llvm::Value* condition = conditionOf(place_);
  return {value(condition, 0).plus(side), value(condition, 1).plus(1 - side)};
}

Answer ThreadPair::check(Solver& solver, llvm::ArrayRef<Term> goals) { return solver.check(terms_, goals, allFacts()); }

Model ThreadPair::modestModel(Solver& solver, llvm::ArrayRef<Term> goals, Model model) {
  return model_.modest(solver, goals, allFacts(), std::move(model));
}

std::vector<Term> ThreadPair::allFacts() {
  while (!votes_.empty()) {
    const auto [op, thread] = votes_.back();
    votes_.pop_back();
    constrainVote(op, thread);
  }
  // The solver adds facts one by one, so a long guard does best in pieces.
  std::vector<Term> pieces;
  for (std::vector<Term> todo = facts_; !todo.empty();) {
    const Term fact = todo.back();
    todo.pop_back();
    if (terms_.isConjunction(fact))
      llvm::append_range(todo, llvm::ArrayRef(terms_.node(fact).operands).take_front(2));
    else if (!fact.isTrue())
      pieces.push_back(fact);
  }
  return pieces;
}

Term ThreadPair::value(const llvm::Value* value, unsigned thread) {
  constexpr unsigned kMaxDepth = 150;
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(value)) return model_.semantics.constant(constant);
  if (const std::optional<Term> fromHost = model_.hostValue(value)) return *fromHost;
  if (const auto known = values_[thread].find(value); known != values_[thread].end()) return known->second;
  const auto& instruction = llvm::cast<Instruction>(*value);
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const Term term = depth_ < kMaxDepth ? encode(instruction, thread) : unknown(instruction, thread);
  return values_[thread].try_emplace(value, term).first->second;
}

Term ThreadPair::encode(const Instruction& instruction, unsigned thread) {
  if (const std::optional<unsigned> axis = threadIndexAxis(instruction)) return threadIndex_[thread][*axis];
  if (const std::optional<unsigned> axis = blockIndexAxis(instruction)) return model_.blockIndex[*axis];
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) return encodePhi(*phi, thread);
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) return encodeLoad(*load, thread);
  if (const std::optional<SyncOp> op = syncOpOf(instruction)) return encodeSync(*op, thread);
  if (!isPure(instruction)) return loads_[thread].emplace_back(&instruction, unknown(instruction, thread)).second;
  llvm::SmallVector<Term, 4> operands;
  for (const llvm::Value* operand : operandsOf(instruction)) operands.push_back(value(operand, thread));
  return model_.semantics.evaluate(instruction, operands);
}

bool ThreadPair::inStep(const BasicBlock* block) const {
  for (const llvm::Loop* loop = flow_.loopOf(block); loop && !loop->contains(place_); loop = loop->getParentLoop())
    if (uniformity_.isRagged(loop)) return false;
  return true;
}

Term ThreadPair::unknown(const Instruction& instruction, unsigned thread) {
  const bool shared = uniformity_.isUniform(&instruction) && inStep(instruction.getParent());
  const auto [known, fresh] = symbols_[shared ? 0 : thread].try_emplace(&instruction);
  if (fresh) known->second = terms_.symbol(model_.semantics.widthOf(instruction.getType()));
  return known->second;
}

Term ThreadPair::encodePhi(const llvm::PHINode& phi, unsigned thread) {
  if (flow_.isHeader(phi.getParent())) return encodeCounter(phi, thread);
  std::optional<Term> result;
  for (const auto [incoming, from] : llvm::zip(phi.incoming_values(), phi.blocks())) {
    if (!flow_.passesOn(from)) continue;
    const Term term = value(incoming, thread);
    result = result && *result != term ? terms_.select(arrives(from, phi.getParent(), thread), term, *result) : term;
  }
  return result ? *result : unknown(phi, thread);
}

/// A value that gains a fixed step each time round is its start plus the step times the loop's iteration.
Term ThreadPair::encodeCounter(const llvm::PHINode& phi, unsigned thread) {
  const llvm::Loop& loop = *flow_.loopOf(phi.getParent());
  const std::optional<UpdateChain> chain = additiveUpdate(phi, loop);
  if (!chain) return unknown(phi, thread);
  const Term start = value(phi.getIncomingValueForBlock(loop.getLoopPreheader()), thread);
  const Term step =
      stepOf(*chain, model_.semantics, [&](const llvm::Value* operand) { return value(operand, thread); });
  const auto [known, fresh] = symbols_[inStep(phi.getParent()) ? 0 : thread].try_emplace(&loop);
  if (fresh) known->second = iterationSymbol(loop, model_);
  const Term iteration = known->second;
  return terms_.add(start, terms_.binary(Op::Mul, terms_.resize(iteration, start.width), step));
}

Term ThreadPair::encodeLoad(const llvm::LoadInst& load, unsigned thread) {
  Term result;
  if (uniformity_.readsCommonMemory(load)) {
    const uint64_t memory = llvm::hash_combine(model_.memoryVersion(load), inStep(load.getParent()) ? 0 : thread);
    result = terms_.apply(memory, model_.semantics.widthOf(load.getType()), value(load.getPointerOperand(), thread));
  } else {
    result = unknown(load, thread);
  }
  return loads_[thread].emplace_back(&load, result).second;
}

Term ThreadPair::encodeSync(const SyncOp& op, unsigned thread) {
  const bool isKnown = uniformity_.scope() == Scope::Warp && inStep(op.call->getParent()) &&
                       (op.kind == SyncKind::ActiveMask || met_.contains(op.call));
  if (isKnown && op.isShuffle() && !uniformity_.isUniform(op.call) && !op.call->getType()->isStructTy()) {
    const Term source =
        model_.semantics.shuffleSource(op.kind, lane(thread), value(op.lane, thread), value(op.clamp, thread)).first;
    return terms_.apply(llvm::hash_value(op.call), 32, source);
  }
  if (isKnown && !op.isShuffle() && !op.call->getType()->isStructTy()) votes_.emplace_back(op, thread);
  return unknown(*op.call, thread);
}

/// States what the result that `thread` gets from a vote says about each of the two lanes.
void ThreadPair::constrainVote(const SyncOp& op, unsigned thread) {
  const BasicBlock* block = op.call->getParent();
  const Term result = unknown(*op.call, thread);
  const auto state = [&](Term fact) { facts_.push_back(terms_.either(!reaches(block, thread), fact)); };
  for (unsigned voter = 0; voter < 2; ++voter) {
    Term counts = reaches(block, voter);
    if (op.mask) counts = terms_.both(counts, model_.semantics.hasLane(value(op.mask, thread), lane(voter)));
    // The hardware may leave out of `__activemask()` any lane but the caller.
    if (!op.mask && voter != thread)
      counts = terms_.both(
          counts, terms_.either(terms_.equal(rank(0), rank(1)), model_.semantics.hasLane(result, lane(voter))));
    if (op.kind == SyncKind::MatchAny)
      counts = terms_.both(counts, terms_.equal(value(op.value, 0), value(op.value, voter == thread ? 0 : 1)));
    state(terms_.either(!counts, terms_.equal(result, value(op.call, voter))));
    if (op.kind == SyncKind::Ballot) counts = terms_.both(counts, value(op.value, voter));
    if (op.kind == SyncKind::Ballot || op.kind == SyncKind::MatchAny || op.kind == SyncKind::ActiveMask)
      state(terms_.equal(model_.semantics.hasLane(result, lane(voter)), counts));
  }
}

/// That the thread gets from `from`, a dominator or null for the start, to `to`.
Term ThreadPair::between(const BasicBlock* from, const BasicBlock* to, unsigned thread) {
  llvm::SmallVector<const BasicBlock*> choices;
  while (to != from && flow_.dominator(to)) {
    const BasicBlock* anchor = flow_.anchor(to);
    const bool certain = anchor && (!from || flow_.position(anchor) >= flow_.position(from));
    if (!certain) choices.push_back(to);
    to = certain ? anchor : flow_.dominator(to);
  }
  Term result = Term::truth(true);
  for (const BasicBlock* block : llvm::reverse(choices)) result = terms_.both(result, fromDominator(block, thread));
  return result;
}

Term ThreadPair::fromDominator(const BasicBlock* block, unsigned thread) {
  if (const auto known = entries_[thread].find(block); known != entries_[thread].end()) return known->second;
  Term result = Term::truth(false);
  for (const BasicBlock* from : predecessors(block))
    if (flow_.passesOn(from) && !flow_.isBackEdge(from, block))
      result = terms_.either(result, arrives(from, block, thread));
  return entries_[thread][block] = result;
}

/// That a thread at the dominator of `to` gets there from `from`.
Term ThreadPair::arrives(const BasicBlock* from, const BasicBlock* to, unsigned thread) {
  const Term path = between(flow_.dominator(to), from, thread);
  const llvm::Value* condition = conditionOf(from);
  return condition ? terms_.both(path, value(condition, thread).plus(from->getTerminator()->getSuccessor(0) != to))
                   : path;
}

}  // namespace warpsafe
