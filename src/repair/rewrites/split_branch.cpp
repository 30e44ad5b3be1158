// A collective inside a per-thread `if`: the `if` closes before it and opens again after it.
//
// The condition is repeated only if it stays the same, and is otherwise kept in a variable. The rest is as for any
// guarded region.

#include <llvm/ADT/STLExtras.h>

#include "repair/guarding/guard.h"
#include "repair/guarding/hoist.h"
#include "repair/rewrites/rewrite.h"

namespace warpsafe::repair {
namespace {

/// The branch to take apart: of a chain of `else if`, the first.
const Node* branchOf(const Scene& scene) {
  const Node* branch = scene.control;

  if (!branch || branch->kind != Kind::If || !isWithin(scene.site, branch) || isWithin(scene.site, branch->condition))
    return nullptr;
  while (branch->parent->otherwise == branch && varies(*branch->parent->condition)) branch = branch->parent;
  return branch->isStatement && !branch->isMacro ? branch : nullptr;
}

/// Whether a thread may fill its slot in one round, and have no item for it in the next.
bool mayRunOut(const Node& branch, const Origins& origins) {
  const auto changes = [](const Variable* each) { return !writersOf(*each).empty(); };
  const auto isSize = [](const Variable* each) {
    return each->home == Variable::Home::Parameter && each->function->isKernel;
  };
  if (!enclosing(&branch, {Kind::Loop})) return false;
  return origins.isLoaded || (llvm::any_of(origins.variables, changes) &&
                              (llvm::any_of(origins.variables, isSize) || effectsOf(branch).readsFrom(Space::Global)));
}

}  // namespace

Proposals splitBranch(const Scene& scene) {
  const Node* branch = branchOf(scene);
  if (!branch) return {};
  const Origins origins = originsOf(*branch->condition);
  const bool isFinished = origins.isLoaded && enclosing(branch, {Kind::Loop}) &&
                          effectsOf(*branch).changesInputOf(effectsOf(*branch->condition));
  Proposals proposals;
  for (const bool sharesLoads : {isFinished, !isFinished}) {
    if (sharesLoads && branch->otherwise) continue;
    std::vector<std::string> names;
    const Region region{.statements = {branch},
                        .scope = scene.scope,
                        .branch = branch,
                        .sharesLoads = sharesLoads,
                        .isFinished = isFinished};
    const std::optional<Guarded> result = guarded(region, {}, names, scene.refusal);
    if (!result) continue;
    const Code code =
        clashesOutside(*branch, result->code) ? braced(*branch->function, "", result->code) : result->code;
    Proposal proposal{scene.scope == Sync::Block ? "close the branch before the barrier, and reopen it after"
                                                 : "move the warp call out of the branch",
                      result->elsewhere + Edits{replace(*branch, *branch, code)}};
    if (result->sharesLoads) proposal.summary += "; every thread fills its slot";
    if (result->skipsStore && !branch->otherwise && mayRunOut(*branch, origins))
      proposal.probe = {insertBefore(
          *branch, line("if (!(" + textOf(*branch->condition) + ")) " + leaving(*branch->function) + ";"))};
    proposal.needsProof = result->reachesNewSlots || !proposal.probe.empty();
    proposals.push_back(std::move(proposal));
  }
  return proposals;
}

}  // namespace warpsafe::repair
