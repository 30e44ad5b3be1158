// A loop with a per-thread bound: it runs for as long as any thread has work, and the others skip theirs.
//
// The condition has no side effect. A thread evaluates it again after it has failed only if it is sure to fail again,
// and otherwise keeps the answer in a flag. The rest is as for any guarded region.

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "repair/guarding/guard.h"
#include "repair/rewrites/rewrite.h"
#include "repair/syntax/understood.h"

namespace warpsafe::repair {
namespace {

/// A step that is sure to be positive, and too small to wrap round.
bool isStride(const Node& step) {
  if (step.kind == Kind::Coordinate) return step.name.find("Dim.") != std::string::npos;
  if (step.kind == Kind::Constant) return step.value > 0;
  if (step.kind == Kind::Binary)
    return step.name == "*" && llvm::all_of(step.children, [](const Node* each) { return isStride(*each); });
  return step.variable && initializerOf(*step.variable) && writersOf(*step.variable).empty() &&
         isStride(*initializerOf(*step.variable));
}

bool isWide(const Variable& counter) {
  const SpelledType& type = counter.spelledType;
  return type.isFixed && (mentions(type.text, "int") || mentions(type.text, "long") || type.text == "size_t");
}

/// Whether the test is false for good once it is false, and safe to evaluate again: a flag, which an idle thread
/// leaves alone, or a count that only rises towards a fixed limit.
bool staysFalse(const Node& test, const Node& loop) {
  const Effects effects = effectsOf(test), inLoop = effectsOf(loop);
  return effects.isPure() && !effects.isVolatile && llvm::all_of(effects.reads, [&](const Use& read) {
           if (!inLoop.changes(read.storage)) return true;
           if (!read.node->variable || read.storage.space != Space::Local) return false;
           const auto rises = [&](const Node* writer) {
             return !isWithin(writer, &loop) || writer->name == "++" ||
                    (writer->name == "+=" && isStride(*writer->children[1]));
           };
           const bool isCounted =
               (test.name == "<" || test.name == "<=") && test.children[0] == read.node && isWide(*read.node->variable);
           return read.node->type == Type::Bool || (isCounted && llvm::all_of(writersOf(*read.node->variable), rises));
         });
}

std::string conjunction(const Nodes& tests) {
  return llvm::join(llvm::map_range(tests, [](const Node* test) { return operandText(*test); }), " && ");
}

std::string asBallot(const Nodes& tests) { return tests.size() == 1 ? ballotText(*tests[0]) : conjunction(tests); }

std::vector<const Variable*> flagsIn(const Nodes& tests) {
  std::vector<const Variable*> flags;
  for (const Use& read : effectsOf(tests).reads)
    if (read.node->variable && read.node->type == Type::Bool) flags.push_back(read.node->variable);
  return flags;
}

/// Whether the header, which comes between the body's last barrier and the vote, could see what the others wrote.
bool headerSeesOthers(const Node& loop) {
  const Effects inLoop = effectsOf(loop);
  return llvm::any_of(loop.children, [&](const Node* part) {
    return part != loop.body && llvm::any_of(effectsOf(*part).reads, [&](const Use& read) {
             return read.storage.space != Space::Local && inLoop.changes(read.storage);
           });
  });
}

}  // namespace

Proposals evenOutLoop(const Scene& scene) {
  const Node* loop = scene.control;
  if (!loop || loop->kind != Kind::Loop || loop->name == "do" || !loop->isStatement || !loop->condition ||
      !loop->condition->isExact || !isWithin(scene.site, loop->body))
    return {};
  Nodes own, common;
  for (const Node* test : operandsOf(*loop->condition, "&&")) (varies(*test) ? own : common).push_back(test);
  if (own.empty() || !effectsOf(*loop->condition).isPure()) return {};
  const bool isFinished = llvm::any_of(own, [](const Node* test) { return originsOf(*test).isLoaded; });
  const bool votesInHeader = llvm::all_of(own, [&](const Node* test) { return staysFalse(*test, *loop); });
  const Node* last = statementsOf(loop->body).back();
  const auto hidesAName = [&](const Node* statement) {
    return statement->kind == Kind::Declaration && llvm::any_of(statement->children, [&](const Node* declarator) {
             return declarator->variable && refersTo(*loop->condition, declarator->variable->name);
           });
  };
  if (llvm::any_of(statementsOf(loop->body), hidesAName)) return {};

  Proposals proposals;
  for (const bool sharesLoads : {isFinished, !isFinished}) {
    std::vector<std::string> names;
    Guard guard{.flag = freshName(*loop->function, "active", names), .ragged = {.loop = loop}};
    const std::string& flag = guard.flag;
    if (votesInHeader) {
      guard.ragged.condition =
          (common.empty() ? "" : conjunction(common) + " && ") + anyThread(scene.scope, asBallot(own));
      guard.ragged.prologue = line("const bool " + flag + " = " + conjunction(own) + ";");
      if (common.empty() && scene.scope == Sync::Block && last->name == "__syncthreads" && !headerSeesOthers(*loop))
        guard.ragged.mergedBarrier = last;
    } else {
      guard.ragged.condition = common.empty() ? "true" : conjunction(common);
      guard.ragged.prologue = line(llvm::formatv("{0} = {0} && {1};", flag, conjunction(own))) +
                              line("if (!" + anyThread(scene.scope, flag) + ") break;");
    }
    const Region region{.statements = {loop},
                        .scope = scene.scope,
                        .tests = own,
                        .frozen = votesInHeader ? flagsIn(own) : flagsIn({}),
                        .sharesLoads = sharesLoads,
                        .isFinished = isFinished};
    const std::optional<Guarded> result = guarded(region, guard, names, scene.refusal);
    if (!result) continue;
    const Code declaration = votesInHeader ? Code() : line("bool " + flag + " = true;");
    Proposal proposal{"run the loop for as long as any thread has work, and let the others skip theirs",
                      result->elsewhere + Edits{replace(*loop, *loop, declaration + result->code)}};
    // The last threads leave by the loop's end, since a stale slot shows only where its value is used.
    const Code leave = line("if (!" + anyThread(scene.scope, asBallot(own)) + ") break;") +
                       line("if (!(" + conjunction(own) + ")) " + leaving(*loop->function) + ";");
    if (result->skipsStore)
      proposal.probe = {replace(*loop->condition, common.empty() ? "true" : conjunction(common)),
                        insertBefore(*statementsOf(loop->body)[0], leave)};
    proposal.needsProof = result->reachesNewSlots || !proposal.probe.empty();
    proposals.push_back(std::move(proposal));
  }
  return proposals;
}

}  // namespace warpsafe::repair
