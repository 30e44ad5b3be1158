#include "analysis/search/block_proof.h"

#include "analysis/search/shapes.h"

namespace warpsafe {

BlockProof::BlockProof(KernelModel& model, Solver& solver, Simulator& simulator, llvm::ArrayRef<Shape> shapes)
    : model_(model), solver_(solver) {
  constexpr uint64_t kBudget = 12'000'000;
  if (shapes.empty()) failure_ = "the block's shape is not known; `--block` gives it";
  uint64_t spent = 0;
  for (const Shape& shape : shapes) {
    const Outcome outcome = simulator.run({.shape = shape, .budget = kBudget - std::min(spent, kBudget)});
    spent += outcome.work;
    if (outcome.invalid) continue;
    absorb(shape, outcome);
    if (!failure_.empty()) return;
  }
}

void BlockProof::absorb(const Shape& shape, const Outcome& outcome) {
  failure_ = outcome.abandoned;
  doubts_.insert_range(outcome.doubts);
  if (!troubledShape_ && !(outcome.risks.empty() && outcome.doubts.empty())) troubledShape_ = shape;
  for (const Hazard& hazard : outcome.hazards) {
    if (hazard.fault == Fault::SameValue) notes_.push_back(hazard);
    // Once threads have failed to meet, the rest of the run shows nothing.
    if (!hazard.concernsBuffer() && hazard.at && hazard.fault < Fault::AbsentSource)
      failure_ = "an earlier call may not be made by all its threads";
  }
  for (const auto& [subject, conditions] : outcome.risks) {
    Risk risk{Term::truth(false), model_.facts};
    llvm::append_range(risk.facts, outcome.facts);
    risk.facts.push_back(hasShape(model_, shape));
    for (const Term condition : conditions) risk.when = model_.terms.either(risk.when, condition);
    risks_[subject].push_back(std::move(risk));
  }
}

Answer BlockProof::weigh(Subject subject) {
  if (!obstacle(subject).empty()) return {};
  for (const Risk& risk : risks_.lookup(subject)) {
    Answer answer = solver_.check(model_.terms, risk.when, risk.facts);
    if (answer.isPossible()) answer.model = model_.modest(solver_, risk.when, risk.facts, std::move(answer.model));
    if (!answer.isImpossible()) return answer;
  }
  return {Answer::Impossible};
}

}  // namespace warpsafe
