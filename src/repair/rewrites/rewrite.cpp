#include "repair/rewrites/rewrite.h"

#include <llvm/ADT/STLExtras.h>

#include "repair/guarding/plan.h"
#include "repair/rewrites/turns.h"
#include "repair/syntax/understood.h"

namespace warpsafe::repair {
namespace {

/// The instances of a template have one text.
bool isSameText(const Function& a, const Function& b) { return a.file == b.file && a.body->begin == b.body->begin; }

void extend(const Path& path, const Nodes& calls, std::vector<Path>& paths) {
  const size_t before = paths.size();
  for (const Node* call : calls)
    if (call->callee && isSameText(*call->callee, *path.back()->function) && !llvm::is_contained(path, call))
      extend(path + Path{call}, calls, paths);
  if (paths.size() == before) paths.push_back(path);
}

bool isVisibleAt(const Variable& variable, const Node& statement) {
  if (!variable.declarator) return variable.function == statement.function;
  return variable.declarator->end <= statement.begin && isWithin(&statement, variable.declarator->parent->parent);
}

/// Whether the fault may lie in the condition, which was meant to be the same in all threads: a flag that one thread
/// sets for itself, or one that is loaded for a span of items that does not line up with the block.
bool mayBeMeantForAll(const Node& condition) {
  return llvm::any_of(nodesUnder(condition), [](const Node* part) {
    if (part->kind == Kind::Binary && (part->name == "/" || part->name == ">>") && enclosing(part, {Kind::Access})) {
      const Origins origins = originsOf(*part->children[0]);
      const int64_t by = part->children[1]->value.value_or(kWarpSize + 1);
      return origins.isPerThread() && origins.coordinates.size() > 1 && by > (part->name == "/" ? kWarpSize : 5);
    }
    if (part->kind != Kind::Variable || part->variable->home != Variable::Home::Local) return false;
    const Nodes writers = writersOf(*part->variable);
    const Node* initial = initializerOf(*part->variable);
    if (writers.empty()) return initial && !isWithin(part, initial) && mayBeMeantForAll(*initial);
    return (!initial || !varies(*initial)) && llvm::all_of(writers, [](const Node* writer) {
             for (const Node* branch = writer; (branch = enclosing(branch->parent, {Kind::If}));)
               if (isWithin(writer, branch->body) &&
                   llvm::any_of(operandsOf(*branch->condition, "&&"),
                                [](const Node* test) { return picksOneThread(*test); }))
                 return true;
             return false;
           });
  });
}

bool hasDoubtfulCondition(const Scene& scene) {
  return scene.control && scene.control->condition && mayBeMeantForAll(*scene.control->condition);
}

Proposals proposalsIn(const Scene& scene) {
  if (scene.paths.empty() || !isRepairable(scene.rule)) return {};
  if (mayPoll(scene.outermost())) {
    scene.refusal.because("a thread may wait in a loop for another, and a new barrier between them would hang");
    return scene.rule == Rule::WarpMask ? mendMask(scene) : Proposals();
  }
  if (scene.rule == Rule::SharedRace || scene.rule == Rule::WarpRace) {
    if (const Node* slot = slotTakenInTurns(scene)) return scene.declined(refusalOfTurns(*slot));
    // A split costs two barriers, so it comes after the likeliest places for one.
    Proposals all = addBarrier(scene);
    const Proposals splits = splitUpdate(scene);
    all.insert(all.begin() + std::min<size_t>(all.size(), 2), splits.begin(), splits.end());
    return all + useAtomic(scene);
  }
  if (hasDoubtfulCondition(scene)) return {};
  Proposals all = scene.rule == Rule::WarpMask ? mendMask(scene) : Proposals();
  for (const auto rewrite : {unshortenVote, moveBarrier, splitSwitch, keepThreads, splitBranch, evenOutLoop})
    all += rewrite(scene);
  return all;
}

/// Whether both are about the same text. An instance lacks what `if constexpr` discards.
bool areAlike(const Scene& a, const Scene& b) {
  return llvm::equal(a.labelled, b.labelled,
                     [](const Node* x, const Node* y) { return x->begin == y->begin && x->end == y->end; });
}

const Function* hostFunctionAt(const Tree& tree, const Edit& edit) {
  const auto holder = llvm::find_if(tree.functions, [&](const Function& each) {
    return each.runsOnHost && each.file->path == edit.file && each.body->begin <= edit.begin &&
           edit.end <= each.body->end;
  });
  return holder == tree.functions.end() ? nullptr : &*holder;
}

}  // namespace

bool isRepairable(Rule rule) {
  return llvm::is_contained(
      {Rule::DivergentBarrier, Rule::WarpMask, Rule::SharedRace, Rule::WarpRace, Rule::UninitShared}, rule);
}

Scene::Scene(const Tree& tree, const Finding& finding, Refusal& refusal, std::optional<size_t> instance)
    : refusal(refusal),
      rule(finding.rule),
      scope(rule == Rule::WarpMask || rule == Rule::WarpRace ? Sync::Warp : Sync::Block) {
  const Node* primary = tree.nodeAt(finding.primary.at, instance);
  if (!primary) return;
  labelled = {primary};
  const Node* rival = primary;  // A label is not repeated at one place.
  const bool isRace = rule == Rule::SharedRace || rule == Rule::WarpRace;
  cause = isRace || finding.cause == finding.primary.at ? nullptr : tree.nodeAt(finding.cause, instance);
  for (const Label& label : finding.related) {
    const Node* node = tree.nodeAt(label.at, instance);
    if (!node) continue;
    labelled.push_back(node);
    if (label.role == Role::Rival) rival = node;
    if (label.role == Role::Exit) cause = node;
  }
  extend({primary}, labelled, paths);
  extend({rival}, labelled, rivalPaths);
  control = enclosing(cause, {Kind::If, Kind::Loop, Kind::Switch});
  for (const Path& path : paths)
    for (const Node* step : path)
      if (cause && step->function == cause->function &&
          (!site || (!isWithin(site, control) && isWithin(step, control))))
        site = step;
}

Proposals proposalsFor(const Tree& tree, const Finding& finding, Refusal& refusal) {
  const Scene scene(tree, finding, refusal);
  Proposals all = proposalsIn(scene);
  std::erase_if(all, [&](const Proposal& proposal) {
    return llvm::any_of(proposal.edits, [&](const Edit& edit) {
      const Function* shared = hostFunctionAt(tree, edit);
      return shared && !refusal.because("`" + shared->name + "` is compiled for the host too, which has no such call");
    });
  });
  size_t instances = 0;
  for (const Node* node : scene.labelled) instances = std::max(instances, node->function->instances.size());
  for (size_t instance = 0; instances > 1 && instance < instances && !all.empty(); ++instance) {
    const Scene other(tree, finding, refusal, instance);
    if (!areAlike(scene, other)) continue;
    const Proposals theirs = proposalsIn(other);
    std::erase_if(all, [&](const Proposal& proposal) {
      return llvm::none_of(theirs, [&](const Proposal& each) { return each.edits == proposal.edits; });
    });
    if (all.empty()) refusal.because("no one rewrite suits every instance of the template");
  }
  return all;
}

std::string choicesFor(const Scene& scene) {
  if (scene.rule == Rule::SharedRace || scene.rule == Rule::WarpRace || !isRepairable(scene.rule)) return "";
  if (hasDoubtfulCondition(scene))
    return "make the condition the same in all threads, if that was meant; or else keep the threads that fail it for "
           "the call";
  if (!scene.refusal.reason.empty()) return "";
  return "give the threads that have no work a value that the result ignores, such as 0 for a sum; or let the others "
         "use only the values of threads that have work";
}

bool picksOneThread(const Node& test) {
  const Origins origins = originsOf(test);
  return (test.name == "==" || (test.kind == Kind::Unary && test.name == "!")) && origins.isPerThread() &&
         !origins.isLoaded;
}

bool hasRoomBeside(const Node& statement) {
  return statement.parent->kind == Kind::Block || !hasDirective(statement, statement);
}

std::string barrierAt(const Node& statement, Sync scope) {
  const Nodes nodes = nodesUnder(*statement.function->body);
  const auto isVisible = [&](const Node* use) { return isVisibleAt(*use->variable, statement); };
  for (const Node* node : nodes)
    if (scope == Sync::Block && node->isStatement && node->kind == Kind::Call && node->sync == scope &&
        isBlockBarrier(*node) && isPlainBarrier(*node) && llvm::all_of(nodesUnder(*node, Kind::Variable), isVisible))
      return textOf(*node) + ";";
  const std::string groupType = scope == Sync::Block ? "thread_block" : "thread_block_tile";
  for (const Node* node : nodes) {
    const Variable* group = node->variable;
    if (group && node->className == groupType && isVisible(node)) return group->name + ".sync();";
  }
  return scope == Sync::Block ? "__syncthreads();" : "__syncwarp();";
}

std::string leaving(const Function& function) { return function.isKernel ? "return" : "asm volatile(\"exit;\")"; }

}  // namespace warpsafe::repair
