#include "analysis/search/block_proof.h"

#include "analysis/logic/families.h"
#include "analysis/model/dependence.h"
#include "analysis/search/shapes.h"
#include "kernel/memory_op.h"

namespace warpsafe {

namespace {

/// That the sizes which shared offsets are sums and products of are small, as they are if accesses stay in their
/// buffers.
std::vector<Term> sizesInOffsets(KernelModel& model) {
  llvm::SmallVector<const llvm::Value*> pointers;
  for (const llvm::BasicBlock* block : model.flow.blocks())
    for (const llvm::Instruction& instruction : *block)
      for (const MemoryOp& op : memoryOpsOf(instruction))
        if (model.objects.onlyPointsTo(op.pointer, Objects::Space::Shared)) pointers.push_back(op.pointer);
  const auto onlyGrows = [&](const llvm::Instruction& each) {
    using llvm::Instruction;
    return llvm::is_contained<unsigned>(
        {Instruction::GetElementPtr, Instruction::Add, Instruction::Mul, Instruction::SExt, Instruction::ZExt},
        each.getOpcode());
  };
  std::vector<Term> facts;
  for (const llvm::Value* part : dependenciesOf(pointers, onlyGrows)) {
    const std::optional<Term> size = part->getType()->isIntegerTy() ? model.hostValue(part) : std::nullopt;
    if (size && size->width >= 32)
      facts.push_back(model.terms.binary(Op::ULt, size->plus(kMaxSharedBytes), 2 * kMaxSharedBytes));
  }
  return facts;
}

}  // namespace

BlockProof::BlockProof(KernelModel& model, Solver& solver, Simulator& simulator, llvm::ArrayRef<Shape> shapes)
    : model_(model), solver_(solver) {
  constexpr uint64_t kBudget = 10'000'000;
  if (shapes.empty()) failure_ = "the block's shape is not known; `--block` gives it";
  uint64_t spent = 0;
  bool unrollingHelps = true;
  bool alwaysFails = !shapes.empty();
  for (const Shape& shape : shapes) {
    const auto run = [&](bool unrollsReads) {
      const uint64_t left = kBudget - std::min(spent, kBudget);
      Outcome outcome =
          simulator.run({.shape = shape, .unrollsReads = unrollsReads, .budget = unrollsReads ? left / 3 : left});
      spent += outcome.work;
      return outcome;
    };
    Outcome outcome = run(false);
    if (unrollingHelps && !outcome.isClear() && outcome.couldUnroll && outcome.hazards.empty()) {
      Outcome unrolled = run(true);
      unrollingHelps = unrolled.isClear();
      if (unrollingHelps) outcome = std::move(unrolled);
    }
    if (outcome.invalid) continue;
    alwaysFails = false;
    absorb(shape, outcome);
    if (!failure_.empty()) return;
  }
  if (alwaysFails) failure_ = "some thread of every block fails an assertion or traps";
}

void BlockProof::absorb(const Shape& shape, const Outcome& outcome) {
  failure_ = outcome.abandoned;
  doubts_.insert_range(outcome.doubts);
  if (!troubledShape_ && !outcome.isClear()) troubledShape_ = shape;
  for (const Hazard& hazard : outcome.hazards) {
    if (hazard.isNote()) notes_.push_back(hazard);
    // Once threads have failed to meet, the rest of the run shows nothing.
    if (!hazard.concernsBuffer() && hazard.at && hazard.fault < Fault::AbsentSource)
      failure_ = "an earlier call may not be made by all its threads";
  }
  std::vector<Term> facts = model_.facts;
  llvm::append_range(facts, outcome.facts);
  facts.push_back(hasShape(model_, shape));
  for (const auto& [subject, conditions] : outcome.risks) {
    Risk& risk = risks_[subject].emplace_back(shape, conditions, facts);
    if (!llvm::isa<llvm::Instruction>(subject)) llvm::append_range(risk.facts, sizesInOffsets(model_));
  }
  for (const auto& [access, overrun] : outcome.overruns)
    overruns_.try_emplace(access, overrun.subject, outcome.reached.at(access))
        .first->second.risks.push_back({shape, overrun.conditions, facts, overrun.unguarded});
  for (const auto& [access, guard] : outcome.reached)
    if (!outcome.overruns.contains(access)) fitting_.insert(access);
  trustsData_.insert_range(outcome.trustsData);
}

void BlockProof::demandInside(const llvm::Instruction& access) {
  const Overruns& overruns = overruns_.find(&access)->second;
  llvm::append_range(risks_[overruns.subject], overruns.risks);
  if (!troubledShape_) troubledShape_ = overruns.risks.front().shape;
}

Answer BlockProof::weigh(Subject subject) {
  if (!obstacle(subject).empty()) return {};
  // Several small questions are easier than one large one, and their answers serve again.
  constexpr size_t kMaxQuestions = 40;
  Terms& terms = model_.terms;
  for (const Risk& risk : risks_.lookup(subject)) {
    const std::vector<Term> members = condense(terms, risk.conditions);
    const size_t batch = llvm::divideCeil(members.size(), kMaxQuestions);
    for (size_t first = 0; first < members.size(); first += batch) {
      Term when = Term::truth(false);
      for (const Term member : llvm::ArrayRef(members).drop_front(first).take_front(batch))
        when = terms.either(when, member);
      Answer answer = solver_.check(terms, when, risk.facts);
      if (answer.isPossible()) answer.model = model_.modest(solver_, when, risk.facts, std::move(answer.model));
      if (!answer.isImpossible()) return answer;
    }
  }
  return {Answer::Impossible};
}

}  // namespace warpsafe
