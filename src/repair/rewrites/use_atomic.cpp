// `count += x` by many threads, which relies on luck: an atomic.
//
// The slot is in shared memory for every caller, and has a type that `atomicAdd` takes in every build. No thread looks
// at it until the sum is complete, and the addend is not rounded in another way.

#include <llvm/ADT/STLExtras.h>

#include "repair/rewrites/rewrite.h"
#include "repair/rewrites/turns.h"

namespace warpsafe::repair {
namespace {

bool hasAtomicAdd(const SpelledType& type) {
  return type.isFixed &&
         llvm::is_contained({"int", "unsigned int", "unsigned long long", "float", "double", "int32_t", "uint32_t"},
                            type.text);
}

/// Whether a caller that the tree does not hold may pass something else for the slot.
bool hasUnseenOrigin(const Node& target) {
  const Storage storage = storageOf(target);
  const Function& function = *target.function;
  return function.hasUnseenCallers && !function.isKernel &&
         llvm::none_of(nodesUnder(target, Kind::Variable),
                       [&](const Node* use) { return use->variable == storage.variable; });
}

}  // namespace

Proposals useAtomic(const Scene& scene) {
  const Node& update = *statementOf(*scene.paths[0][0]);
  const bool counts = update.name == "++";
  if (statementOf(*scene.rivalPaths[0][0]) != &update || update.kind != Kind::Assign || update.isMacro ||
      (!counts && update.name != "+="))
    return {};
  const Node &target = *update.children[0], &addend = *update.children.back();
  if (!target.isExact || !addend.isExact || !effectsOf(target).isPure()) return {};
  // Where threads collide at an index that is made from their own, it is the index that is wrong.
  const Origins address = originsOfAddress(target);
  if ((address.isPerThread() && !address.isLoaded) ||
      (!address.isLoaded && !enclosing(&update, {Kind::If}) && !varies(addend)))
    return {};

  const std::string slot = "`" + textOf(target) + "`";
  if (storageOf(target).space != Space::Shared || hasUnseenOrigin(target))
    return scene.declined(slot +
                          " may not be in shared memory for every caller, and an atomic on a local is undefined");
  if (!hasAtomicAdd(update.spelledType) || target.isVolatile)
    return scene.declined("the type of " + slot + " is not sure to be one that `atomicAdd` takes");
  if (target.isInteger && !addend.isInteger)
    return scene.declined("`atomicAdd` would round what is added to " + slot + ", and not the sum");
  if (isReadBeforeComplete(scene, target)) return scene.declined(refusalOfTurns(target));
  const std::string pointer = target.kind == Kind::Access && target.name == "*" && target.children[0]->isExact
                                  ? textOf(*target.children[0])
                                  : "&" + textOf(target);
  const std::string amount = counts ? "1" : addend.name == "," ? wrappedText(addend) : textOf(addend);
  return {{"make the update atomic", {replace(update, "atomicAdd(" + pointer + ", " + amount + ")")}}};
}

}  // namespace warpsafe::repair
