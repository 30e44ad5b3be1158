#include "repair/syntax/effects.h"

#include <algorithm>

#include "repair/syntax/layout.h"

namespace warpsafe::repair {
namespace {

using Home = Variable::Home;
using Seen = std::set<const Variable*>;

bool isPlace(const Node& node) {
  return node.kind == Kind::Variable || node.kind == Kind::Access || node.kind == Kind::Member;
}
bool isAddress(const Node& node) { return node.type == Type::Pointer || node.type == Type::Array; }

/// The member or element that is taken of a variable, or else the variable.
const Node* partTaken(const Node* place) {
  while (place->parent->kind == Kind::Member || (place->parent->kind == Kind::Access && place->type == Type::Array))
    place = place->parent;
  return place;
}

/// What it starts as: its initializer, or each caller's argument.
Nodes initialValuesOf(const Variable& variable) {
  return initializerOf(variable) ? Nodes{initializerOf(variable)} : variable.arguments;
}

/// Whether a pointer is itself handed out, as to `swap`, and not just what it points to.
bool isRepointedUnseen(const Variable& pointer) {
  return std::ranges::any_of(pointer.uses, [](const Node* use) {
    return use->isBound && use->type == Type::Pointer && use->parent->kind != Kind::Assign;
  });
}

/// Whether a pointer of unknown origin may lead to a local.
bool mayBePointedTo(const Variable& variable) {
  return isAliased(variable) ||
         std::ranges::any_of(writersOf(variable), [](const Node* writer) { return writer->kind != Kind::Assign; });
}

bool mayOverlap(const Storage& a, const Storage& b) {
  const auto isDynamic = [](const Storage& each) {
    return each.space == Space::Shared && each.variable->type == Type::Array && each.variable->length == 0;
  };
  if (a.variable && b.variable) return a == b || (isDynamic(a) && isDynamic(b));
  const Storage &unknown = a.variable ? b : a, &other = a.variable ? a : b;
  return other.space != Space::Local || (unknown.space != Space::Shared && mayBePointedTo(*other.variable));
}

std::optional<Storage> pointee(const Node& pointer, Seen& seen);

/// Nothing stands for a value that leads back to one already seen.
template <class Find>
std::optional<Storage> agreed(const Nodes& values, Find find) {
  std::optional<Storage> all;
  for (const Node* value : values) {
    const std::optional<Storage> each = find(*value);
    if (all && each && all != each)
      return Storage{all->space == Space::Shared && each->space == Space::Shared ? Space::Shared : Space::Global};
    if (each) all = each;
  }
  return all;
}

std::optional<Storage> storage(const Node& place, Seen& seen) {
  if (place.kind == Kind::Member) return storage(*place.children[0], seen);
  if (place.kind == Kind::Access)
    return pointee(*place.children[isAddress(*place.children[0]) ? 0 : place.children.size() - 1], seen);
  if (place.kind == Kind::Other && place.children.size() == 1) return storage(*place.children[0], seen);
  if (place.kind != Kind::Variable) return Storage{};
  const Variable& variable = *place.variable;
  if (variable.isReference) {
    if (!seen.insert(&variable).second) return std::nullopt;
    if (initialValuesOf(variable).empty()) return Storage{};
    return agreed(initialValuesOf(variable), [&](const Node& value) {
      return isPlace(value) || value.kind == Kind::Call || value.kind == Kind::Other ? storage(value, seen)
                                                                                     : Storage{Space::Local, &variable};
    });
  }
  return Storage{variable.home == Home::Shared   ? Space::Shared
                 : variable.home == Home::Global ? Space::Global
                                                 : Space::Local,
                 &variable};
}

std::optional<Storage> pointee(const Node& pointer, Seen& seen) {
  if (pointer.type == Type::Array) return storage(pointer, seen);
  if (pointer.kind == Kind::Unary && pointer.name == "&") return storage(*pointer.children[0], seen);
  Nodes sources;
  if (pointer.kind == Kind::Variable) {
    const Variable& variable = *pointer.variable;
    if (variable.home == Home::Global || (variable.home == Home::Parameter && variable.function->isKernel))
      return Storage{Space::Global, &variable};
    if (!seen.insert(&variable).second) return std::nullopt;
    sources = initialValuesOf(variable);
    if (variable.isReference || isRepointedUnseen(variable)) return Storage{};
    for (const Node* writer : writersOf(variable))
      if (writer->name == "=") sources.push_back(writer->children[1]);
  } else if (pointer.kind != Kind::Call && !isPlace(pointer)) {
    std::ranges::copy_if(pointer.children, std::back_inserter(sources),
                         [](const Node* each) { return isAddress(*each); });
  }
  if (sources.empty()) return Storage{};
  return agreed(sources, [&](const Node& value) { return pointee(value, seen); });
}

class EffectFinder {
 public:
  Effects effects;

  void visit(const Node& node) {
    effects.sync = std::max(effects.sync, node.sync);
    if (node.kind == Kind::Assign) {
      touch(*node.children[0], node.name != "=", true);
      if (node.children.size() > 1) visit(*node.children[1]);
    } else if (node.kind == Kind::Unary && node.name == "&") {
      touch(*node.children[0], false, false);
    } else if (isPlace(node)) {
      touch(node, node.type != Type::Array, false);
    } else {
      for (const Node* child : node.children) visit(*child);
      if (node.kind == Kind::Opaque && (node.sync == Sync::None || node.type != Type::Void)) visitOpaque(node);
      if (node.callee) visitCallee(*node.callee);
      if (node.kind == Kind::Call && !node.callee) visitLibraryCall(node);
    }
  }

 private:
  void touch(const Node& place, bool reads, bool writes) {
    effects.isVolatile |= place.isVolatile;
    if (reads) effects.reads.push_back({storageOf(place), &place});
    if (writes) effects.writes.push_back({storageOf(place), &place});
    if (!isPlace(place)) return visit(place);
    // A reference or a local array must be declared, whatever it leads to.
    if (place.variable && place.variable->home == Home::Local && (place.variable->isReference || (!reads && !writes)))
      effects.reads.push_back({{Space::Local, place.variable}, &place});
    for (const Node* child : place.children) place.kind == Kind::Member ? touch(*child, false, false) : visit(*child);
  }

  void visitOpaque(const Node& node) {
    effects.isOpaque = true;
    for (const Node* use : nodesUnder(node, Kind::Variable))
      if (use->variable->home <= Home::Parameter) effects.writes.push_back({{Space::Local, use->variable}, use});
  }

  void visitCallee(const Function& callee) {
    if (!callee.body || !visited_.insert(&callee).second) return;
    visit(*callee.body);
    for (std::vector<Use>* uses : {&effects.reads, &effects.writes})
      std::erase_if(*uses, [&](const Use& use) {
        return use.storage.space == Space::Local && use.storage.variable && use.storage.variable->function == &callee;
      });
  }

  void visitLibraryCall(const Node& call) {
    // A collective's scratch memory is its own affair.
    const Nodes& operands = call.sync == Sync::None ? call.children : call.arguments;
    bool isLent = false;
    for (const Node* operand : operands) {
      if (!isAddress(*operand) && !operand->isLent) continue;
      const Storage storage = isAddress(*operand) ? pointeeOf(*operand) : storageOf(*operand);
      effects.reads.push_back({storage, operand});
      const bool onlyReads = call.name.starts_with("__ld") || call.name.ends_with("_rank") ||
                             (call.sync != Sync::None && call.type != Type::Void);
      if (operand->isLent && !onlyReads) effects.writes.push_back({storage, operand});
      isLent |= operand->isLent;
    }
    effects.isOpaque |= call.sync == Sync::None && !goesByOperands(call, isLent);
  }

  /// Whether a library's function touches nothing but what its operands name.
  static bool goesByOperands(const Node& call, bool isLent) {
    if (call.scope.starts_with("cooperative_groups::"))
      return call.type != Type::Void && call.name != "coalesced_threads";
    const auto leadsElsewhere = [](const Node* operand) { return operand->holdsAddress; };
    const bool hasState = call.children.empty() || call.type == Type::Pointer || call.name.starts_with("tex") ||
                          call.name.starts_with("surf") || call.scope.find("ptx::") != std::string::npos;
    return !hasState && (call.type != Type::Void || isLent) && std::ranges::none_of(call.children, leadsElsewhere);
  }

  std::set<const Function*> visited_;
};

bool anyIn(const std::vector<Use>& uses, Space space) {
  return std::ranges::any_of(uses, [&](const Use& use) { return use.storage.space == space; });
}

bool isAtomic(const Use& use) { return use.node->parent->name.starts_with("atomic"); }

/// Whether all atomics on its buffer are one operation, whose order leaves no trace.
bool commutes(const Use& atomic, const Effects& all) {
  const std::string& operation = atomic.node->parent->name;
  return !operation.starts_with("atomicExch") && !operation.starts_with("atomicCAS") &&
         std::ranges::all_of(all.writes, [&](const Use& other) {
           if (!isAtomic(other) || other.storage != atomic.storage) return true;
           const Node &call = *other.node->parent, &user = *call.parent;
           return call.name == operation && user.kind <= Kind::Loop && user.condition != &call;
         });
}

bool isThreadRank(const Node& node) {
  return node.kind == Kind::Call && !node.callee && (node.name.ends_with("_rank") || node.name == "thread_index");
}

void trace(const Node& value, Origins& origins) {
  if (value.kind == Kind::Coordinate && value.name.find("Idx.") != std::string::npos)
    origins.coordinates.insert(value.name);
  if (isThreadRank(value)) return void(origins.coordinates.insert("threadIdx.x"));
  const bool isLoad = isPlace(value) && value.type != Type::Array && storageOf(value).space != Space::Local;
  if (isLoad) origins.loads.push_back(&value);
  origins.isConfigured |= value.kind == Kind::Constant && !value.isLiteral;
  origins.isGrouped |=
      value.kind == Kind::Binary && (value.name == "%" || value.name == "&" || value.name == "/" || value.name == ">>");
  if (isLoad || value.sync != Sync::None || value.kind == Kind::Opaque ||
      (value.kind == Kind::Call && !effectsOf(value).isPure()))
    return void(origins.isLoaded = true);
  for (const Node* child : value.children) trace(*child, origins);
  if (value.callee && value.callee->body) {
    origins.isLoaded |= effectsOf(value).readsMemory();
    for (const Node* coordinate : nodesUnder(*value.callee->body, Kind::Coordinate)) trace(*coordinate, origins);
  }
  if (value.kind != Kind::Variable || !origins.variables.insert(value.variable).second) return;
  if (value.variable->home > Home::Parameter) return;  // The address of an array in memory, and not what it holds.
  for (const Node* initial : initialValuesOf(*value.variable)) trace(*initial, origins);
  for (const Node* writer : writersOf(*value.variable)) {
    if (writer->kind != Kind::Assign) origins.isLoaded = true;
    if (writer->kind == Kind::Assign && writer->children.size() > 1) trace(*writer->children[1], origins);
    // A value that a branch picks is made from its condition.
    for (const Node* branch = writer; (branch = enclosing(branch->parent, {Kind::If}));)
      if (!isWithin(value.variable->declarator, branch)) trace(*branch->condition, origins);
  }
}

void traceAddress(const Node& place, Origins& origins) {
  const Node* part = place.kind == Kind::Unary ? place.children[0] : &place;
  for (; part->kind == Kind::Member || part->kind == Kind::Access; part = part->children[0]) {
    if (part->children.size() > 1) trace(*part->children[1], origins);
    if (part->children[0]->type == Type::Pointer) return trace(*part->children[0], origins);
  }
  if (part->variable && part->variable->isReference) {
    if (!origins.variables.insert(part->variable).second) return;
    for (const Node* bound : initialValuesOf(*part->variable)) traceAddress(*bound, origins);
  } else if (part->type == Type::Pointer || !isPlace(*part)) {
    trace(*part, origins);
  }
}

bool mayVary(const Node& value, std::set<const void*>& seen) {
  const auto any = [&](const Nodes& nodes) {
    return std::ranges::any_of(nodes, [&](const Node* each) { return mayVary(*each, seen); });
  };
  if (value.name.starts_with("threadIdx") || isThreadRank(value) || value.name.starts_with("atomic") ||
      value.name == "asm")
    return value.sync != Sync::Block;
  if (value.name.starts_with("__syncthreads")) return false;
  if (value.callee && value.callee->body && seen.insert(value.callee).second &&
      any(nodesUnder(*value.callee->body, Kind::Return)))
    return true;
  if (value.kind != Kind::Variable) return any(value.children);
  const Variable& variable = *value.variable;
  if (variable.home > Home::Parameter || !seen.insert(&variable).second) return false;
  Nodes sources = initialValuesOf(variable);
  for (const Node* writer : writersOf(variable)) {
    sources.push_back(writer);
    for (const Node* control = writer->parent; control && !isWithin(variable.declarator, control);
         control = control->parent)
      if (control->condition) sources.push_back(control->condition);
  }
  return any(sources);
}

}  // namespace

bool Effects::readsFrom(Space space) const { return anyIn(reads, space); }
bool Effects::writesTo(Space space) const { return anyIn(writes, space); }

bool Effects::changes(const Storage& storage) const {
  if (isOpaque && storage.space == Space::Local && mayOverlap({}, storage)) return true;
  return std::ranges::any_of(writes, [&](const Use& write) { return mayOverlap(write.storage, storage); });
}

bool Effects::changesInputOf(const Effects& other) const {
  return (isOpaque && other.readsMemory()) ||
         std::ranges::any_of(other.reads, [&](const Use& read) { return changes(read.storage); });
}

Effects effectsOf(const Node& node) { return effectsOf(Nodes{&node}); }

Effects effectsOf(const Nodes& nodes) {
  EffectFinder finder;
  for (const Node* node : nodes) finder.visit(*node);
  return std::move(finder.effects);
}

Storage storageOf(const Node& place) {
  Seen seen;
  return storage(place, seen).value_or(Storage{});
}

Storage pointeeOf(const Node& pointer) {
  Seen seen;
  return pointee(pointer, seen).value_or(Storage{});
}

bool mayOrderUnseen(const Nodes& crossed) {
  const Function& function = *crossed[0]->function;
  const Effects here = effectsOf(crossed), all = effectsOf(*function.body);
  const auto mayConflict = [&](const Use& use) {
    if (use.storage.space == Space::Shared) return use.node->isVolatile || (isAtomic(use) && !commutes(use, all));
    const auto isSame = [&](const Use& other) { return other.storage == use.storage; };
    const auto isAnother = [&](const Use& write) { return isSame(write) && textOf(*write.node) != textOf(*use.node); };
    // What the callers of a helper do is not known.
    return use.storage.space == Space::Global &&
           (!function.isKernel ||
            (all.changes(use.storage) && (!use.storage.variable || std::ranges::any_of(all.reads, isSame) ||
                                          std::ranges::any_of(all.writes, isAnother))));
  };
  return here.isOpaque || std::ranges::any_of(here.reads, mayConflict) || std::ranges::any_of(here.writes, mayConflict);
}

Nodes writersOf(const Variable& variable) {
  Nodes writers;
  for (const Node* use : variable.uses) {
    const Node* place = partTaken(use);
    const Node& user = *place->parent;
    const bool isLent = place->isLent && (place->type != Type::Pointer || place->isBound) && !isThreadRank(user) &&
                        user.sync == Sync::None;
    const bool escapes =
        (user.kind == Kind::Unary && user.name == "&") || (user.kind == Kind::Declarator && user.variable->isReference);
    if (isLent || escapes || (user.kind == Kind::Assign && user.children[0] == place)) writers.push_back(&user);
  }
  return writers;
}

bool isAliased(const Variable& variable) {
  return std::ranges::any_of(variable.uses, [&](const Node* use) {
    const Node *place = partTaken(use), *user = place->parent;
    if (use->function != variable.function) return true;
    if (user->kind == Kind::Unary && user->name == "&") return user->parent->kind != Kind::Call || user->parent->callee;
    const bool isKept = user->kind == Kind::Call
                            ? user->type == Type::Pointer || (user->callee && user->isBound) || user->holdsAddress
                            : user->kind == Kind::Declarator || user->kind == Kind::Other || user->callee;
    if (place->type == Type::Array) return user->kind != Kind::Call || isKept;
    return place->isBound && isKept;
  });
}

bool Origins::isPerThread() const {
  return std::ranges::any_of(coordinates, [](const std::string& name) { return name.starts_with("thread"); });
}

Origins originsOf(const Node& value) {
  Origins origins;
  trace(value, origins);
  return origins;
}

Origins originsOfAddress(const Node& place) {
  Origins origins;
  traceAddress(place, origins);
  return origins;
}

bool varies(const Node& value) {
  std::set<const void*> seen;
  return mayVary(value, seen);
}

}  // namespace warpsafe::repair
