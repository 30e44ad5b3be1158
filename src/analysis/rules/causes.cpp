#include "analysis/rules/rules.h"

namespace warpsafe {
namespace {

enum class Family { Barrier, WarpCall, Race, Contents };

Family familyOf(const Hazard& hazard) {
  return hazard.fault <= Fault::BarrierTotal     ? Family::Barrier
         : hazard.fault <= Fault::UnmaskedSource ? Family::WarpCall
         : hazard.fault <= Fault::WarpRace       ? Family::Race
                                                 : Family::Contents;
}

bool haveOneCause(const Narrator& narrator, const Hazard& a, const Hazard& b) {
  const auto sameLine = [&](const llvm::Instruction* x, const llvm::Instruction* y) {
    return x && y && narrator.locate(*x).isOnLineOf(narrator.locate(*y));
  };
  if (a.isSkip() && b.isSkip() && sameLine(a.other, b.other)) return true;
  if (!a.concernsBuffer() && !b.concernsBuffer())
    return sameLine(a.at, b.at) || (a.fault == b.fault && !a.isSkip() && a.detail == b.detail);
  if (familyOf(a) != familyOf(b)) return false;
  // One wrong index or size both overruns a buffer and leaves slots of it unwritten.
  if (familyOf(a) == Family::Contents)
    return a.subject == b.subject || sameLine(a.at, b.at) || a.at->getParent() == b.at->getParent() ||
           (a.exit && a.exit == b.exit);
  // One missing barrier makes every race between the two barriers around it.
  return a.since == b.since || sameLine(a.at, b.at) || sameLine(a.other, b.other) || sameLine(a.at, b.other) ||
         sameLine(a.other, b.at);
}

}  // namespace

std::vector<std::vector<const Refutation*>> groupByCause(const Narrator& narrator,
                                                         llvm::ArrayRef<Refutation> refutations) {
  std::vector<std::vector<const Refutation*>> causes;
  for (const Refutation& refutation : refutations) {
    std::vector<const Refutation*> joined;
    std::erase_if(causes, [&](const std::vector<const Refutation*>& cause) {
      const bool isSame = llvm::any_of(
          cause, [&](const Refutation* known) { return haveOneCause(narrator, known->hazard, refutation.hazard); });
      if (isSame) llvm::append_range(joined, cause);
      return isSame;
    });
    joined.push_back(&refutation);
    causes.push_back(std::move(joined));
  }
  // The block's fault comes before the warp's and an overrun before an unwritten slot, since one repair mends both.
  for (std::vector<const Refutation*>& cause : causes)
    std::ranges::sort(cause, {}, [&](const Refutation* each) {
      const Hazard& hazard = each->hazard;
      const unsigned place = hazard.concernsBuffer() ? 0 : narrator.model().flow.position(hazard.at->getParent());
      return std::tuple(
          familyOf(hazard) != Family::Barrier && hazard.fault != Fault::Race && hazard.fault != Fault::Overrun, place,
          each);
    });
  return causes;
}

Finding explain(const Narrator& narrator, Cause cause) {
  const Family family = familyOf(cause[0]->hazard);
  const auto rule = cause[0]->hazard.fault == Fault::Overrun ? badAccess
                    : family == Family::Barrier              ? divergentBarrier
                    : family == Family::WarpCall             ? warpMask
                    : family == Family::Race                 ? race
                                                             : uninitShared;
  Finding finding = rule(narrator, cause);
  narrator.describeLaunch(finding, *cause[0]);
  finding.picture = pictureOf(narrator, *cause[0]);
  return finding;
}

}  // namespace warpsafe
