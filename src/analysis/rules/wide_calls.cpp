#include "analysis/rules/wide_calls.h"

#include "kernel/library_waits.h"

namespace warpsafe {

static std::string times(unsigned count) {
  return count == 0 ? "never" : count == 1 ? "once" : std::to_string(count) + " times";
}

Finding absence(const Narrator& narrator, llvm::ArrayRef<Absence> absences) {
  const Absence& first = absences.front();
  const Refutation& refutation = first.refutation;
  Finding finding;
  if (isGridBarrier(*first.call)) {
    finding = narrator.begin(Rule::DivergentBarrier, *first.call, "only some blocks reach this barrier");
    finding.message = "the blocks of the grid disagree on reaching this barrier";
    finding.witness = {narrator.block(refutation.scenario) + " reaches it " + times(first.made),
                       narrator.block(first.otherBlock) + " reaches it " + times(first.madeByPartner)};
    finding.help = "let every block go round as often as the busiest one, and guard only its work";
  } else {
    finding = narrator.begin(Rule::WarpMask, *first.call, "this takes all 128 threads of a warpgroup");
    finding.message = "only part of a warpgroup makes this call";
    finding.witness = {
        Narrator::thread(refutation, refutation.hazard.thread) + " makes it " + times(first.made),
        Narrator::thread(refutation, refutation.hazard.partner) + " makes it " + times(first.madeByPartner)};
    finding.help = "branch on `threadIdx.x / 128`, so that the four warps of a warpgroup take the same way to it";
  }
  for (const Absence& other : absences.drop_front()) narrator.point(finding, *other.call, "the same holds here");
  narrator.describeLaunch(finding, refutation);
  return finding;
}

Finding masklessCalls(const Narrator& narrator, llvm::ArrayRef<const llvm::Instruction*> calls) {
  Finding finding = narrator.begin(Rule::WarpMask, *calls.front(), "this call has no mask");
  finding.message = "a shuffle or vote from before sm_70 does not say which lanes take part";
  for (const llvm::Instruction* other : calls.drop_front()) narrator.point(finding, *other, "nor has this one");
  finding.witness = {"from sm_70 on, any lane may make the call without the others"};
  finding.help = "use its `_sync` form, with the mask of the lanes that make the call";
  return finding;
}

}  // namespace warpsafe
