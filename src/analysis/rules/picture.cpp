#include "analysis/rules/rules.h"

namespace warpsafe {
namespace {

using enum Picture::Part;
using Parties = std::vector<Picture::Party>;

/// A warp call concerns one warp, and the others may be anywhere.
Parties meetingOf(const Hazard& hazard) {
  const SyncOp op = *syncOpOf(*hazard.at);
  Parties parties = {{Present, op.isBarrier() ? "waits at the barrier" : "makes the call"},
                     {Missing, op.isBarrier() ? "goes on without it" : "is in the mask, and goes on without it"},
                     {Missing, "waits at another call"},
                     {Missing, hazard.fault == Fault::DifferentMask ? "makes it with another mask"
                                                                    : "makes the call, and is not in this mask"},
                     {Gone, "has returned"}};
  for (const auto [thread, where] : llvm::enumerate(hazard.whereabouts)) {
    const bool isNamed = op.isBarrier() || (hazard.detail >> thread % kWarpSize & 1) != 0;
    if ((op.isWarpCall() || (hazard.fault == Fault::SkippedBarrier && op.count)) &&
        thread / kWarpSize != hazard.thread / kWarpSize)
      continue;
    using enum Hazard::Whereabouts;
    if (where == Returned)
      parties[4].threads.push_back(thread);
    else if (hazard.fault == Fault::DifferentMask
                 ? thread == hazard.partner
                 : hazard.fault == Fault::CallerOutsideMask && where == Here && !isNamed)
      parties[3].threads.push_back(thread);
    else if (isNamed)
      parties[where == Here ? 0 : where == Passing ? 1 : 2].threads.push_back(thread);
  }
  return parties;
}

Parties pairOf(const Narrator& narrator, const Hazard& hazard) {
  const auto line = [&](const llvm::Instruction* at) {
    return " at line " + std::to_string(narrator.locate(*at).line);
  };
  switch (hazard.fault) {
    case Fault::Race:
    case Fault::WarpRace:
      return {{Present, "touches " + narrator.element(hazard) + line(hazard.other), {hazard.partner}},
              {Missing, "touches it" + line(hazard.at) + ", with nothing between", {hazard.thread}}};
    case Fault::PartialWarp:
      return {{Present, "makes the call", {hazard.thread}}, {Gone, "is absent", {hazard.partner}}};
    case Fault::Unwritten:
      return {{Present, "reads " + narrator.element(hazard), {hazard.thread}}};
    case Fault::Overrun:
      return {{Missing, narrator.verbOf(*hazard.at) + " " + narrator.element(hazard), {hazard.thread}}};
    case Fault::Stale:
      return {{Present, "reads " + narrator.element(hazard), {hazard.thread}},
              {Gone, "last wrote it, and has returned", {hazard.partner}}};
    default:
      return {{Present, "uses the shuffled value", {hazard.thread}},
              hazard.fault == Fault::AbsentSource
                  ? Picture::Party{Gone, "is its source, and is absent", {hazard.partner}}
                  : Picture::Party{Missing, "is its source, and is not in the mask", {hazard.partner}}};
  }
}

}  // namespace

Picture pictureOf(const Narrator& narrator, const Refutation& refutation) {
  const Hazard& hazard = refutation.hazard;
  Picture picture{.block = refutation.scenario.shape,
                  .parties = hazard.fault <= Fault::DifferentMask ? meetingOf(hazard) : pairOf(narrator, hazard),
                  .witnesses = {hazard.thread}};
  if (hazard.fault != Fault::Unwritten && hazard.fault != Fault::Overrun) picture.witnesses.push_back(hazard.partner);
  for (Picture::Party& party : picture.parties)
    std::erase_if(party.threads, [&](unsigned thread) { return thread >= threadsIn(picture.block); });
  std::erase_if(picture.parties, [](const Picture::Party& party) { return party.threads.empty(); });
  return picture;
}

}  // namespace warpsafe
