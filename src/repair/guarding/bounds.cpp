#include "repair/guarding/bounds.h"

#include <llvm/ADT/STLExtras.h>

#include "repair/syntax/layout.h"

namespace warpsafe::repair {
namespace {

using llvm::any_of;
using llvm::none_of;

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
  return storage.variable->length == 0 || std::ranges::none_of(origins.variables, [](const Variable* each) {
           return each->home == Variable::Home::Parameter && each->function->isKernel;
         });
}

Nodes comparisonsOf(const Node& test) {
  std::set<const Node*> all;
  gatherComparisons(test, all);
  Nodes single;
  llvm::copy_if(all, std::back_inserter(single), [&](const Node* each) {
    const bool isFlag = each->kind == Kind::Variable || (each->kind == Kind::Constant && each->isLiteral);
    return each->name != "&&" && each->name != "||" && (!isFlag || all.size() == 1);
  });
  return single;
}

Storage bufferOf(const Node& place) {
  return place.type == Type::Pointer && place.kind != Kind::Access ? pointeeOf(place) : storageOf(place);
}

bool testsPointer(const Node& test, const Origins& address) {
  return any_of(nodesUnder(test, Kind::Variable), [&](const Node* use) {
    return use->type == Type::Pointer && use->parent->kind != Kind::Access && address.variables.contains(use->variable);
  });
}

bool isCounter(const Variable* variable) { return !writersOf(*variable).empty(); }
bool isSize(const Variable* variable) {
  return variable->home == Variable::Home::Parameter && variable->function->isKernel && variable->type == Type::Number;
}
bool isOfBlock(const std::string& coordinate) { return coordinate.starts_with("block"); }

/// One access, against the comparisons that make a thread idle.
class Access {
 public:
  Access(const Node& place, const Region& region)
      : place_(place), region_(region), buffer_(bufferOf(place)), address_(originsOfAddress(place)) {}

  /// With `isVotedOn`, the test is a loop's condition, so some thread of the block passes it in each round.
  bool ignores(const Node& comparison, bool isVotedOn) const {
    const Origins test = originsOf(comparison);
    if (address_.isLoaded) return false;
    if (isVotedOn && (!address_.isPerThread() || (!test.isLoaded && !test.isPerThread()) || fillsWholeTile()))
      return true;
    if (test.isLoaded) return isOutcome(comparison, test) && (isVotedOn || hasLoopBound());
    return test.isPerThread() && !sharesCounter(test) && isMadeElsewhere(test);
  }

 private:
  bool sharesCounter(const Origins& other) const {
    return any_of(other.variables,
                  [&](const Variable* each) { return address_.variables.contains(each) && isCounter(each); });
  }

  /// Whether a thread that passes the test makes the same access: along another axis, or in another block.
  bool isMadeElsewhere(const Origins& test) const {
    const auto isShared = [&](const std::string& each) { return address_.coordinates.contains(each); };
    if (none_of(test.coordinates, isShared)) return true;
    const auto blocks = llvm::make_filter_range(test.coordinates, isOfBlock);
    return !blocks.empty() && none_of(blocks, isShared) &&
           none_of(test.variables, [&](const Variable* each) { return isSize(each) && endsAt(*each); });
  }

  /// Whether the address runs up to that size, and has no check against it of its own.
  bool endsAt(const Variable& size) const {
    bool runsUp = address_.variables.contains(&size) || isTileCutAt(size);
    for (const Node* control = &place_; (control = enclosing(control->parent, {Kind::If, Kind::Select, Kind::Loop}));) {
      const Origins limit = control->condition ? originsOf(*control->condition) : Origins();
      const bool movesOn = control->kind == Kind::Loop && any_of(address_.variables, isCounter);
      if (!limit.variables.contains(&size) || !(sharesCounter(limit) || movesOn)) continue;
      if (sharesCounter(limit) && limit.isPerThread() && region_.contains(control) && control != region_.branch)
        return false;
      runsUp = true;
    }
    return runsUp;
  }

  /// Whether the item goes into a tile that the whole block reads only up to that size, so that the rest may not exist.
  bool isTileCutAt(const Variable& size) const {
    const Effects filling = effectsOf(*statementOf(place_));
    return any_of(effectsOf(*place_.function->body).reads, [&](const Use& read) {
      if (read.storage.space != Space::Shared || !filling.changes(read.storage)) return false;
      for (const Node* control = read.node;
           (control = enclosing(control->parent, {Kind::If, Kind::Select, Kind::Loop}));) {
        const Origins limit = control->condition ? originsOf(*control->condition) : Origins();
        if (limit.variables.contains(&size) && !limit.isPerThread() && !isWithin(&place_, control)) return true;
      }
      return false;
    });
  }

  /// Whether the test is about what the thread made of the others' slots, as at the end of a search. A test of its own
  /// item, or of a length, may say where its data ends.
  bool isOutcome(const Node& comparison, const Origins& test) const {
    const Effects inRegion = effectsOf(region_.statements);
    const auto isOwnItem = [&](const Node* load) {
      const auto fillsIt = [&](const Use& write) { return textOf(*write.node) == textOf(*load); };
      return any_of(inRegion.writes, fillsIt) || (storageOf(*load) == buffer_ && region_.contains(load));
    };
    const auto isOfTile = [&](const Node* load) {
      return storageOf(*load).space == Space::Shared && inRegion.changes(storageOf(*load));
    };
    const auto isPosition = [&](const Node* side) {
      const Origins each = originsOf(*side);
      return !each.isLoaded && sharesCounter(each);
    };
    return any_of(test.loads, isOfTile) && none_of(test.loads, isOwnItem) && none_of(comparison.children, isPosition);
  }

  /// Whether the item goes into a tile of which each working thread reads every slot, so that the source takes it to
  /// exist for as long as one thread works.
  bool fillsWholeTile() const {
    const Node& store = *place_.parent;
    if (store.name != "=" || storageOf(*store.children[0]).space != Space::Shared) return false;
    const Variable* tile = storageOf(*store.children[0]).variable;
    return tile && any_of(effectsOf(region_.statements).reads, [&](const Use& read) {
             const Node* sweep = enclosing(read.node, {Kind::Loop, Kind::If, Kind::Select});
             if (read.storage.variable != tile || read.node->children.size() != 2 || !sweep || sweep->name != "for" ||
                 sweep->parent != store.parent || !sweep->condition || sweep->condition->name != "<")
               return false;
             const Variable* index = read.node->children[1]->variable;
             const Nodes& sides = sweep->condition->children;
             return index && sides[0]->variable == index && initializerOf(*index) &&
                    initializerOf(*index)->value == 0 && sides[1]->value == tile->length &&
                    writersOf(*index).size() == 1 && writersOf(*index)[0]->name == "++";
           });
  }

  /// Whether the loop round the access says itself how far the data goes.
  bool hasLoopBound() const {
    const Node* loop = enclosing(&place_, {Kind::Loop});
    return loop && loop->condition && sharesCounter(originsOf(*loop->condition));
  }

  const Node& place_;
  const Region& region_;
  Storage buffer_;
  Origins address_;
};

}  // namespace

bool bounds(const Node& test, const Node& place) {
  const Origins address = originsOfAddress(place);
  return testsPointer(test, address) ||
         any_of(comparisonsOf(test), [&](const Node* each) { return isBound(*each, bufferOf(place), address); });
}

bool isIndifferent(const Node& test, const Node& place, const Region& region) {
  // A trial shows an access outside a shared buffer.
  if (bufferOf(place).space == Space::Shared) return !bounds(test, place);
  if (testsPointer(test, originsOfAddress(place))) return false;
  const Node& control = *enclosing(&test, {Kind::If, Kind::Loop});
  const Access access(place, region);
  return llvm::all_of(comparisonsOf(test), [&](const Node* each) {
    const bool isVotedOn = control.kind == Kind::Loop && (each == &test || originsOf(*each).isLoaded);
    return access.ignores(*each, isVotedOn) && (isVotedOn || !isBound(*each, bufferOf(place), originsOfAddress(place)));
  });
}

bool isUnrelated(const Node& test, const Node& value) {
  const Origins tested = originsOf(test), own = originsOf(value);
  return !own.isLoaded && own.coordinates.empty() &&
         none_of(own.variables, [&](const Variable* each) { return tested.variables.contains(each); });
}

}  // namespace warpsafe::repair
