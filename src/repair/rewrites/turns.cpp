#include "repair/rewrites/turns.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace warpsafe::repair {
namespace {

using llvm::any_of;

/// An access to shared memory.
struct Touch {
  enum class Kind { Read, Store, Update, Atomic };

  Kind kind;
  const Node* place;
  Path calls;         ///< Those on the way to it.
  unsigned interval;  ///< How many barriers are written before it.
};

/// The accesses of a kernel in the order in which they are written, with its helpers' in the place of each call.
class Timeline {
 public:
  std::vector<Touch> touches;

  explicit Timeline(const Scene& scene) : scope_(scene.scope) {
    const Effects effects = effectsOf(*scene.outermost().body);
    for (const Use& read : effects.reads)
      if (read.storage.mayBeShared()) reads_.insert(read.node);
    for (const Use& write : effects.writes)
      if (write.storage.mayBeShared()) writes_.insert(write.node);
    walk(*scene.outermost().body, {});
  }

 private:
  void walk(const Node& node, const Path& calls) {
    for (const Node* child : node.children) walk(*child, calls);
    // What is passed by reference is read where the callee uses it.
    const bool isPassedOn = node.isBound && node.parent && node.parent->callee;
    if (reads_.contains(&node) && !writes_.contains(&node) && !isPassedOn)
      touches.push_back({Touch::Kind::Read, &node, calls, interval_});
    for (const Node* child : node.children) {
      if (!writes_.contains(child)) continue;
      const Touch::Kind kind = node.name.starts_with("atomic") ? Touch::Kind::Atomic
                               : node.name == "="              ? Touch::Kind::Store
                                                               : Touch::Kind::Update;
      touches.push_back({kind, child->kind == Kind::Unary ? child->children[0] : child, calls, interval_});
    }
    interval_ +=
        node.sync == Sync::Block || (node.sync == scope_ && (node.name == "__syncwarp" || node.name == "sync"));
    if (node.callee && node.callee->body && !llvm::is_contained(calls, &node))
      walk(*node.callee->body, calls + Path{&node});
  }

  Sync scope_;
  std::set<const Node*> reads_, writes_;
  unsigned interval_ = 0;
};

Storage bufferOf(const Node& place) { return place.type == Type::Pointer ? pointeeOf(place) : storageOf(place); }

bool haveOneText(const Node& a, const Node& b) {
  return llvm::StringRef(textOf(a)).ltrim('*') == llvm::StringRef(textOf(b)).ltrim('*');
}

bool areOneSlot(const Node& a, const Node& b) {
  const Storage buffer = bufferOf(a);
  return buffer == bufferOf(b) && (haveOneText(a, b) || (buffer.variable && buffer.variable->type < Type::Array));
}

/// The branches that have it in their first arm.
Nodes branchesRound(const Touch& touch) {
  Nodes branches;
  for (const Node* step : touch.calls + Path{touch.place})
    for (const Node* branch = step; (branch = enclosing(branch->parent, {Kind::If}));)
      if (isWithin(step, branch->body)) branches.push_back(branch);
  return branches;
}

bool comesFrom(const Origins& origins, const Touch& read) { return llvm::is_contained(origins.loads, read.place); }

class TurnFinder {
 public:
  explicit TurnFinder(const Scene& scene) : scene_(scene), timeline_(scene) {}

  const Node* find() const {
    const std::vector<Touch>& touches = timeline_.touches;
    for (const Touch& write : touches) {
      if (write.kind == Touch::Kind::Read || isByOneThread(write)) continue;
      for (const Touch& read : touches)
        if (read.kind == Touch::Kind::Read && read.interval == write.interval && areContended(read, write) &&
            (&read < &write ? decides(read, write) : isTicket(read, write)))
          return read.place;
    }
    return nullptr;
  }

 private:
  bool isOfFinding(const Touch& touch) const {
    const Node* statement = statementOf(*touch.place);
    return statement == statementOf(*scene_.paths[0][0]) || statement == statementOf(*scene_.rivalPaths[0][0]);
  }

  /// Whether just one thread makes it, of those that share its slot. A branch in which two threads race picks more.
  bool isByOneThread(const Touch& touch) const {
    return any_of(branchesRound(touch), [&](const Node* branch) {
      const Node &access = *scene_.paths[0][0], &rival = *scene_.rivalPaths[0][0];
      if (isWithin(&access, branch->body) && isWithin(&rival, branch->body)) return false;
      return any_of(operandsOf(*branch->condition, "&&"), [&](const Node* test) {
        return picksOneThread(*test) && (!originsOf(*test).isGrouped || originsOfAddress(*touch.place).isPerThread());
      });
    });
  }

  /// Whether both are of one slot, which several threads write.
  bool areContended(const Touch& read, const Touch& write) const {
    if (!areOneSlot(*read.place, *write.place)) return false;
    const Origins address = originsOfAddress(*write.place);
    // Two threads race there, though the text and its variables are the same.
    const bool isWitnessed =
        isOfFinding(read) && isOfFinding(write) && address.isGrouped &&
        llvm::all_of(address.variables, [](const Variable* each) { return writersOf(*each).empty(); });
    return write.kind == Touch::Kind::Atomic || !address.isPerThread() || address.isLoaded || isWitnessed;
  }

  /// Whether a thread looks at the slot, and then moves it on or claims it. A flag that ends a loop is for all to see.
  bool decides(const Touch& read, const Touch& write) const {
    const Node* loop = enclosing(read.place, {Kind::Loop});
    const bool endsLoop = loop && isWithin(read.place, loop->condition);
    return !isByOneThread(read) && !(write.kind == Touch::Kind::Store && endsLoop);
  }

  /// Whether a thread moves the slot on, and then takes what it finds there for its own.
  bool isTicket(const Touch& read, const Touch& write) const {
    if (write.kind == Touch::Kind::Store || isByOneThread(read)) return false;
    const auto holdsBoth = [&](const Node* branch) {
      return varies(*branch->condition) && llvm::is_contained(branchesRound(read), branch);
    };
    const auto picksItsSlot = [&](const Use& store) {
      const Origins address = originsOfAddress(*store.node);
      return comesFrom(address, read) && !address.isPerThread();
    };
    return write.kind == Touch::Kind::Update || any_of(branchesRound(write), holdsBoth) ||
           any_of(effectsOf(*scene_.outermost().body).writes, picksItsSlot);
  }

  const Scene& scene_;
  Timeline timeline_;
};

}  // namespace

const Node* slotTakenInTurns(const Scene& scene) { return TurnFinder(scene).find(); }

bool isReadBeforeComplete(const Scene& scene, const Node& slot) {
  // An earlier step of the repair may have put a barrier after the read, so only a fresh start of the sum clears it.
  bool isRead = false;
  for (const Touch& touch : Timeline(scene).touches) {
    if (touch.place == &slot && isRead) return true;
    if (bufferOf(*touch.place) != bufferOf(slot)) continue;
    const bool isOtherMember =
        touch.place->kind == Kind::Member && slot.kind == Kind::Member && touch.place->name != slot.name;
    if (touch.kind == Touch::Kind::Read && !isOtherMember) isRead = true;
    if (touch.kind == Touch::Kind::Store && !isOtherMember) isRead = false;
  }
  return false;
}

std::string refusalOfTurns(const Node& slot) {
  return "threads that change `" + textOf(slot) +
         "` also use its value, so each may need a value of its own\nchoices: use what one atomic call returns, as in "
         "`slot = atomicAdd(&count, 1)`; or, if all are to see one value, put a barrier between the read and the write";
}

}  // namespace warpsafe::repair
