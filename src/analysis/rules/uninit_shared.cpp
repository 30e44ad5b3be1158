#include "analysis/rules/rules.h"

namespace warpsafe {

Finding uninitShared(const Narrator& narrator, Cause cause) {
  const Refutation& first = *cause[0];
  const Hazard& hazard = first.hazard;
  const bool isStale = hazard.fault == Fault::Stale;
  const std::string read = Narrator::thread(first, hazard.thread) + " reads " + narrator.element(hazard);
  Finding finding = narrator.begin(Rule::UninitShared, *hazard.at, read);
  finding.message = "a value is used from a slot of `" + narrator.bufferName(hazard.subject) +
                    (isStale ? "` that is stale" : "` that no thread wrote");
  narrator.point(finding, *hazard.other, "the value is used here");
  if (isStale) narrator.point(finding, *hazard.since, "the other threads have since repeated this store");
  if (hazard.exit) narrator.point(finding, *hazard.exit, "threads leave the kernel here", Role::Exit);
  for (const Refutation* other : cause.drop_front()) narrator.point(finding, *other->hazard.at, "so is this value");
  finding.witness = {
      read, isStale ? Narrator::thread(first, hazard.partner) + " wrote it in an earlier round, and has returned"
                    : "no thread has written it"};
  finding.help = hazard.exit
                     ? "keep every thread for its store and the barriers, and guard only the rest of its work"
                     : "write the slot first, with a neutral value if need be, or use only the slots that were written";
  return finding;
}

}  // namespace warpsafe
