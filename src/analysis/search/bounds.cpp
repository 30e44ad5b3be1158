#include "analysis/search/bounds.h"

namespace warpsafe {
namespace {

/// An index is most likely to fit where sizes are small.
constexpr uint64_t kSmall = 4;

}  // namespace

Bounds::Duty Bounds::dutyOf(const llvm::Instruction& access) {
  if (const auto known = duties_.find(&access); known != duties_.end()) return known->second;
  const Bounding bounding = model_.indexSources->of(access);
  const BlockSize blockSize = model_.instance.blockSize;
  if (bounding.byData) return Duty::Assumed;
  if (bounding.byLostSize || blockSize == BlockSize::Lost) return Duty::Doubtful;
  if (!bounding.byOpenSize && blockSize == BlockSize::Settled) return Duty::Demanded;
  const auto* overruns = proof_.overruns().find(&access);
  // The proof did not get this far, so nothing guides the search.
  if (overruns == proof_.overruns().end()) return Duty::Doubtful;
  if (blockSize == BlockSize::Open && proof_.fitsSomeShape(access)) return Duty::Assumed;
  return duties_[&access] = lookForRoom(access, overruns->second);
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
  constexpr size_t kSample = 4;
  const BlockProof::Risk& risk = overruns.risks.front();
  std::vector<Term> goals{overruns.isMade};
  const llvm::ArrayRef<Term> conditions = risk.conditions;
  for (const Term outside : llvm::concat<const Term>(conditions.take_front(kSample), conditions.take_back(kSample)))
    goals.push_back(!outside);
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
