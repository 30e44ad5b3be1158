#include "repair/guarding/neutral.h"

#include <algorithm>

#include "repair/syntax/layout.h"
#include "repair/syntax/understood.h"

namespace warpsafe::repair {
namespace {

using Seen = std::set<const Variable*>;

Fold merged(Fold a, Fold b) { return a == Fold::None || a == b ? b : b == Fold::None ? a : Fold::Mixed; }
bool isNamed(const Node& call, const char* part) { return call.name.find(part) != std::string::npos; }

/// Of `a < b ? a : b`, and of `if (a < b) b = a`.
Fold foldOfComparison(const Node& comparison) {
  const Node& user = *comparison.parent;
  if (user.condition != &comparison || comparison.kind != Kind::Binary || comparison.name.find_first_of("<>") != 0)
    return Fold::Mixed;
  const Nodes assignments = user.body ? nodesUnder(*user.body, Kind::Assign) : Nodes();
  const Node* winner = user.kind == Kind::Select ? user.children[1]
                       : assignments.empty()     ? nullptr
                                                 : assignments[0]->children.back();
  for (const bool isLeft : {true, false})
    if (winner && textOf(*winner) == textOf(*comparison.children[!isLeft]))
      return isLeft == comparison.name.starts_with("<") ? Fold::Minimum : Fold::Maximum;
  return Fold::Mixed;
}

/// Whether `sum` is the right side of `x += ...` or of `x = x + ...`.
bool accumulates(const Node& sum) {
  const Node* whole = &sum;
  while (whole->parent->kind == Kind::Binary && whole->parent->name == "+") whole = whole->parent;
  const Node& user = *whole->parent;
  const auto isTarget = [&](const Node* term) { return textOf(*term) == textOf(*user.children[0]); };
  const auto isConstant = [](const Node* term) { return term->kind == Kind::Constant; };
  return user.kind == Kind::Assign && std::ranges::none_of(operandsOf(*whole, "+"), isConstant) &&
         (user.name == "+=" || std::ranges::any_of(operandsOf(*whole, "+"), isTarget));
}

Fold foldOfLibraryCall(const Node& call) {
  if (call.sync == Sync::None)
    return isNamed(call, "min") ? Fold::Minimum : isNamed(call, "max") ? Fold::Maximum : Fold::Mixed;
  if ((call.name == "Reduce" && call.arguments.size() == 3) || (call.name == "Sum" && call.arguments.size() == 2))
    return Fold::Counted;
  if (call.name.ends_with("Sum") || isNamed(call, "reduce_add")) return Fold::Sum;
  if (call.name.ends_with("_or") || call.name.ends_with("_count") || isNamed(call, "any_sync") ||
      isNamed(call, "ballot"))
    return isNamed(call, "match") ? Fold::Mixed : Fold::Any;
  return call.name.ends_with("_and") || call.name == "__all_sync" ? Fold::All : Fold::Mixed;
}

Fold follow(const Node& value, Seen& seen);

Fold followUses(const Variable& variable, Seen& seen) {
  Fold fold = Fold::None;
  if (variable.function->isInstance && !variable.function->isKernel && hidesCode(*variable.function))
    return Fold::Mixed;
  if (seen.insert(&variable).second)
    for (const Node* use : variable.uses) fold = merged(fold, follow(*use, seen));
  return fold;
}

Fold follow(const Node& value, Seen& seen) {
  const Node& user = *value.parent;
  // The operator of a macro, or a functor that a template is given, may be another in the next build.
  const bool isOperator = user.kind == Kind::Binary || (user.kind == Kind::Assign && user.name != "=");
  if ((isOperator && user.isMacro) || (user.name == "operator()" && user.function->isInstance)) return Fold::Mixed;
  switch (user.kind) {
    case Kind::Declarator:
      return followUses(*user.variable, seen);
    case Kind::Return:
      return Fold::None;
    case Kind::Other:
      return follow(user, seen);
    case Kind::Select:
      if (user.condition == &value) return Fold::Mixed;
      return foldOfComparison(*user.condition) == Fold::Mixed ? follow(user, seen) : Fold::None;
    case Kind::Assign:
      if (user.name != "=") return user.name == "+=" ? Fold::Sum : Fold::Mixed;
      return user.children[0]->variable && user.children[0] != &value ? followUses(*user.children[0]->variable, seen)
                                                                      : Fold::None;
    case Kind::Binary:
      if (user.name == "+") return accumulates(user) ? Fold::Sum : Fold::Mixed;
      return user.name == "<" || user.name == ">" || user.name == "<=" || user.name == ">=" ? foldOfComparison(user)
                                                                                            : Fold::Mixed;
    case Kind::Call: {
      const size_t index = std::ranges::find(user.arguments, &value) - user.arguments.begin();
      if (user.callee)
        return index < user.callee->parameters.size() ? followUses(*user.callee->parameters[index], seen) : Fold::Mixed;
      return isNamed(user, "shfl") ? follow(user, seen) : foldOfLibraryCall(user);
    }
    default:
      return Fold::Mixed;
  }
}

bool exchanges(const Node* writer) { return effectsOf(*writer).sync != Sync::None; }

/// Whether the thread's own work gathers its value in the variable by `fold`, and changes it in no other way.
bool isOnlyFolded(const Variable& variable, Fold fold) {
  Nodes writers = writersOf(variable);
  std::erase_if(writers, exchanges);
  return !writers.empty() && std::ranges::all_of(writers, [&](const Node* writer) {
    const Node* choice = enclosing(writer, {Kind::If});
    return std::ranges::any_of(variable.uses, [&](const Node* use) {
      return (isWithin(use, writer) || (choice && isWithin(use, choice->condition))) && foldOf(*use) == fold;
    });
  });
}

/// A read of `buffer[0]` takes the result, and has no part in making it.
Nodes slotReads(const Storage& buffer, const Function& function) {
  Nodes reads;
  for (const Use& read : effectsOf(*function.body).reads)
    if (read.storage == buffer && read.node->children.size() == 2 && read.node->children[1]->kind != Kind::Constant)
      reads.push_back(read.node);
  return reads;
}

}  // namespace

Fold foldOf(const Node& value) {
  Seen seen;
  return follow(value, seen);
}

Fold foldOf(const Storage& buffer, const Function& function) {
  Fold fold = Fold::None;
  for (const Node* read : slotReads(buffer, function)) fold = merged(fold, foldOf(*read));
  return fold;
}

bool isFoldedInPlace(const Storage& buffer, const Function& function) {
  return std::ranges::any_of(slotReads(buffer, function), [&](const Node* read) {
    // A tree's step stands in a loop of its own, or is written out.
    const Node* loop = enclosing(read, {Kind::Loop});
    const Fold fold = foldOf(*read);
    const bool isStep =
        effectsOf(*statementOf(*read)).changes(buffer) ||
        (loop && fold != Fold::Sum && effectsOf(*loop).changes(buffer) && !effectsOf(*loop).readsFrom(Space::Global));
    return isStep && fold != Fold::None;
  });
}

bool isGathered(const Storage& buffer, const Function& function) {
  return std::ranges::any_of(slotReads(buffer, function), [](const Node* read) {
    const Fold fold = foldOf(*read);
    return fold != Fold::None && fold != Fold::Mixed;
  });
}

bool startsAnew(const Variable& variable, const Node& step) {
  const Nodes writers = writersOf(variable);
  return std::ranges::any_of(writers, [&](const Node* writer) {
    if (exchanges(writer)) return false;
    for (const Node* loop = &step; (loop = enclosing(loop->parent, {Kind::Loop}));)
      if (isWithin(writer, loop) && !isWithin(variable.declarator, loop)) return true;
    return writer->end <= step.begin && std::ranges::any_of(writers, [&](const Node* earlier) {
             return exchanges(earlier) && earlier->end <= writer->begin;
           });
  });
}

bool startsNeutral(const Variable& variable, Fold fold) {
  const Node* initial = initializerOf(variable);
  if (!initial || (fold != Fold::Sum && fold != Fold::Minimum && fold != Fold::Maximum)) return false;
  if (initial->kind == Kind::Select) initial = initial->children[2];
  if (initial->kind != Kind::Constant || (fold == Fold::Sum && (initial->value != 0 || !initial->isLiteral)))
    return false;
  if (fold == Fold::Sum) return true;
  // Any other number wins against some values, so the thread's own work must already rely on it.
  constexpr double kFar = 1e9;
  const bool isPadding = initializerOf(variable)->kind == Kind::Select && initial->value != 0;
  return isPadding || (fold == Fold::Minimum ? initial->number >= kFar : initial->number <= -kFar) ||
         isOnlyFolded(variable, fold);
}

}  // namespace warpsafe::repair
