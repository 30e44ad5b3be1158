// A barrier that is merely in the wrong place: it moves ahead of a jump, or out of a per-thread loop.
//
// The statements that it passes lose its order. They touch nothing whose order a trial cannot see, and the trial must
// prove that their shared accesses did not need it.

#include <llvm/ADT/STLExtras.h>

#include "repair/guarding/plan.h"
#include "repair/rewrites/rewrite.h"
#include "repair/syntax/understood.h"

namespace warpsafe::repair {

Proposals moveBarrier(const Scene& scene) {
  if (!scene.control || !scene.site || scene.rule != Rule::DivergentBarrier) return {};
  const Node &barrier = *statementOf(*scene.site), &control = *statementOf(*scene.control);
  if (!barrier.parent || !isPlainBarrier(barrier) || !isBlockBarrier(barrier) || barrier.parent->kind != Kind::Block)
    return {};
  const Nodes& siblings = barrier.parent->children;
  if (barrier.parent == control.parent && control.end <= barrier.begin) {
    const Nodes crossed(llvm::find(siblings, &control), llvm::find(siblings, &barrier));
    const auto isInTheWay = [](const Node* each) {
      return each->kind == Kind::Label || each->kind == Kind::Case || effectsOf(*each).sync == Sync::Block;
    };
    if (mayOrderUnseen(crossed) || hasDirective(control, barrier) || llvm::any_of(crossed, isInTheWay)) return {};
    Code code = codeOf(barrier);
    for (const Node* each : crossed) code += codeOf(*each);
    return {{.summary = "move the barrier ahead of the jump",
             .edits = {replace(control, barrier, code)},
             .needsProof = true}};
  }
  const bool isFirst = siblings.front() == &barrier;
  if (control.kind != Kind::Loop || barrier.parent != control.body || (!isFirst && siblings.back() != &barrier) ||
      mayOrderUnseen({&control}) || hasDirective(control, control))
    return {};
  const Code loop = codeOf(control, {replace(barrier, barrier, {})});
  return {{.summary = "move the barrier out of the loop",
           .edits = {replace(control, control, isFirst ? codeOf(barrier) + loop : loop + codeOf(barrier))},
           .needsProof = true}};
}

}  // namespace warpsafe::repair
