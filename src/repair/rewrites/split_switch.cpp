// A barrier in a case of a per-thread `switch`: it moves behind the switch, and the rest of the case follows it.
//
// The selector stays the same, no case falls through, the barriers are one, and the rest of a case uses nothing that
// lives only in the switch.

#include <llvm/ADT/STLExtras.h>

#include "repair/guarding/plan.h"
#include "repair/rewrites/rewrite.h"
#include "repair/syntax/understood.h"

namespace warpsafe::repair {
namespace {

struct Arm {
  Nodes labels;
  Nodes statements;  ///< Less its braces and its `break`.
  bool fallsThrough = true;
};

std::vector<Arm> armsOf(const Node& choice) {
  std::vector<Arm> arms;
  for (const Node* each : statementsOf(choice.body)) {
    if (!arms.empty() && !arms.back().fallsThrough && each->kind != Kind::Case) return {};  // Dead code.
    if (arms.empty() || (each->kind == Kind::Case && (!arms.back().statements.empty() || !arms.back().fallsThrough)))
      arms.emplace_back();
    Arm& arm = arms.back();
    if (each->kind == Kind::Case)
      arm.labels.push_back(each);
    else
      arm.statements += arm.statements.empty() ? statementsOf(each) : Nodes{each};
    arm.fallsThrough = arm.statements.empty() || arm.statements.back()->kind != Kind::Break;
    if (!arm.fallsThrough) arm.statements.pop_back();
  }
  return arms;
}

/// Whether the statements after a barrier may rely on one of these, which come before it.
bool declaresForTail(const Node& choice, const Node& barrier, const Nodes& tail) {
  return llvm::any_of(nodesUnder(choice, Kind::Declaration), [&](const Node* declaration) {
    if (declaration->begin > barrier.begin || !isWithin(&barrier, declaration->parent)) return false;
    return declaration->children.empty() || llvm::any_of(declaration->children, [&](const Node* declarator) {
             const Variable* variable = declarator->variable;
             return !variable || isAliased(*variable) ||
                    llvm::any_of(tail, [&](const Node* each) { return refersTo(*each, variable->name); });
           });
  });
}

}  // namespace

Proposals splitSwitch(const Scene& scene) {
  const Node* choice = scene.control;
  if (!choice || choice->kind != Kind::Switch || scene.scope != Sync::Block || !choice->isStatement ||
      choice->isMacro || !choice->condition->isExact || hasDirective(*choice, *choice))
    return {};
  const auto isNested = [&](const Node* label) {
    return enclosing(label, {Kind::Switch}) == choice && label->parent != choice->body;
  };
  if (llvm::any_of(nodesUnder(*choice, Kind::Case), isNested) || !nodesUnder(*choice, Kind::Label).empty()) return {};
  if (llvm::any_of(nodesUnder(*choice), [](const Node* each) { return declaresDestructor(*each); }))
    return scene.declined(kDestructorMoves);
  const std::string value = wrappedText(*choice->condition);
  const auto synchronizes = [](const Node* each) { return effectsOf(*each).sync == Sync::Block; };
  const std::vector<Arm> arms = armsOf(*choice);
  Edits removals;
  const Node* kept = nullptr;
  Code tails;
  for (const Arm& arm : arms) {
    if (arm.fallsThrough && &arm != &arms.back()) return {};
    const auto barrier = llvm::find_if(arm.statements, synchronizes);
    if (barrier == arm.statements.end()) continue;
    const Nodes tail(barrier + 1, arm.statements.end());
    if (!isPlainBarrier(**barrier) || (*barrier)->parent != arm.statements.back()->parent) return {};
    const auto leavesSwitch = [&](const Node* part) { return part->kind == Kind::Break && targetOf(*part) == choice; };
    const auto holdsBreak = [&](const Node* statement) { return llvm::any_of(nodesUnder(*statement), leavesSwitch); };
    if (!tail.empty() && llvm::any_of(arm.statements, holdsBreak)) return {};
    if (!tail.empty() &&
        (declaresForTail(*choice, **barrier, tail) || !staysTheSame(*choice->condition, {choice->body})))
      return {};
    if (!kept) kept = *barrier;
    if (!isBlockBarrier(**barrier)) return {};
    Code code;
    for (const Node* statement : tail) code += codeOf(*statement);
    std::string condition;
    for (const Node* label : arm.labels) {
      if (!tail.empty() && (!label->condition || !label->condition->isExact)) return {};
      if (!tail.empty())
        condition += (condition.empty() ? "" : " || ") + value + " == " + wrappedText(*label->condition);
    }
    if (!tail.empty()) tails += branch(*choice->function, condition, code);
    removals.push_back(replace(**barrier, *arm.statements.back(), {}));
  }
  if (removals.empty()) return {};
  return {{"move the barrier behind the switch, with the work that follows it",
           {replace(*choice, *choice, codeOf(*choice, removals) + codeOf(*kept) + tails)}}};
}

}  // namespace warpsafe::repair
