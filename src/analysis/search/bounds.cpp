#include "analysis/search/bounds.h"

namespace warpsafe {
namespace {

/// An index is most likely to fit where sizes are small.
constexpr uint64_t kSmall = 4;

/// That none of the first few conditions holds, and none of the last: those are the threads at the edges.
std::vector<Term> negatedSample(llvm::ArrayRef<Term> conditions) {
  constexpr size_t kSample = 4;
  std::vector<Term> negated;
  for (const Term each : llvm::concat<const Term>(conditions.take_front(kSample), conditions.take_back(kSample)))
    negated.push_back(!each);
  return negated;
}

}  // namespace

Bounds::Duty Bounds::dutyOf(const llvm::Instruction& access) {
  if (const auto known = duties_.find(&access); known != duties_.end()) return known->second;
  const Bounding bounding = model_.indexSources->of(access);
  const Sources sources = bounding.ofAll();
  const BlockSize blockSize = model_.instance.blockSize;
  const auto* overruns = proof_.overruns().find(&access);
  const bool isFixed = !sources.openSize && !sources.lostSize && blockSize == BlockSize::Settled;
  if (bounding.isUpToData()) return isFixed && overruns != proof_.overruns().end() ? Duty::Demanded : Duty::Assumed;
  // In `if (t < counts[b]) s[t]` the index is not from data, but its author may well know the counts to be small.
  if (sources.data || sources.lostSize || blockSize == BlockSize::Lost) return Duty::Doubtful;
  if (isFixed) return Duty::Demanded;
  // The proof did not get this far, so nothing guides the search.
  if (overruns == proof_.overruns().end()) return Duty::Doubtful;
  if (blockSize == BlockSize::Open && proof_.fitsSomeShape(access)) return Duty::Assumed;
  if (!bounding.ofLimits().openSize && noSizeFits(overruns->second)) {
    alwaysOutside_.insert(&access);
    return duties_[&access] = Duty::Demanded;
  }
  return duties_[&access] = lookForRoom(access, overruns->second);
}

/// Whether some index is outside under every size. Then only data, or the block's place in the grid, can spare it.
bool Bounds::noSizeFits(const BlockProof::Overruns& overruns) {
  return llvm::all_of(overruns.risks, [&](const BlockProof::Risk& risk) {
    return solver_.check(model_.terms, negatedSample(risk.unguarded), risk.facts).isImpossible();
  });
}

Bounds::Duty Bounds::lookForRoom(const llvm::Instruction& access, const BlockProof::Overruns& overruns) {
  if (fitting_.contains(&access)) return Duty::Assumed;
  if (!trials_) trials_.emplace(model_, solver_);
  const Answer room = askForRoom(overruns);
  Lead lead;
  lead.model = room.model;
  if (room.isPossible()) attempt(trials_->fromLead(lead, InputData::Style::Small));
  tryEverydaySizes(access);
  if (fitting_.contains(&access)) return Duty::Assumed;
  if (room.kind == Answer::Unknown) return Duty::Doubtful;
  return room.isPossible() && !overrunning_.contains(&access) ? Duty::Assumed : Duty::Demanded;
}

/// For sizes under which the access is made, and the first and last threads that might overrun do not.
Answer Bounds::askForRoom(const BlockProof::Overruns& overruns) {
  const BlockProof::Risk& risk = overruns.risks.front();
  std::vector<Term> goals = negatedSample(risk.conditions);
  goals.push_back(overruns.isMade);
  Model hint;
  for (const llvm::Argument* size : trials_->sizes()) hint[model_.hostValue(size)->node] = kSmall;
  Answer answer = solver_.check(model_.terms, goals, risk.facts, hint);
  if (answer.isPossible()) answer.model = model_.modest(solver_, goals, risk.facts, std::move(answer.model));
  return answer;
}

void Bounds::tryEverydaySizes(const llvm::Instruction& access) {
  /// One value for the sizes that the launch computes its shared memory from, and one for the others.
  struct Wish {
    uint64_t ofMemory, others;
  };
  constexpr std::array<Wish, 7> kWishes{
      {{kSmall, kSmall}, {256, 256}, {64, kSmall}, {4096, kSmall}, {1, 1}, {32, 32}, {4096, 4096}}};
  const ValueSet ofMemory = dependenciesOf(model_.instance.sharedBytes());
  for (; nextWish_ < kWishes.size() && !fitting_.contains(&access); ++nextWish_) {
    Trials::Wish wish{.size = kWishes[nextWish_].others};
    for (const llvm::Argument* size : trials_->sizes())
      if (ofMemory.contains(size)) wish.values[model_.hostValue(size)->node] = kWishes[nextWish_].ofMemory;
    attempt(trials_->fromWish(wish));
  }
}

void Bounds::attempt(const std::optional<Scenario>& scenario) {
  if (!scenario) return;
  llvm::DenseSet<const llvm::Instruction*> reached, outside;
  for (const Scenario& block : trials_->firstAndLastBlock(*scenario)) {
    const Outcome outcome = simulator_.run(block);
    if (outcome.invalid) return;
    reached.insert_range(llvm::make_first_range(outcome.reached));
    outside.insert_range(llvm::make_first_range(outcome.overruns));
  }
  overrunning_.insert_range(outside);
  for (const llvm::Instruction* access : reached)
    if (!outside.contains(access)) fitting_.insert(access);
}

}  // namespace warpsafe
