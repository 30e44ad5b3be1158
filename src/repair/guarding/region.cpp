#include "repair/guarding/region.h"

#include <algorithm>

namespace warpsafe::repair {
namespace {

bool isLoaded(const Variable& variable) { return !variable.uses.empty() && originsOf(*variable.uses[0]).isLoaded; }

/// The comparisons that decide `test`, also by way of flags.
void gatherComparisons(const Node& test, std::set<const Node*>& all) {
  if (!all.insert(&test).second) return;
  for (const Node* part : nodesUnder(test)) {
    if (part->kind == Kind::Binary && part->type == Type::Bool) all.insert(part);
    if (!part->variable || part->variable->home != Variable::Home::Local) continue;
    if (const Node* initial = initializerOf(*part->variable); initial && initial->type == Type::Bool)
      gatherComparisons(*initial, all);
    for (const Node* writer : writersOf(*part->variable)) {
      if (writer->children.back()->type == Type::Bool) gatherComparisons(*writer->children.back(), all);
      const Node* branch = enclosing(writer, {Kind::If});
      if (branch && writer->children.back()->kind == Kind::Constant) gatherComparisons(*branch->condition, all);
    }
  }
}

bool isBound(const Node& comparison, const Storage& storage, const Origins& address) {
  const Origins origins = originsOf(comparison);
  if (origins.isLoaded) {
    // A position compared with a loaded size, or data that also picks the address.
    const auto isPosition = [&](const Node* side) {
      const Origins each = originsOf(*side);
      return !each.isLoaded && each.isPerThread() && std::ranges::includes(address.coordinates, each.coordinates);
    };
    const bool orders = comparison.kind == Kind::Binary && comparison.name.find_first_of("<>") == 0;
    return address.isLoaded || (orders && std::ranges::any_of(comparison.children, isPosition)) ||
           std::ranges::any_of(origins.variables, [&](const Variable* each) {
             return address.variables.contains(each) && isLoaded(*each);
           });
  }
  // If the test depends on a coordinate that the address does not, a thread that passes it makes the same access.
  if (!origins.isPerThread() || !(address.isLoaded || std::ranges::includes(address.coordinates, origins.coordinates)))
    return false;
  if (storage.space != Space::Shared || !storage.variable) return true;
  // A limit that is known only at run time cannot be the size of an array.
  return !storage.variable->hasFixedSize || std::ranges::none_of(origins.variables, [](const Variable* each) {
    return each->home == Variable::Home::Parameter && each->function->isKernel;
  });
}

}  // namespace

bool bounds(const Node& test, const Node& place) {
  const Storage storage =
      place.type == Type::Pointer && place.kind != Kind::Access ? pointeeOf(place) : storageOf(place);
  const Origins address = originsOfAddress(place);
  // A test of the pointer itself.
  for (const Node* use : nodesUnder(test, Kind::Variable))
    if (use->type == Type::Pointer && use->parent->kind != Kind::Access && address.variables.contains(use->variable))
      return true;
  std::set<const Node*> comparisons;
  gatherComparisons(test, comparisons);
  return std::ranges::any_of(comparisons, [&](const Node* each) {
    const bool isCompound =
        each->name == "&&" || each->name == "||" || (each->kind == Kind::Variable && comparisons.size() > 1);
    return !isCompound && isBound(*each, storage, address);
  });
}

}  // namespace warpsafe::repair
