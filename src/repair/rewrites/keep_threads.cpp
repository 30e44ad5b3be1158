// A per-thread `break`, `continue`, `goto` or `return`: the thread stays for the collectives and for its share of the
// loads, and skips the rest.
//
// The jump has no value and ends the life of no object with a destructor. The rest is as for any guarded region.

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "repair/guarding/guard.h"
#include "repair/rewrites/rewrite.h"
#include "repair/syntax/understood.h"

namespace warpsafe::repair {
namespace {

const Node* jumpOf(const Scene& scene) {
  if (scene.cause && isJump(*scene.cause)) return scene.cause;
  if (!scene.control || scene.control->kind != Kind::If) return nullptr;
  for (const Node* node : nodesUnder(*scene.control))
    if (isJump(*node) && !isWithin(targetOf(*node), scene.control)) return node;
  return nullptr;
}

/// Whether the jump ends the life of an object that has a destructor.
bool runsDestructor(const Node& jump) {
  const Node* landing = jump.kind == Kind::Goto ? targetOf(jump)->parent : targetOf(jump);
  for (const Node* inner = &jump; inner != landing; inner = inner->parent) {
    if (inner->parent == landing && jump.kind != Kind::Return) break;
    if (llvm::any_of(inner->parent->children,
                     [&](const Node* each) { return each->begin < inner->begin && declaresDestructor(*each); }))
      return true;
  }
  return false;
}

/// The conditions under which a jump is made, up to `top`.
Nodes testsOf(const Node& jump, const Node& top) {
  Nodes tests;
  for (const Node* node = &jump; node != &top; node = node->parent)
    if (node->parent->kind == Kind::If && varies(*node->parent->condition)) tests.push_back(node->parent->condition);
  return tests;
}

/// From the first statement in which a thread may make such a jump, to where that lands.
Region regionOf(const Node& jump, Sync scope) {
  const Node& target = *targetOf(jump);
  Region region{.scope = scope, .endsKernel = jump.kind == Kind::Return};
  Nodes& statements = region.statements;
  if (jump.kind == Kind::Break && target.kind == Kind::Loop && target.isStatement) statements = {&target};
  if (jump.kind == Kind::Continue) statements = statementsOf(target.body);
  if (jump.kind == Kind::Return) statements = target.children;
  if (jump.kind == Kind::Goto && target.kind == Kind::Label && target.begin > jump.begin &&
      isWithin(&jump, target.parent))
    statements.assign(target.parent->children.begin(), llvm::find(target.parent->children, &target));
  const auto last = std::find_if(statements.rbegin(), statements.rend(), [&](const Node* each) {
                      return region.holdsCollective(*each);
                    }).base();
  for (const Node* statement : Nodes(statements.begin(), last)) {
    for (const Node* other : nodesUnder(*statement, jump.kind)) {
      const Nodes tests = testsOf(*other, *statement);
      if (targetOf(*other) != &target || (tests.empty() && other != &jump)) continue;
      region.jumps.push_back(other);
      region.tests += tests;
    }
  }
  if (!llvm::is_contained(region.jumps, &jump) || region.tests.empty()) return {};
  // A long tail is left as it is, behind a `return`.
  if (region.endsKernel && statements.end() - last > 1) statements.erase(last, statements.end());
  statements.erase(statements.begin(),
                   llvm::find_if(statements, [&](const Node* each) { return isWithin(region.jumps[0], each); }));
  return region;
}

bool isEndless(const Node& loop) { return !loop.condition || loop.condition->kind == Kind::Constant; }

bool hasTail(const Region& region) {
  return region.endsKernel && region.statements.back() != region.statements[0]->parent->children.back();
}

/// For one `if (condition) jump;` that opens the region, the condition itself is the guard.
std::optional<Guarded> withCondition(Region region, Refusal& refusal) {
  const Node& opening = *region.statements[0];
  const bool returnsLater = hasTail(region);
  region.statements.erase(region.statements.begin());
  region.jumps.clear();
  std::vector<std::string> names, terms;
  for (const Node* test : operandsOf(*opening.condition, "||")) terms.push_back(negatedText(*test));
  const Nodes rest(llvm::find(opening.parent->children, &opening), opening.parent->children.end());
  Code before = leadingComments(opening),
       exit = linesIn(opening, textOf(opening) + (opening.body->kind == Kind::Block ? "" : ";"));
  if (terms.size() > 1 || !isRepeatable(*opening.condition, rest)) {
    const std::string flag = freshName(*opening.function, "active", names);
    before += line("const bool " + flag + " = " + llvm::join(terms, " && ") + ";");
    terms = {flag};
    exit = line("if (!" + flag + ") return;");
  }
  if (!returnsLater || !names.empty()) before += commentsIn(opening, opening.condition->end, opening.end);
  before += trailingComment(opening);
  std::optional<Guarded> result = guarded(region, {.terms = terms}, names, refusal);
  if (result) result->code = before + result->code + (returnsLater ? exit : Code());
  return result;
}

std::optional<Guarded> withFlag(const Region& region, Refusal& refusal) {
  std::vector<std::string> names;
  const std::string flag = freshName(*region.statements[0]->function, "active", names);
  std::optional<Guarded> result = guarded(region, {.flag = flag}, names, refusal);
  if (!result) return result;
  Code& code = result->code;
  code.insert(llvm::find_if(code, [](const Line& each) { return !each.text.empty(); }), {"bool " + flag + " = true;"});
  if (hasTail(region)) code += line("if (!" + flag + ") return;");
  return result;
}

}  // namespace

Proposals keepThreads(const Scene& scene) {
  const Node* jump = jumpOf(scene);
  Region region = jump ? regionOf(*jump, scene.scope) : Region();
  if (region.statements.empty() || !jump->children.empty()) return {};
  const Node &first = *region.statements.front(), &last = *region.statements.back();
  if (hasDirective(first, last) || !first.isStatement) return {};
  if (llvm::any_of(region.jumps, [](const Node* each) { return runsDestructor(*each); }))
    return scene.declined(kDestructorMoves);
  const bool isInLoop = enclosing(jump, {Kind::Loop}) != nullptr;
  const bool opensRegion = region.jumps.size() == 1 && first.kind == Kind::If && first.name.empty() && !first.isMacro &&
                           !first.otherwise && statementsOf(first.body) == Nodes{jump} && !jump->isMacro &&
                           first.condition->isExact;
  region.isFinished = isInLoop && jump->kind != Kind::Continue &&
                      llvm::any_of(region.tests, [](const Node* test) { return originsOf(*test).isLoaded; });

  Proposals proposals;
  for (const bool sharesLoads : {region.isFinished, !region.isFinished}) {
    region.sharesLoads = sharesLoads;
    const std::optional<Guarded> result =
        opensRegion ? withCondition(region, scene.refusal) : withFlag(region, scene.refusal);
    if (!result || (scene.rule == Rule::UninitShared && !result->sharesLoads)) continue;
    // In the probe, no thread would get past such a loop to use what it has read.
    if (result->skipsStore && jump->kind != Kind::Return && isInLoop && isEndless(*enclosing(jump, {Kind::Loop})) &&
        !scene.refusal.because("other threads may read the slots that an idle thread no longer fills"))
      continue;
    Proposal proposal{std::string("keep every thread for the ") +
                          (scene.scope == Sync::Block ? "barriers" : "warp calls") +
                          (result->sharesLoads ? " and its share of the loads" : "") + ", and guard the rest",
                      result->elsewhere + Edits{replace(first, last, result->code)}};
    if (isInLoop && result->skipsStore)
      for (const Node* each : region.jumps) proposal.probe.push_back(replace(*each, leaving(*jump->function)));
    proposal.needsProof = result->reachesNewSlots || !proposal.probe.empty();
    proposals.push_back(std::move(proposal));
  }
  return proposals;
}

}  // namespace warpsafe::repair
