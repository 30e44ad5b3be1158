#include "repair/repair.h"

#include <llvm/ADT/StringExtras.h>

#include "repair/batch.h"

namespace warpsafe::repair {
namespace {

constexpr size_t kMostSteps = 6;

/// Looks for a few rewrites after which one kernel has no fault, and the rest of the file is no worse off.
class Search {
 public:
  Search(Trials& trials, const State& start, std::string kernel)
      : trials_(trials), start_(start), kernel_(std::move(kernel)) {}

  /// Why there is no repair: what the last trial showed, and what kept another rewrite from being tried.
  std::string refusal() const {
    if (objection_.empty() && declined_.empty()) return "no rewrite is sure to keep what the kernel computes";
    return objection_ + (objection_.empty() || declined_.empty() ? "" : "; and ") + declined_;
  }

  std::optional<State> from(const State& state) {
    const Fault& fault = *openFault(state.diagnosis);
    if (declined_.empty()) declined_ = fault.refusal;
    if (state.summaries.size() == kMostSteps) return std::nullopt;
    for (llvm::ArrayRef<Proposal> rest = fault.proposals; !rest.empty();
         rest = rest.drop_front(std::min(rest.size(), kBreadth))) {
      std::vector<State> partial;
      for (const Proposal& proposal : rest.take_front(kBreadth)) {
        std::optional<State> next = attempt(state, fault, proposal);
        const Fault* open = next ? openFault(next->diagnosis) : nullptr;
        if (next && !open && stands(*next)) return next;
        if (open &&
            (open->signature != fault.signature || next->diagnosis.faults.size() < state.diagnosis.faults.size()))
          partial.push_back(std::move(*next));
      }
      for (const State& each : partial)
        if (std::optional<State> done = from(each)) return done;
    }
    return std::nullopt;
  }

 private:
  /// The first fault that is the kernel's, or is new.
  const Fault* openFault(const Diagnosis& diagnosis) const {
    for (const Fault& fault : diagnosis.faults)
      if (fault.kernel == kernel_ || isNew(fault, diagnosis, start_.diagnosis)) return &fault;
    return nullptr;
  }

  std::optional<State> attempt(const State& state, const Fault& fault, const Proposal& proposal) {
    const std::optional<Overlay> overlay = applied(state.overlay, proposal.edits);
    if (!overlay || *overlay == state.overlay || !tried_.insert(*overlay).second) return std::nullopt;
    if (trials_.left == 0) return std::nullopt;
    --trials_.left;
    if (!proposal.probe.empty()) {
      const std::optional<Overlay> probe = applied(state.overlay, proposal.probe);
      const std::optional<Diagnosis> found = probe ? trials_.run(*probe) : std::nullopt;
      objection_ = "other threads may read the slots that an idle thread no longer fills";
      if (!found || openFault(*found) || !provesBuffers(*found, fault.functions)) return std::nullopt;
    }
    std::optional<Diagnosis> diagnosis = trials_.run(*overlay);
    objection_ = "none of the rewrites that were tried passes the check";
    if (!diagnosis) return std::nullopt;
    State next{*overlay, std::move(*diagnosis), state.summaries + std::vector{proposal.summary}, state.toProve};
    if (proposal.needsProof) next.toProve.insert(fault.functions.begin(), fault.functions.end());
    return next;
  }

  bool stands(const State& state) {
    objection_ = trials_.objectionTo(state, start_);
    return objection_.empty();
  }

  Trials& trials_;
  const State& start_;
  std::string kernel_;
  std::set<Overlay> tried_;
  std::string objection_, declined_;
};

Repair repairBetween(const State& before, const State& after) {
  std::vector<std::string> summaries = after.summaries;
  summaries.erase(llvm::unique(summaries), summaries.end());
  Repair repair{.summary = llvm::join(summaries, "; ")};
  for (const auto& [path, text] : after.overlay)
    repair.hunks += hunksBetween(path, textOf(path, before.overlay).value_or(""), text);
  return repair;
}

}  // namespace

llvm::Expected<std::vector<Outcome>> repairFile(Unit& unit, const Options& options) {
  State state{.overlay = unit.overlay};
  if (llvm::Error error = diagnose(unit, options).moveInto(state.diagnosis)) return error;
  std::map<std::string, Outcome> outcomes;
  for (const Fault& fault : state.diagnosis.faults) outcomes[fault.kernel].causes.emplace_back(fault.rule, fault.cause);
  Trials forAll(unit, options, options.trialsPerFile);
  Batch batch = repairAtOnce(forAll, state);
  for (const auto& [kernel, proposal] : batch.cures)
    outcomes[kernel].repair = repairBetween(
        state,
        {.overlay = applied(state.overlay, proposal.edits).value_or(Overlay()), .summaries = {proposal.summary}});
  if (options.accumulates && !batch.cures.empty()) state = std::move(batch.state);

  std::vector<Outcome> all;
  for (auto& [kernel, outcome] : outcomes) {
    const auto first = std::ranges::find(state.diagnosis.faults, kernel, &Fault::kernel);
    if (!batch.cures.contains(kernel) && first == state.diagnosis.faults.end()) {
      outcome.repair.summary = "the repair of another kernel cures this too";
    } else if (!batch.cures.contains(kernel)) {
      const unsigned share = std::min(forAll.left, options.trialsPerKernel);
      Trials trials(unit, options, share);
      Search search(trials, state, kernel);
      std::optional<State> repaired = search.from(state);
      forAll.left -= share - trials.left;
      if (repaired)
        outcome.repair = repairBetween(state, *repaired);
      else
        outcome.refusal = search.refusal() + (first->choices.empty() ? "" : "\nchoices: " + first->choices);
      if (repaired && options.accumulates) state = {std::move(repaired->overlay), std::move(repaired->diagnosis)};
    }
    outcome.repair.kernel = kernel;
    all.push_back(std::move(outcome));
  }
  unit.overlay = std::move(state.overlay);
  return all;
}

void attach(const std::vector<Outcome>& outcomes, Report& report) {
  for (const Outcome& outcome : outcomes) {
    Repair repair = outcome.repair;
    for (Finding& finding : report.findings)
      if (!repair.summary.empty() && finding.repair.summary.empty() &&
          llvm::is_contained(outcome.causes, std::pair(finding.rule, finding.cause)))
        finding.repair = std::exchange(
            repair, {.summary = "the repair of this kernel's other finding cures this too", .kernel = repair.kernel});
  }
}

}  // namespace warpsafe::repair
