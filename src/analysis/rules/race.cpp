#include "analysis/rules/rules.h"

namespace warpsafe {
namespace {

/// Where two accesses stand in the innermost function that leads to both. That is where a barrier is missing.
std::pair<Location, Location> inCommonCaller(const Narrator& narrator, const llvm::Instruction& first,
                                             const llvm::Instruction& second) {
  std::vector<Location> a = narrator.sources().chain(first), b = narrator.sources().chain(second);
  if (a.empty() || b.empty()) return {narrator.locate(first), narrator.locate(second)};
  for (; a.size() > 1 && b.size() > 1 && a.back() == b.back(); b.pop_back()) a.pop_back();
  return {a.back(), b.back()};
}

}  // namespace

Finding race(const Narrator& narrator, Cause cause) {
  constexpr size_t kMaxLabels = 14;
  const Refutation& first = *cause[0];
  const Hazard& hazard = first.hazard;
  const bool inOneWarp = hazard.fault == Fault::WarpRace;
  const std::string element = narrator.element(hazard);
  const auto tell = [&](unsigned thread, const llvm::Instruction& access) {
    return Narrator::thread(first, thread) + " " + narrator.verbOf(access) + " " + element;
  };
  const std::string earlier = tell(hazard.partner, *hazard.other), later = tell(hazard.thread, *hazard.at);
  const auto [from, to] = inCommonCaller(narrator, *hazard.other, *hazard.at);

  Finding finding = narrator.begin(inOneWarp ? Rule::WarpRace : Rule::SharedRace, *hazard.at, later);
  finding.cause = to;
  const bool isOwnCopy = hazard.thread == hazard.partner;
  finding.message = (isOwnCopy   ? "a thread races with its own asynchronous copy into `"
                     : inOneWarp ? "lanes of one warp race on `"
                                 : "threads of different warps race on `") +
                    narrator.bufferName(hazard.subject) + "`";
  narrator.point(finding, *hazard.other, earlier, Role::Rival);
  for (const Refutation* other : cause.drop_front()) {
    for (const llvm::Instruction* access : {other->hazard.other, other->hazard.at}) {
      const auto isOnLine = [at = narrator.locate(*access)](const Label& label) { return label.at.isOnLineOf(at); };
      if (finding.related.size() < kMaxLabels && !isOnLine(finding.primary) && llvm::none_of(finding.related, isOnLine))
        narrator.point(finding, *access, "this access races too");
    }
  }
  finding.witness = {earlier, later + ", and nothing orders the two"};

  const Flow& flow = narrator.model().flow;
  const llvm::BasicBlock *before = hazard.other->getParent(), *after = hazard.at->getParent();
  const bool wrapsAround =
      before == after ? hazard.at->comesBefore(hazard.other) : flow.position(after) < flow.position(before);
  const std::string barrier = inOneWarp ? "`__syncwarp()`" : "`__syncthreads()`";
  const std::string lines = "after line " + std::to_string(from.line) + " and before line " + std::to_string(to.line);
  if (narrator.verbOf(*hazard.other).starts_with("async") && isOwnCopy)
    finding.help = "wait for the copy " + lines;
  else if (narrator.verbOf(*hazard.other).starts_with("async"))
    finding.help = "wait for the copy and then call " + barrier + ", " + lines;
  else if (hazard.at == hazard.other)
    finding.help =
        "let one thread write each slot, or use an atomic; if the writes belong to different iterations, put " +
        barrier + " between them";
  else if (from.isOnLineOf(to) && !wrapsAround)
    finding.help = "read into a variable, call " + barrier + ", and then write";
  else
    finding.help = "call " + barrier + " " + lines + (wrapsAround ? " of the next iteration" : "") + ", where " +
                   (inOneWarp ? "all the lanes of its mask" : "all threads") + " reach it";
  return finding;
}

}  // namespace warpsafe
