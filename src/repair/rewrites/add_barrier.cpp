// A race: a barrier between the two accesses, which then happen in the order in which they are written.
//
// A barrier changes what no single thread does. It keeps the meaning unless the threads were meant to take turns at one
// slot, which `slotTakenInTurns` has ruled out.

#include <llvm/ADT/STLExtras.h>

#include "repair/guarding/plan.h"
#include "repair/rewrites/rewrite.h"

namespace warpsafe::repair {
namespace {

constexpr size_t kMostPlaces = 12;

struct Place {
  const Node* statement;
  bool isAfter;
  bool isUnlikely;  ///< It orders the accesses the other way round than the finding met them.
  unsigned loops = 0, calls = 0, order = 0;
  bool isBranched = false;  ///< Not all threads may get there.

  auto rank() const { return std::tuple(isBranched, isUnlikely, loops, calls, order); }
};

class PlaceFinder {
 public:
  std::vector<Place> places;

  /// `first` and `second` are in the order in which they happened.
  void between(const Path& first, const Path& second) {
    size_t shared = 0;
    const auto outward = [&](const Path& path) { return path[path.size() - 1 - shared]; };
    while (shared + 1 < std::min(first.size(), second.size()) && outward(first) == outward(second)) ++shared;
    const Node *a = outward(first), *b = outward(second);
    if (a->function != b->function) return;
    const bool wraps = b->begin <= a->begin;
    const Path &upper = wraps ? second : first, &lower = wraps ? first : second;
    const Node* common = a;
    while (!isWithin(b, common)) common = common->parent;
    if (a != b) {
      walk(upper, common, outward(lower), true, wraps);
      walk(lower, common, outward(upper), false, wraps);
    }
    for (size_t level = lower.size() - 1 - shared; level < lower.size();
         common = lower[std::min(++level, lower.size() - 1)]) {
      for (const Node* loop = enclosing(common, {Kind::Loop}); loop; loop = enclosing(loop->parent, {Kind::Loop})) {
        walk(lower, loop, nullptr, true, !wraps);
        walk(upper, loop, nullptr, false, !wraps);
      }
    }
  }

 private:
  /// Beside each statement round the access, out to `limit`, and beside those from there to `other`.
  void walk(const Path& path, const Node* limit, const Node* other, bool isAfter, bool isUnlikely) {
    for (size_t level = 0; level < path.size(); ++level) {
      for (const Node* node = path[level]; node->parent; node = node->parent) {
        if (node == limit) return;
        if (node->isStatement && (node->kind != Kind::Block || node->parent->kind == Kind::Block))
          add({node, isAfter, isUnlikely}, path, level);
        if (node->parent != limit || limit->kind != Kind::Block || !isAfter || !other) continue;
        for (const Node* sibling : limit->children)
          if (sibling->isStatement && sibling->begin > node->begin && sibling->end <= other->begin)
            add({sibling, true, isUnlikely}, path, level);
      }
    }
  }

  void add(Place place, const Path& path, size_t level) {
    const Node& statement = *place.statement;
    if ((place.isAfter && isJump(statement)) || statement.parent->otherwise == &statement || !hasRoomBeside(statement))
      return;
    place.order = places.size();
    place.calls = path.size() - 1 - level;
    for (const Node* inner : Nodes{&statement} + Nodes(path.begin() + level + 1, path.end())) {
      for (const Node* outer = inner->parent; outer; outer = outer->parent) {
        place.loops += outer->kind == Kind::Loop;
        place.isBranched |= outer->condition && varies(*outer->condition);
      }
    }
    // Before a statement is the same as after the one ahead of it.
    const auto position = llvm::find(statement.parent->children, &statement);
    if (!place.isAfter && statement.parent->kind == Kind::Block && position != statement.parent->children.begin() &&
        position[-1]->isStatement && !hasDirective(statement, statement)) {
      place.statement = position[-1];
      place.isAfter = true;
    }
    places.push_back(place);
  }
};

std::string summaryOf(const std::string& barrier) { return "add `" + barrier.substr(0, barrier.size() - 1) + "`"; }

/// For a tree that is written out, where one barrier after another would take a trial each.
Proposals afterEachStep(const Scene& scene) {
  const Node* block = statementOf(*scene.paths[0][0]);
  if (!block->parent) return {};
  while (block->parent->kind == Kind::If ||
         (block->parent->kind == Kind::Block && block->parent->children.size() == 1 && block->parent->parent))
    block = block->parent;
  block = block->parent;
  Nodes steps;
  for (const Node* statement : block->children)
    if (llvm::any_of(scene.labelled, [&](const Node* node) { return isWithin(node, statement); }))
      steps.push_back(statement);
  if (block->kind != Kind::Block || steps.size() < 3) return {};
  const std::string barrier = barrierAt(*steps[0], scene.scope);
  Proposal proposal{summaryOf(barrier) + " after each step"};
  for (const Node* step : llvm::drop_end(steps))
    if (effectsOf(*step).writesTo(Space::Shared)) proposal.edits.push_back(insertAfter(*step, line(barrier)));
  return proposal.edits.size() + 1 == steps.size() ? Proposals{proposal} : Proposals();
}

}  // namespace

Proposals addBarrier(const Scene& scene) {
  PlaceFinder finder;
  // Where one helper is called twice, the finding does not say which call goes with which access.
  for (const Path& rival : scene.rivalPaths)
    for (const Path& path : scene.paths) finder.between(rival, path);
  std::ranges::sort(finder.places, {}, &Place::rank);
  Proposals proposals;
  std::set<std::pair<const Node*, bool>> seen;
  for (const Place& place : finder.places) {
    const Node& statement = *place.statement;
    const bool isBesideOne = isPlainBarrier(statement) && effectsOf(statement).sync >= scene.scope;
    if (isBesideOne || proposals.size() == kMostPlaces || !seen.emplace(&statement, place.isAfter).second) continue;
    const std::string barrier = barrierAt(statement, scene.scope);
    proposals.push_back({summaryOf(barrier), {(place.isAfter ? insertAfter : insertBefore)(statement, line(barrier))}});
  }
  for (const Proposal& each : afterEachStep(scene))
    proposals.insert(proposals.begin() + std::min<size_t>(proposals.size(), 1), each);
  return proposals;
}

}  // namespace warpsafe::repair
