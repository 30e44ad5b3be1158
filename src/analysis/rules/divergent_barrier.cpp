#include "analysis/rules/rules.h"

namespace warpsafe {
namespace {

Finding wrongTotal(const Narrator& narrator, const Refutation& refutation) {
  const Hazard& hazard = refutation.hazard;
  const std::string count = std::to_string(hazard.detail);
  Finding finding = narrator.begin(Rule::DivergentBarrier, *hazard.at, "this barrier counts " + count + " threads");
  finding.message = "the threads that reach this named barrier do not add up to its count";
  if (hazard.exit) narrator.point(finding, *hazard.exit, "a warp that has returned does not count");
  finding.witness = {Narrator::thread(refutation, hazard.thread) +
                     (hazard.partner == hazard.thread
                          ? " waits for threads that never arrive"
                          : " completes the count, while " + Narrator::thread(refutation, hazard.partner) +
                                " waits at the same call")};
  finding.help =
      "give every `bar.sync` and `bar.arrive` on this barrier the number of threads that take part, in whole warps";
  return finding;
}

Finding wrongId(const Narrator& narrator, const Refutation& refutation) {
  const Hazard& hazard = refutation.hazard;
  const std::string id = std::to_string(hazard.detail);
  Finding finding = narrator.begin(Rule::DivergentBarrier, *hazard.at, "this names barrier " + id);
  finding.message = "a block has only the barriers 0 to 15";
  finding.witness = {Narrator::thread(refutation, hazard.thread) + " names barrier " + id};
  finding.help = "give each group of warps an id of its own from 1 to 15";
  return finding;
}

}  // namespace

Finding divergentBarrier(const Narrator& narrator, Cause cause) {
  const Refutation& first = *cause[0];
  const Hazard& hazard = first.hazard;
  if (hazard.fault == Fault::BarrierId) return wrongId(narrator, first);
  if (hazard.fault == Fault::BarrierTotal) return wrongTotal(narrator, first);

  Finding finding = narrator.begin(Rule::DivergentBarrier, *hazard.at, "only some threads reach this barrier");
  finding.message = "threads of one block disagree on reaching this barrier";
  narrator.pointAtParting(finding, hazard, "the threads");
  for (const Refutation* other : cause.drop_front())
    narrator.point(finding, *other->hazard.at, "only some reach this call, too");
  const bool reachesOther = llvm::any_of(cause, [](const Refutation* each) { return each->hazard.reachesOther; });
  finding.level = reachesOther ? Level::Error : Level::Warning;
  finding.witness = {
      Narrator::thread(first, hazard.thread) + " waits at the barrier" + Narrator::variables(hazard, false),
      Narrator::thread(first, hazard.partner) + " skips it" + Narrator::variables(hazard, true)};
  const bool isRagged = hazard.other && narrator.model().flow.steersLoop(hazard.other->getParent());
  finding.help = isRagged
                     ? "keep every thread in the loop: let a finished one skip its own work under a flag, and leave "
                       "together on `__syncthreads_or`"
                     : "close the branch before the barrier and reopen it after, so that the whole block reaches it";
  return finding;
}

}  // namespace warpsafe
