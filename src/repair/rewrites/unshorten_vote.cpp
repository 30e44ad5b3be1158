// A vote on the right of `&&` or `||`: all threads make it, and those that used to skip it abstain.
//
// The left side stays the same across the vote. All that the right side does, its ballot aside, is harmless.

#include <llvm/ADT/STLExtras.h>

#include "repair/guarding/neutral.h"
#include "repair/rewrites/rewrite.h"
#include "repair/syntax/understood.h"

namespace warpsafe::repair {
namespace {

bool isUnchangedByOthers(const Node& value) {
  const Effects effects = effectsOf(value), all = effectsOf(*value.function->body);
  return effects.isPure() && !effects.isVolatile && llvm::none_of(effects.reads, [&](const Use& read) {
           return read.storage.space != Space::Local && all.changes(read.storage);
         });
}

/// Whether a thread that abstains may evaluate `right`, in which it skips `ballot`.
bool isSafeBeside(const Node& ballot, const Node& right) {
  const Effects effects = effectsOf(right);
  const auto isSkipped = [&](const Node* part) { return isWithin(part, &ballot); };
  return effects.isPrivate() && effects.writes.empty() && isForWholeGroups(right) &&
         llvm::all_of(hazardsIn(right), isSkipped) && llvm::all_of(effects.reads, [&](const Use& read) {
           return read.storage.space == Space::Local || isSkipped(read.node);
         });
}

}  // namespace

Proposals unshortenVote(const Scene& scene) {
  const Node* call = scene.site;
  if (!call || call->kind != Kind::Call || call->isMacro || call->arguments.empty()) return {};
  const Node* right = call;
  while (right->parent->kind == Kind::Unary || right->parent->kind == Kind::Other ||
         (right->parent->kind == Kind::Binary && right->parent->name != "&&" && right->parent->name != "||"))
    right = right->parent;
  const Node& both = *right->parent;
  if (both.kind != Kind::Binary || both.children[1] != right || both.isMacro || !both.isExact) return {};
  const Node &left = *both.children[0], &ballot = *call->arguments.back();
  const Fold fold = foldOf(ballot);
  if ((fold != Fold::Any && fold != Fold::All) || !left.isExact || !ballot.isExact || !ballot.isInteger ||
      !isSafeBeside(ballot, *right))
    return {};
  if (!isUnchangedByOthers(left)) return scene.declined("`" + textOf(left) + "` may change while the threads vote");
  // The left side holds for those that take part under `&&`, and for those that do not under `||`.
  const std::string other = (both.name == "&&") == (fold == Fold::Any) ? operandText(left) : negatedText(left);
  const std::string vote =
      textOf(*right, {replace(ballot, other + (fold == Fold::Any ? " && " : " || ") + operandText(ballot))});
  if (operandText(*right) != textOf(*right)) return {};
  return {{"let every thread make the vote, and those that skipped it abstain",
           {replace(both, vote + " " + both.name + " " + operandText(left))}}};
}

}  // namespace warpsafe::repair
