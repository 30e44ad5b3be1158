#include "analysis/simulation/outcome.h"

namespace warpsafe {

bool Outcome::has(Fault fault, const llvm::Instruction* at, const llvm::Instruction* other) const {
  return llvm::any_of(
      hazards, [&](const Hazard& known) { return known.fault == fault && known.at == at && known.other == other; });
}

bool Outcome::isHopeless(Subject subject) const {
  const auto* known = risks.find(subject);
  return doubts.contains(subject) || (known != risks.end() && known->second.back().isTrue());
}

void Outcome::add(const Hazard& hazard) {
  constexpr size_t kMaxHazards = 100, kMaxRisks = 20'000;
  if (hazard.when.isFalse()) return;
  if ((hazard.when.isTrue() || hazard.isNote()) && hazards.size() < kMaxHazards &&
      !has(hazard.fault, hazard.at, hazard.other))
    hazards.push_back(hazard);
  if (hazard.isNote()) return;
  if (hazard.fault == Fault::Overrun) overruns[hazard.at].subject = hazard.subject;
  std::vector<Term>& known = hazard.fault == Fault::Overrun ? overruns[hazard.at].conditions : risks[hazard.subject];
  if (!known.empty() && (known.back() == hazard.when || known.back().isTrue())) return;
  known.push_back(known.size() < kMaxRisks ? hazard.when : Term::truth(true));
}

}  // namespace warpsafe
