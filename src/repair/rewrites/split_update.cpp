// `s[i] += s[i + k]`, which relies on lockstep: all read, then all write.
//
// Each thread has a slot of its own, which is the same before and after the barrier. The operator changes its left side
// alone, and the value in between has the slot's type as the source spells it.

#include <llvm/ADT/STLExtras.h>

#include "repair/guarding/hoist.h"
#include "repair/guarding/plan.h"
#include "repair/rewrites/rewrite.h"
#include "repair/syntax/understood.h"

namespace warpsafe::repair {
namespace {

/// `a += b` and its kin, as the user defines them for an object that is all in one place.
bool isUsersUpdate(const Node& call) {
  return call.kind == Kind::Call && call.callee && call.children.size() == 2 && !call.children[0]->holdsAddress &&
         llvm::is_contained({"operator+=", "operator-=", "operator*=", "operator/="}, call.name) &&
         !effectsOf(call).isOpaque;
}

bool updatesOwnSlot(const Node& statement) {
  if ((statement.kind != Kind::Assign && !isUsersUpdate(statement)) || statement.isMacro || !hasRoomBeside(statement))
    return false;
  const Node &target = *statement.children[0], &operand = *statement.children.back();
  const Effects place = effectsOf(target), value = effectsOf(operand);
  return target.isExact && operand.isExact && place.isPure() && !value.changesInputOf(place) &&
         storageOf(target).mayBeShared() && varies(target);
}

/// Whether one variable can hold the new values of both.
bool haveOneType(const Node& a, const Node& b) {
  return a.spelledType == b.spelledType && (!a.spelledType.text.empty() || &a == &b);
}

bool readsOtherSlot(const Node& update) {
  const Node& target = *update.children[0];
  const Effects value = effectsOf(*update.children.back());
  return !value.writesTo(Space::Shared) && llvm::any_of(value.reads, [&](const Use& read) {
    return read.storage == storageOf(target) && textOf(*read.node) != textOf(target);
  });
}

/// Gives `name` the slot's new value, after the words that declare it.
Code newValueOf(const Node& update, const std::string& declaration, const std::string& name) {
  const Node &target = *update.children[0], &operand = *update.children[1];
  const std::string start = declaration + name + " = ";
  // The user's `+` need not do what their `+=` does.
  if (isUsersUpdate(update))
    return line(start + textOf(target) + ";") + linesIn(update, textOf(update, {replace(target, name)}) + ";");
  if (update.name == "=") return linesIn(update, start + textOf(operand) + ";");
  const std::string op = update.name.substr(0, update.name.size() - 1);
  return linesIn(update, start + textOf(target) + " " + op + " " + wrappedText(operand) + ";");
}

Proposal split(const Nodes& updates, Sync scope, bool closesLast) {
  std::vector<std::string> names;
  const std::string name = freshName(*updates[0]->function, "next", names), barrier = barrierAt(*updates[0], scope);
  Proposal proposal{"read, call `" + barrier.substr(0, barrier.size() - 1) + "`, and then write"};
  for (const Node* update : updates) {
    const std::string type = update != updates[0] ? ""
                                                  : (updates.size() == 1 && !isUsersUpdate(*update) ? "const " : "") +
                                                        typeNameOf(*update) + " ";
    Code code =
        newValueOf(*update, type, name) + line(barrier) + line(textOf(*update->children[0]) + " = " + name + ";");
    if (update != updates.back() || closesLast) code += line(barrier);
    proposal.edits.push_back(replace(*update, *update, inPlaceOf(*update, code)));
  }
  return proposal;
}

}  // namespace

Proposals splitUpdate(const Scene& scene) {
  // The race may lie inside the user's operator.
  const Path& path = scene.paths[0];
  const Node& primary = *statementOf(*path[path.size() > 1 && isUsersUpdate(*statementOf(*path[1])) ? 1 : 0]);
  if (!primary.parent) return {};
  Nodes updates;
  for (const Node* sibling : primary.parent->children) {
    const auto isInIt = [&](const Node* node) { return isWithin(node, sibling); };
    if (sibling->isStatement && updatesOwnSlot(*sibling) && readsOtherSlot(*sibling) &&
        haveOneType(*sibling, primary) &&
        (sibling == &primary || (primary.parent->kind == Kind::Block && llvm::any_of(scene.labelled, isInIt))))
      updates.push_back(sibling);
  }
  if (updates.empty()) return {};
  return {split(updates, scene.scope, false), split(updates, scene.scope, true)};
}

}  // namespace warpsafe::repair
