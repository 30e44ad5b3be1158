#include "repair/batch.h"

namespace warpsafe::repair {
namespace {

using Cures = std::map<std::string, Proposal>;

constexpr size_t kFewKernels = 3;

/// What comes of the chosen edits of all the proposals, if nothing is worse for them.
std::optional<State> tryTogether(Trials& trials, const State& start, const Cures& cures, Edits Proposal::* chosen) {
  Edits edits;
  for (const auto& [kernel, proposal] : cures) edits += proposal.*chosen;
  const std::optional<Overlay> overlay = applied(start.overlay, edits);
  if (!overlay || trials.left == 0) return std::nullopt;
  --trials.left;
  std::optional<Diagnosis> found = trials.run(*overlay);
  if (!found || !decidesAsMuch(*found, start.diagnosis)) return std::nullopt;
  const auto harmsAnother = [&](const Fault& fault) {
    return !cures.contains(fault.kernel) && isNew(fault, *found, start.diagnosis);
  };
  if (llvm::any_of(found->faults, harmsAnother)) return std::nullopt;
  return State{*overlay, std::move(*found)};
}

bool hasFault(const State& state, const std::string& kernel) {
  return llvm::any_of(state.diagnosis.faults, [&](const Fault& fault) { return fault.kernel == kernel; });
}

/// Whether the kernel has no fault in `state`, and its buffers are proved if its proposal relies on that.
bool isCured(const State& state, const State& start, const std::string& kernel, const Proposal& proposal) {
  const Fault& old = *std::ranges::find(start.diagnosis.faults, kernel, &Fault::kernel);
  return !hasFault(state, kernel) && (!proposal.needsProof || provesBuffers(state.diagnosis, old.functions));
}

bool collides(const Proposal& proposal, const Cures& cures) {
  const auto overlap = [](const Edit& a, const Edit& b) {
    return a.file == b.file && a.begin <= b.end && b.begin <= a.end;
  };
  for (const auto& [kernel, other] : cures)
    for (const Edit& edit : other.edits)
      if (llvm::any_of(proposal.edits, [&](const Edit& own) { return overlap(own, edit); })) return true;
  return false;
}

/// `known`, and with them the proposal of this rank of each other kernel, as far as it passes its probe.
Cures candidatesOf(Trials& trials, const State& start, Cures known, size_t rank) {
  Cures probed;
  for (const Fault& fault : start.diagnosis.faults) {
    if (known.contains(fault.kernel) || rank >= fault.proposals.size()) continue;
    const Proposal& proposal = fault.proposals[rank];
    if (collides(proposal, known) || !applied(start.overlay, proposal.edits)) continue;
    known.emplace(fault.kernel, proposal);
    if (!proposal.probe.empty()) probed.emplace(fault.kernel, proposal);
  }
  const std::optional<State> state =
      probed.empty() ? std::nullopt : tryTogether(trials, start, probed, &Proposal::probe);
  for (const auto& [kernel, proposal] : probed)
    if (!state || !isCured(*state, start, kernel, proposal)) known.erase(kernel);
  return known;
}

}  // namespace

Batch repairAtOnce(Trials& trials, const State& start) {
  std::set<std::string> faulty;
  for (const Fault& fault : start.diagnosis.faults) faulty.insert(fault.kernel);
  Cures cures;
  for (size_t rank = 0; rank < kBreadth && faulty.size() > cures.size() + kFewKernels; ++rank) {
    Cures candidates = candidatesOf(trials, start, cures, rank);
    if (candidates.size() == cures.size()) continue;
    const std::optional<State> state = tryTogether(trials, start, candidates, &Proposal::edits);
    if (!state) break;
    std::erase_if(candidates, [&](const auto& each) { return !isCured(*state, start, each.first, each.second); });
    cures = std::move(candidates);
  }
  std::optional<State> state = cures.empty() ? std::nullopt : tryTogether(trials, start, cures, &Proposal::edits);
  const auto isStillFaulty = [&](const auto& each) { return !isCured(*state, start, each.first, each.second); };
  if (!state || llvm::any_of(cures, isStillFaulty) || !trials.objectionTo(*state, start).empty()) return {};
  return {std::move(cures), std::move(*state)};
}

}  // namespace warpsafe::repair
