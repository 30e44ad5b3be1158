#include "repair/guarding/plan.h"

#include <llvm/ADT/STLExtras.h>

#include "repair/guarding/bounds.h"
#include "repair/syntax/layout.h"
#include "repair/syntax/understood.h"

namespace warpsafe::repair {
namespace {

using llvm::all_of;
using llvm::any_of;
using llvm::none_of;

bool isMutable(const Variable* variable) { return !writersOf(*variable).empty(); }

/// Whether the use lies in a `for` that first assigns the variable, and that does not enclose `scope`.
bool isRestarted(const Node& use, const Nodes& scope) {
  for (const Node* loop = &use; (loop = enclosing(loop->parent, {Kind::Loop}));) {
    const Node& first = *loop->children[0];
    if (loop->name == "for" && first.kind == Kind::Assign && first.name == "=" &&
        first.children[0]->variable == use.variable && (loop == scope[0] || !isWithin(scope[0], loop)))
      return true;
  }
  return false;
}

/// Whether something outside `scope` may see what is written to the variable inside it.
bool outlives(const Variable& variable, const Nodes& scope) {
  const auto isInside = [&](const Node* node) {
    return any_of(scope, [&](const Node* each) { return isWithin(node, each); });
  };
  if (isInside(variable.declarator)) return any_of(variable.uses, [&](const Node* use) { return !isInside(use); });
  if (variable.isReference || variable.function != scope[0]->function || isAliased(variable)) return true;
  const Node* loop = enclosing(scope[0]->parent, {Kind::Loop});
  const bool comesRound = loop && !isWithin(variable.declarator, loop);
  return any_of(variable.uses, [&](const Node* use) {
    return (use->begin >= scope.back()->end || (comesRound && isWithin(use, loop))) && !isRestarted(*use, scope);
  });
}

bool runsDestructor(const Function& function) {
  return any_of(nodesUnder(*function.body), [](const Node* each) { return declaresDestructor(*each); });
}

/// Whether control can come into the statement other than at its start.
bool hasEntry(const Node& statement) {
  const auto leadsIn = [&](const Node* jump) {
    return !isWithin(jump, &statement) && isWithin(targetOf(*jump), &statement);
  };
  const auto isForeign = [&](const Node* label) { return !isWithin(enclosing(label, {Kind::Switch}), &statement); };
  return any_of(nodesUnder(*statement.function->body, Kind::Goto), leadsIn) ||
         any_of(nodesUnder(statement, Kind::Case), isForeign);
}

/// Whether a library's collective would load or store through this argument, for each thread that calls it.
bool isInMemory(const Node& argument) {
  if (argument.type == Type::Pointer || argument.type == Type::Array) return pointeeOf(argument).space != Space::Local;
  return argument.isLent && argument.type != Type::Record && storageOf(argument).space != Space::Local;
}

/// Whether the same threads may fail the test in every block and every round.
bool goesByPlaceInBlock(const Node& test) {
  const Origins origins = originsOf(test);
  return !origins.isLoaded &&
         none_of(origins.coordinates, [](const std::string& each) { return each.starts_with("block"); });
}

/// Whether some read is of a slot of `buffer` other than the one that `store` fills.
bool readsAnotherSlot(const Effects& effects, const Node& store, const Storage& buffer) {
  return any_of(effects.reads, [&](const Use& read) {
    return read.storage == buffer && textOf(*read.node) != textOf(*store.children[0]);
  });
}

class Planner {
 public:
  Planner(const Region& region, Refusal& refusal)
      : region_(region), function_(*region.statements[0]->function), refusal_(refusal) {}

  std::optional<Plan> run() {
    for (const Node* statement : region_.statements)
      if (hasEntry(*statement) || !gather(*statement)) return std::nullopt;
    if (!keepsLifetimes()) return std::nullopt;
    for (const Node* frame : plan_.frames)
      if (!keepHeader(*frame)) return std::nullopt;
    for (const Node* unit : units_) {
      if (region_.holdsCollective(*unit)) continue;
      if (jumpsOutOf(*unit) && !holdsIdling(*unit) && unit->condition && !varies(*unit->condition))
        attempt([&] { return keepUniformJump(*unit); });
      if (region_.sharesLoads && effectsOf(*unit).writesTo(Space::Shared)) attempt([&] { return keepStore(*unit); });
    }
    for (const Node* unit : units_)
      if (region_.holdsCollective(*unit) && !keepCollective(*unit)) return std::nullopt;
    plan_.skipsStore = any_of(units_, [&](const Node* unit) {
      const bool isSkipped = !plan_.everyone.contains(unit) && !plan_.extracted.contains(unit);
      // What an atomic adds is the thread's own work, and leaves no slot stale.
      return (isSkipped || plan_.informed.contains(unit)) && any_of(effectsOf(*unit).writes, [](const Use& write) {
               return write.storage.mayBeShared() && !write.node->parent->name.starts_with("atomic");
             });
    });
    plan_.reachesNewSlots =
        touchesShared_ && (region_.hasUnknownTests || any_of(units_, [&](const Node* unit) {
                             return any_of(testsOn(*unit), [](const Node* test) { return goesByPlaceInBlock(*test); });
                           }));
    return std::move(plan_);
  }

 private:
  /// Sorts the statements into frames, splits and the units between them.
  bool gather(const Node& statement) {
    if (statement.kind == Kind::Label || statement.kind == Kind::Case) return false;
    const Nodes body = statementsOf(statement.body) + statementsOf(statement.otherwise);
    const bool isBlock = statement.kind == Kind::Block;
    const Nodes& inner = isBlock ? statement.children : body;
    if (statement.isMacro || statement.kind > Kind::Switch ||
        !any_of(inner, [&](const Node* each) { return region_.holdsCollective(*each); })) {
      units_.push_back(&statement);
      return true;
    }
    if (statement.kind == Kind::Switch || statement.name == "whole" ||
        !all_of(inner, [](const Node* each) { return each->isStatement; }))
      return false;
    const bool splits = statement.kind == Kind::If && (&statement == region_.branch || varies(*statement.condition));
    if (splits &&
        (!statement.name.empty() || !statement.condition->isExact || region_.holdsCollective(*statement.condition)))
      return false;
    (splits ? plan_.splits : plan_.frames).insert(&statement);
    return all_of(inner, [&](const Node* each) { return gather(*each); });
  }

  /// Guards cut the scopes of the region into pieces.
  bool keepsLifetimes() {
    Nodes declarations = units_;
    for (const Node* frame : plan_.frames) declarations += frame->children;
    return none_of(declarations, [](const Node* each) { return declaresDestructor(*each); }) ||
           refusal_.because(kDestructorMoves);
  }

  template <class Try>
  bool attempt(Try tryIt) {
    Plan before = plan_;
    if (tryIt()) return true;
    plan_ = std::move(before);
    return false;
  }

  bool holdsIdling(const Node& unit) const {
    return any_of(region_.jumps, [&](const Node* jump) { return isWithin(jump, &unit); });
  }

  static bool jumpsOutOf(const Node& unit) {
    return any_of(nodesUnder(unit),
                  [&](const Node* node) { return isJump(*node) && !isWithin(targetOf(*node), &unit); });
  }

  /// Whether an idle thread may make the unit's jumps with the others, and lose none of the work that it has ahead.
  bool mayJumpAlong(const Node& unit) const {
    return all_of(nodesUnder(unit), [&](const Node* jump) {
      if (!isJump(*jump)) return true;
      const Node* target = targetOf(*jump);
      const auto isLeft = [&](const Node* split) { return isWithin(jump, split) && !isWithin(target, split); };
      const auto landsAlike = [&](const Node* own) { return own->kind == jump->kind && targetOf(*own) == target; };
      return none_of(plan_.splits, isLeft) && (region_.contains(target) || any_of(region_.jumps, landsAlike) ||
                                               (region_.endsKernel && jump->kind == Kind::Return));
    });
  }

  /// The single conditions that decide whether a thread runs `node`.
  Nodes testsOn(const Node& node) const {
    Nodes tests;
    for (const Node* test : region_.tests)
      tests += test->parent->kind == Kind::If ? operandsOf(*test, "||") : Nodes{test};
    for (const Node* split : plan_.splits)
      if (isWithin(&node, split)) tests += operandsOf(*split->condition, "&&");
    return tests;
  }

  Nodes boundsOn(const Node& place) const {
    Nodes tests = testsOn(place);
    std::erase_if(tests, [&](const Node* test) { return !bounds(*test, place); });
    return tests;
  }

  bool keepHeader(const Node& frame) {
    Nodes header = frame.children;
    std::erase_if(header, [&](const Node* part) {
      return frame.kind == Kind::Block || part == frame.body || part == frame.otherwise;
    });
    if (frame.kind == Kind::If) header = {frame.condition};
    if (std::erase(header, frame.condition) > 0) header += operandsOf(*frame.condition, "&&");
    std::erase_if(header, [&](const Node* part) { return llvm::is_contained(region_.tests, part); });
    return all_of(header, [&](const Node* part) {
      return effectsOf(*part).isPrivate() && mayChangeLocals(*part) && need(*part);
    });
  }

  /// Whether no one sees what an idle thread would write to its variables there.
  bool mayChangeLocals(const Node& part) {
    return all_of(effectsOf(part).writes, [&](const Use& write) {
      if (write.storage.space != Space::Local) return true;
      if (!write.storage.variable) return false;
      const Variable& variable = *write.storage.variable;
      if (variable.function != &function_ || llvm::is_contained(region_.frozen, &variable)) return false;
      for (const Node* split : plan_.splits)
        if (isWithin(&part, split) && outlives(variable, {childToward(*split, part)}) &&
            !(region_.endsKernel && !split->otherwise && split == region_.statements.back()))
          return false;
      const bool isDropped = region_.endsKernel && !(isAliased(variable) && runsDestructor(function_));
      return isDropped || !outlives(variable, region_.statements) || restore(*write.node);
    });
  }

  bool restore(const Node& counter) {
    const bool breaks = !region_.jumps.empty() && region_.jumps[0]->kind == Kind::Break;
    if (!breaks || !counter.variable || counter.variable->isReference || counter.type != Type::Number ||
        originsOf(counter).isLoaded)
      return false;
    if (!llvm::is_contained(plan_.restored, counter.variable)) plan_.restored.push_back(counter.variable);
    return true;
  }

  /// Makes sure that an idle thread can evaluate `part`, and gets what another would. It leaves out what is under
  /// `except`, and what is neutralized.
  bool need(const Node& part, const Node* except = nullptr) {
    const auto isLeftOut = [&](const Node* node) {
      return isWithin(node, except) ||
             any_of(plan_.neutralized, [&](const auto& entry) { return isWithin(node, entry.first); });
    };
    const Effects effects = effectsOf(part);
    const auto isSupplied = [&](const Use& read) {
      if (isLeftOut(read.node)) return true;
      if (read.storage.space == Space::Local) return read.storage.variable && need(*read.storage.variable, part);
      touchesShared_ |= read.storage.mayBeShared();
      return (read.node->function == &function_ ? mayLoad(*read.node) : read.storage.space == Space::Shared) ||
             refusal_.because("an idle thread would load `" + textOf(*read.node) + "`, which may lie past its bound");
    };
    touchesShared_ |= effects.writesTo(Space::Shared);
    return all_of(effects.reads, isSupplied) &&
           all_of(hazardsIn(part), [&](const Node* hazard) { return isLeftOut(hazard) || mayRisk(*hazard, part); });
  }

  /// Whether an idle thread comes to no harm at one of the hazards of `part`.
  bool mayRisk(const Node& hazard, const Node& part) {
    const Nodes tests = testsOn(part);
    const auto isSameForAll = [&](const Node& value) {
      return value.kind == Kind::Constant ||
             (!region_.hasUnknownTests && all_of(tests, [&](const Node* test) { return isUnrelated(*test, value); }));
    };
    if (hazard.kind == Kind::Access) {
      const Origins index = originsOf(*hazard.children[1]);
      return (!index.isLoaded && !index.isPerThread() && isSameForAll(*hazard.children[1])) ||
             refusal_.because("an idle thread would take `" + textOf(hazard) + "`, which may lie past its bound");
    }
    if (hazard.kind != Kind::Loop)
      return isSameForAll(*hazard.children[1]) ||
             refusal_.because("an idle thread would divide by `" + textOf(*hazard.children[1]) + "`, which may be 0");
    // It ends if it does for the others, or counts towards a limit.
    const Node* limit = hazard.condition;
    const auto moves = [&](const Node* step) {
      return step->kind != Kind::Assign || step->children.size() < 2 || isSameForAll(*step->children[1]);
    };
    return (limit &&
            (!varies(*limit) || (hazard.name == "for" && limit->name.find_first_of("<>") == 0 &&
                                 !originsOf(*limit).isLoaded && all_of(llvm::drop_begin(hazard.children), moves)))) ||
           refusal_.because("an idle thread would enter a loop that may not end for it");
  }

  bool need(const Variable& variable, const Node& by) {
    // Only the threads that get to a branch evaluate its condition.
    const auto changesIt = [&](const Node* split) {
      return split != region_.branch && effectsOf(*split->condition).changes({Space::Local, &variable});
    };
    return none_of(plan_.splits, changesIt) && all_of(units_, [&](const Node* unit) {
             const bool declares = variable.declarator && variable.declarator->parent == unit;
             return isWithin(&by, unit) || !(declares || effectsOf(*unit).changes({Space::Local, &variable})) ||
                    keepLocal(*unit);
           });
  }

  /// A load stays behind its bounds check. If the source has padding for it, the check joins the choice of that.
  bool mayLoad(const Node& place) {
    if (place.variable && !place.variable->isReference && place.type != Type::Pointer && place.type != Type::Array)
      return true;  // It has no address to be wrong.
    if (region_.hasUnknownTests && storageOf(place).space != Space::Shared) return false;
    Nodes tests = testsOn(place);
    std::erase_if(tests, [&](const Node* test) { return isIndifferent(*test, place, region_); });
    // Padding in place of an item that does exist would change what the others compute.
    const bool isLoaded = originsOfAddress(place).isLoaded;
    if (any_of(tests, [&](const Node* test) { return isLoaded || !bounds(*test, place); })) return false;
    for (const Node *inner = &place, *choice = place.parent; !tests.empty() && region_.contains(choice);
         inner = choice, choice = choice->parent) {
      const bool isSelect =
          choice->kind == Kind::Select && choice->children[1] == inner && choice->children[2]->kind == Kind::Constant;
      const bool isBranch =
          choice->kind == Kind::If && choice->body == inner && !plan_.splits.contains(choice) && padsInElse(*choice);
      if ((!isSelect && !isBranch) || !choice->condition->isExact) continue;
      for (const Node* test : tests)
        if (!llvm::is_contained(plan_.narrowed[choice->condition], test))
          plan_.narrowed[choice->condition].push_back(test);
      return true;
    }
    return tests.empty();
  }

  static bool padsInElse(const Node& branch) {
    const Nodes arm = statementsOf(branch.otherwise);
    return !arm.empty() &&
           all_of(arm, [](const Node* each) { return each->name == "=" && each->children[1]->kind == Kind::Constant; });
  }

  /// Has all threads run a statement that computes an index, a count or a value to be stored.
  bool keepLocal(const Node& unit) {
    if (plan_.everyone.contains(&unit)) return true;
    const Effects effects = effectsOf(unit);
    if (plan_.zeroed.contains(&unit) || !effects.isPrivate() || effects.sync != Sync::None || jumpsOutOf(unit) ||
        !mayChangeLocals(unit))
      return false;
    // To carry data from one step to the next is the thread's own work, which an idle one does not do.
    const bool gathersData = any_of(effects.writes, [&](const Use& write) {
      const auto readsIt = [&](const Use& read) { return read.storage == write.storage; };
      return originsOf(*write.node).isLoaded &&
             (any_of(effects.reads, readsIt) || unit.kind == Kind::If || effects.readsFrom(Space::Shared));
    });
    if (gathersData) return false;
    plan_.everyone.insert(&unit);
    return need(unit);
  }

  bool keepUniformJump(const Node& unit) {
    plan_.everyone.insert(&unit);
    return effectsOf(unit).isPure() && mayJumpAlong(unit) && need(unit);
  }

  /// Gives idle threads a value that `fold` ignores.
  bool neutralize(const Node& value, Fold fold) {
    if (value.variable && attempt([&] { return keepStartingValue(*value.variable, fold); })) {
      plan_.neutralized[&value] = Fold::None;
      return true;
    }
    if (value.kind == Kind::Select && value.children[2]->kind == Kind::Constant && isChosenByTest(value)) {
      plan_.neutralized[value.children[1]] = Fold::None;
      return need(*value.condition);
    }
    const bool isKnown = fold == Fold::Sum || fold == Fold::Any || fold == Fold::All || fold == Fold::Counted;
    if (!isKnown || !value.isExact || (value.type != Type::Number && value.type != Type::Bool)) return false;
    plan_.neutralized[&value] = fold;
    return true;
  }

  /// An idle thread brings what the variable starts as, if the source has made that neutral.
  bool keepStartingValue(const Variable& variable, Fold fold) {
    if (!startsNeutral(variable, fold) || !isFreshEachTime(variable)) return false;
    const Node &initial = *variable.declarator->body, &declaration = *variable.declarator->parent;
    const auto isSkipped = [&](const Node* writer) { return region_.contains(writer); };
    if (!all_of(writersOf(variable), isSkipped) || (initial.kind != Kind::Constant && !isChosenByTest(initial)))
      return false;
    return !region_.contains(&declaration) || keepLocal(declaration);
  }

  bool isChosenByTest(const Node& choice) const {
    const Nodes tests = testsOn(choice.parent->kind == Kind::Declarator ? *units_.back() : choice);
    return choice.kind == Kind::Select && tests.size() == 1 && tests[0]->parent->kind == Kind::If &&
           textOf(*choice.condition) ==
               (llvm::is_contained(region_.tests, tests[0]) ? negatedText(*tests[0]) : textOf(*tests[0]));
  }

  /// Whether it holds nothing from an earlier round, in which the thread was not yet idle.
  bool isFreshEachTime(const Variable& variable) const {
    const Node* loop = enclosing(region_.jumps.empty() ? region_.statements[0] : region_.jumps[0], {Kind::Loop});
    return !loop || isWithin(variable.declarator, loop->body);
  }

  /// Has all threads run a statement that fills shared memory for the others.
  bool keepStore(const Node& unit) {
    const Effects effects = effectsOf(unit);
    if (effects.isOpaque || effects.sync != Sync::None || effects.writesTo(Space::Global) || jumpsOutOf(unit) ||
        !mayChangeLocals(unit))
      return false;
    for (const Use& write : effects.writes) {
      if (write.storage.space != Space::Shared) continue;
      const Node& store = *write.node->parent;
      if (store.kind != Kind::Assign || store.function != &function_ || store.children.size() < 2 ||
          !boundsOn(*write.node).empty())
        return false;
      if (!mayStore(store, write.storage)) return false;
    }
    plan_.everyone.insert(&unit);
    if (!need(unit)) return false;
    for (const Use& write : effects.writes) filled_.push_back(write.storage);
    return true;
  }

  bool mayStore(const Node& store, const Storage& buffer) {
    const Node& value = *store.children[1];
    const auto isSlot = [&](const Use& read) { return read.storage == buffer; };
    const Node* choice = enclosing(&store, {Kind::If});
    const bool comparesSlots = choice && region_.contains(choice) && !plan_.splits.contains(choice) &&
                               any_of(effectsOf(*choice->condition).reads, isSlot);
    // A step of a tree is a chore of the block's, once every thread has a slot in it.
    if (readsAnotherSlot(effectsOf(value), store, buffer) || comparesSlots)
      return llvm::is_contained(filled_, buffer) && isFoldedInPlace(buffer, function_);
    if (store.name != "=" || effectsOf(value).readsFrom(Space::Shared) || !isStaging(store, buffer)) return false;
    if (value.value == 0)
      return !choice || !region_.contains(choice) || plan_.splits.contains(choice) ||
             !originsOf(*choice->condition).isLoaded;
    const Fold fold = foldOf(buffer, function_);
    const bool byData = any_of(testsOn(store), [](const Node* test) { return originsOf(*test).isLoaded; });
    const bool isReduced = isFoldedInPlace(buffer, function_);
    // The loads of a tile move on with a loop. Any other load is of the thread's own item.
    const bool isTile = any_of(effectsOf(value).reads, [](const Use& read) {
      return read.storage.space == Space::Global && any_of(originsOfAddress(*read.node).variables, isMutable);
    });
    if (isReduced) return !(byData && region_.isFinished) && (isPadded(value, fold) || neutralize(value, fold));
    if (!originsOf(value).isLoaded) return false;
    // Where a loop gathers the slots, they may be a table that all must fill, or terms of which an idle thread has
    // none.
    return isTile || !isGathered(buffer, function_) || (!byData && isPadded(value, fold));
  }

  /// Whether a store is for the other threads to read, and is not a result of the thread's own or an override.
  bool isStaging(const Node& store, const Storage& buffer) const {
    const Node* loop = enclosing(region_.jumps.empty() ? region_.statements[0] : region_.jumps[0], {Kind::Loop});
    const Effects all = effectsOf(*function_.body);
    const auto isReadLater = [&](const Use& read) {
      return read.storage == buffer && read.node->function == &function_ && read.node->begin >= loop->end;
    };
    const auto isWrittenBefore = [&](const Use& write) {
      return write.storage == buffer &&
             (write.node->function != &function_ ? !isFoldedInPlace(buffer, function_)
                                                 : write.node->end <= region_.statements[0]->begin);
    };
    return readsAnotherSlot(all, store, buffer) && none_of(all.writes, isWrittenBefore) &&
           (!region_.isFinished || !loop || none_of(all.reads, isReadLater));
  }

  /// `i < n ? in[i] : 0`, where the same bound makes the thread idle, and `fold` ignores the constant.
  bool isPadded(const Node& value, Fold fold) const {
    if (value.kind != Kind::Select || value.children[2]->kind != Kind::Constant ||
        value.children[1]->kind != Kind::Access || boundsOn(*value.children[1]).size() != testsOn(value).size())
      return false;
    if (fold == Fold::Sum) return value.children[2]->value == 0;
    // The source itself relies on the constant only if it stands for what lies past that bound.
    const Origins choice = originsOf(*value.condition);
    return all_of(testsOn(value), [&](const Node* test) {
      return std::ranges::includes(choice.variables, originsOf(*test).variables);
    });
  }

  bool keepCollective(const Node& unit) {
    if (!isForWholeGroups(unit))
      return refusal_.because("more threads would reach a barrier that may be meant for only some");
    if (isPlainBarrier(unit)) {
      plan_.everyone.insert(&unit);
      return need(unit);
    }
    Nodes calls = nodesUnder(unit, Kind::Call);
    std::erase_if(calls, [&](const Node* call) {
      return (call->callee ? effectsOf(*call->callee->body).sync : call->sync) < region_.scope;
    });
    if (calls.size() != 1 || !calls[0]->isExact) return false;
    const Node& call = *calls[0];
    // No value is neutral to a matrix operation.
    if (call.name.ends_with("matrix_sync") || call.name.ends_with("mma_sync")) return false;
    for (const Node *inner = &call, *outer = call.parent; inner != &unit; inner = outer, outer = outer->parent) {
      const bool isConditional =
          outer->kind == Kind::Select || outer->kind == Kind::If || outer->name == "&&" || outer->name == "||";
      if (outer->kind == Kind::Loop || outer->kind == Kind::Opaque || outer->name == "," ||
          (isConditional && inner != outer->children[0]))
        return false;
    }
    if (any_of(nodesUnder(unit, Kind::Assign), [&](const Node* each) { return each->end <= call.begin; })) return false;
    if (call.callee && !isChore(call)) {
      plan_.informed.insert(&call);
      plan_.everyone.insert(&unit);
      return &call == &unit && call.type == Type::Void && !call.isMacro &&
             all_of(call.children, [&](const Node* each) { return effectsOf(*each).isPure() && need(*each); });
    }
    if (!all_of(call.children, [](const Node* each) { return effectsOf(*each).isPure(); })) return false;
    if (call.callee ? !all_of(hazardsIn(*call.callee->body), [&](const Node* each) { return mayRisk(*each, unit); })
                    : any_of(call.arguments, [](const Node* each) { return isInMemory(*each); }))
      return false;
    touchesShared_ |= call.callee && effectsOf(*call.callee->body).readsMemory();
    if (const Node* carried = carriedBy(unit, call)) return keepReduction(unit, call, *carried);
    if (!all_of(call.children, [&](const Node* operand) { return provide(*operand, call); })) return false;
    const auto keepWhole = [&] {
      const bool isVote =
          unit.kind == Kind::If && !unit.otherwise && !holdsIdling(unit) && isJump(*statementsOf(unit.body)[0]);
      const bool isDeclaration =
          unit.kind == Kind::Declaration && unit.children.size() == 1 && unit.children[0]->body == &call;
      plan_.everyone.insert(&unit);
      return (&unit == &call || isVote || isDeclaration) &&
             (!isVote || (!varies(*unit.condition) && mayJumpAlong(unit))) && mayChangeLocals(unit) &&
             need(unit, &call);
    };
    if (attempt(keepWhole)) return true;
    plan_.extracted[&unit] = &call;
    return call.type != Type::Void && mayChangeLocals(call) &&
           (unit.kind != Kind::Declaration || isWithin(&call, unit.children[0]));
  }

  /// Whether a helper does the same for the block, no matter which threads are idle.
  bool isChore(const Node& call) const {
    const Effects effects = effectsOf(*call.callee->body);
    if (effects.isOpaque || effects.readsFrom(Space::Global) || effects.writesTo(Space::Global) ||
        hidesCode(*call.callee))
      return false;
    return all_of(effects.writes, [&](const Use& write) {
      const bool isOwn = write.storage.variable && write.storage.variable->function != &function_;
      if (write.storage.space == Space::Local) return isOwn;
      const bool takesValue = any_of(call.arguments, [](const Node* each) {
        return each->type != Type::Array && each->type != Type::Pointer && originsOf(*each).isLoaded;
      });
      const bool isFilledBefore = none_of(
          units_, [&](const Node* unit) { return !isWithin(&call, unit) && effectsOf(*unit).changes(write.storage); });
      return (llvm::is_contained(filled_, write.storage) && isFoldedInPlace(write.storage, function_)) ||
             (call.type != Type::Void && (takesValue || isFilledBefore));
    });
  }

  /// The argument that carries a result from one shuffle to the next, as in `v += __shfl_down_sync(mask, v, gap)`.
  const Node* carriedBy(const Node& unit, const Node& call) const {
    if (call.name.find("shfl") == std::string::npos || call.callee) return nullptr;
    for (const Node* argument : call.arguments) {
      if (!argument->variable || argument->type == Type::Record || !originsOf(*argument).isLoaded) continue;
      const auto isRepeated = [&](const Node* other) {
        const Node* loop = enclosing(other, {Kind::Loop});
        const auto passesOn = [&](const Node* use) {
          return use->parent->sync != Sync::None && use->begin > other->end && region_.contains(use);
        };
        return effectsOf(*other).changes({Space::Local, argument->variable}) && other->begin >= unit.begin &&
               ((loop && region_.contains(loop) && isWithin(&call, loop)) ||
                any_of(argument->variable->uses, passesOn));
      };
      if (any_of(units_, isRepeated) || carried_.contains(argument->variable)) return argument;
    }
    return nullptr;
  }

  bool keepReduction(const Node& unit, const Node& call, const Node& carried) {
    const Variable& variable = *carried.variable;
    const Fold fold = foldOf(call);
    if (unit.kind != Kind::Assign || unit.children[0]->variable != &variable || !effectsOf(unit).isPrivate() ||
        !mayChangeLocals(unit))
      return false;
    plan_.everyone.insert(&unit);
    // The rest of the step must be as safe for an idle thread as the shuffle is.
    if (!hazardsIn(unit).empty() || effectsOf(unit).readsMemory()) return false;
    if (!all_of(call.children, [&](const Node* each) { return each == &carried || need(*each); })) return false;
    if (startsAnew(variable, unit)) return false;
    if (!carried_.insert(&variable).second) return true;
    if (fold == Fold::Sum && region_.contains(variable.declarator) &&
        variable.declarator->parent->children.size() == 1) {
      plan_.zeroed.insert(variable.declarator->parent);
      return !plan_.everyone.contains(variable.declarator->parent);
    }
    return neutralize(carried, fold) && plan_.neutralized[&carried] == Fold::None;
  }

  bool provide(const Node& operand, const Node& call) {
    const bool isData = operand.type != Type::Pointer && operand.type != Type::Array && &operand != call.object;
    const Fold fold = isData ? foldOf(operand) : Fold::Mixed;
    const bool isMask = !call.callee && call.name.ends_with("_sync") && &operand == call.arguments[0];
    const bool isFirst = call.callee || call.name.ends_with("_sync")
                             ? !isMask
                             : !call.arguments.empty() && &operand == call.arguments[0];
    if (!isData || isMask) return need(operand);
    if (!call.callee && call.name.find("shfl") != std::string::npos) return need(operand);  // A plain exchange.
    if (!isFirst) return need(operand);
    if (fold == Fold::Counted) return attempt([&] { return need(operand); }) || neutralize(operand, fold);
    if (fold == Fold::Sum || fold == Fold::Any || fold == Fold::All) {
      if (originsOf(operand).isLoaded || !call.callee || fold != Fold::Sum) return neutralize(operand, fold);
      return false;  // It may be an index as well as a term.
    }
    return originsOf(operand).isLoaded && varies(operand)
               ? neutralize(operand, fold)
               : fold != Fold::Minimum && fold != Fold::Maximum && (call.callee || !varies(operand)) && need(operand);
  }

  const Region& region_;
  const Function& function_;
  Refusal& refusal_;
  Nodes units_;
  Plan plan_;
  bool touchesShared_ = false;   ///< An idle thread may.
  std::vector<Storage> filled_;  ///< The buffers in which idle threads have a slot.
  std::set<const Variable*> carried_;
};

}  // namespace

std::optional<Plan> planFor(const Region& region, Refusal& refusal) { return Planner(region, refusal).run(); }

bool isPlainBarrier(const Node& statement) {
  const Effects effects = effectsOf(statement);
  const Nodes parts = nodesUnder(statement);
  const auto takesOrGives = [](const Node* part) {
    return isJump(*part) || part->kind == Kind::Declaration || part->kind == Kind::If ||
           (part->sync != Sync::None && part->type != Type::Void);
  };
  const auto onlyChangesGroup = [](const Use& write) {
    return write.storage.space == Space::Local && write.node->type == Type::Record;
  };
  const auto takesData = [](const Node* part) {
    return part->sync != Sync::None && part->kind == Kind::Call && part->arguments.size() > 1;
  };
  return effects.sync != Sync::None && !effects.isOpaque && all_of(effects.writes, onlyChangesGroup) &&
         !effects.readsMemory() && (statement.kind == Kind::Call || statement.isMacro || statement.name == "asm") &&
         statement.type == Type::Void && none_of(parts, takesOrGives) && none_of(parts, takesData);
}

}  // namespace warpsafe::repair
