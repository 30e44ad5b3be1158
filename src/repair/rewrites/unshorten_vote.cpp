// A vote on the right of `&&` or `||`: all threads make it, and those that used to skip it abstain.

#include "repair/guarding/neutral.h"
#include "repair/rewrites/rewrite.h"

namespace warpsafe::repair {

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
  const Effects effects = effectsOf(*right);
  if ((fold != Fold::Any && fold != Fold::All) || !effectsOf(left).isPure() || !effects.isPrivate() ||
      !effects.writes.empty() || !left.isExact || !ballot.isExact ||
      effectsOf(ballot).reads.size() + (call->arguments.size() - 1) < effects.reads.size())
    return {};
  // The left side holds for those that take part under `&&`, and for those that do not under `||`.
  const std::string other = (both.name == "&&") == (fold == Fold::Any) ? operandText(left) : negatedText(left);
  const std::string vote =
      textOf(*right, {replace(ballot, other + (fold == Fold::Any ? " && " : " || ") + operandText(ballot))});
  if (operandText(*right) != textOf(*right)) return {};
  return {{"let every thread make the vote, and those that skipped it abstain",
           {replace(both, vote + " " + both.name + " " + operandText(left))}}};
}

}  // namespace warpsafe::repair
