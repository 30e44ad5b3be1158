#include "analysis/rules/rules.h"

namespace warpsafe {

Finding badAccess(const Narrator& narrator, Cause cause) {
  const Refutation& first = *cause[0];
  const Hazard& hazard = first.hazard;
  const std::string name = narrator.bufferName(hazard.subject);
  const bool isDynamic = llvm::cast<llvm::GlobalValue>(hazard.subject)->isDeclaration();
  const std::string access =
      Narrator::thread(first, hazard.thread) + " " + narrator.verbOf(*hazard.at) + " " + narrator.element(hazard);
  Finding finding = narrator.begin(Rule::BadAccess, *hazard.at, access);
  finding.message = "an access lies outside the shared buffer `" + name + "`";
  for (const Refutation* other : cause.drop_front())
    narrator.point(
        finding, *other->hazard.at,
        other->hazard.fault == Fault::Overrun ? "so does this one" : "this reads a slot that no thread wrote");
  const std::string bytes = std::to_string(hazard.bufferBytes) + " bytes";
  finding.witness = {
      access, isDynamic ? "the launch asks for " + bytes + " of dynamic shared memory" : "`" + name + "` has " + bytes};
  finding.help = isDynamic ? "give the launch's third argument in bytes, enough for every slot; or guard the index"
                           : "guard the index against the buffer's size, or make the buffer larger";
  return finding;
}

}  // namespace warpsafe
