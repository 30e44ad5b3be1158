#include "repair/guarding/guard.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "repair/guarding/hoist.h"
#include "repair/guarding/plan.h"
#include "repair/syntax/understood.h"

namespace warpsafe::repair {
namespace {

using llvm::any_of;
using Terms = std::vector<std::string>;

/// A piece of the new code. Neighbours under one condition come to share an `if`.
struct Step {
  Code code;
  std::string condition;  ///< Empty if all threads run it.
  Code alone;             ///< An `if` of the source with the condition joined to its own, for when it has no neighbour.
  std::string opposite;   ///< The condition whose `else` it may be.
  const Node* barrier = nullptr;  ///< The statement, if it is a plain barrier.
  bool isCollective = false;
  bool endsRun = false;  ///< It may change the condition.
};
using Steps = std::vector<Step>;

std::string conjunction(const Terms& terms) { return llvm::join(terms, " && "); }

class Writer {
 public:
  Writer(const Region& region, const Plan& plan, const Guard& guard, std::vector<std::string>& names, Refusal& refusal)
      : region_(region),
        plan_(plan),
        guard_(guard),
        function_(*region.statements[0]->function),
        names_(names),
        refusal_(refusal) {}

  std::optional<Guarded> run() {
    Code before, after;
    for (const Variable* counter : plan_.restored) {
      const std::string copy = freshName(function_, "final_" + counter->name, names_);
      const std::string& type = counter->spelledType.text;
      before += line((type.empty() ? "decltype(" + counter->name + ")" : type) + " " + copy + " = 0;");
      saving_ += line(copy + " = " + counter->name + ";");
      after += line("if (!" + guard_.flag + ") " + counter->name + " = " + copy + ";");
    }
    const Code code = before + render(lower(region_.statements, guard_.terms)) + after;
    const bool sharesLoads = any_of(plan_.everyone, [&](const Node* each) {
      return !region_.holdsCollective(*each) && effectsOf(*each).writesTo(Space::Shared);
    });
    if (failed_) return std::nullopt;
    return Guarded{code, elsewhere_, plan_.skipsStore, sharesLoads, plan_.reachesNewSlots || helperReachesNewSlots_};
  }

 private:
  std::string conditionOf(const Terms& terms) const {
    return conjunction(hasIdle_ && !guard_.flag.empty() ? Terms{guard_.flag} + terms : terms);
  }
  bool holdsJump(const Node& statement) const {
    return any_of(region_.jumps, [&](const Node* jump) { return isWithin(jump, &statement); });
  }
  bool isOpen(const Node* statement) const {
    return plan_.everyone.contains(statement) || plan_.frames.contains(statement) || plan_.splits.contains(statement);
  }

  Steps lower(const Nodes& statements, const Terms& terms) {
    const Hoisting hoisting = hoist(statements, terms.empty() && !hasIdle_);
    Steps steps;
    size_t runStart = 0;
    for (const Node* statement : statements) {
      if (statement == guard_.ragged.mergedBarrier) {
        steps.push_back({inPlaceOf(*statement, {})});
      } else if (plan_.splits.contains(statement)) {
        steps += split(*statement, terms);
        steps.back().endsRun = true;  // Its last run may change a condition that the next branch has too.
      } else if (plan_.frames.contains(statement)) {
        steps.push_back({.code = frame(*statement, terms), .isCollective = true});
      } else if (plan_.everyone.contains(statement) || hoisting.opened.contains(statement)) {
        steps.push_back({.code = codeOf(*statement, adaptations(*statement, terms)),
                         .barrier = isPlainBarrier(*statement) ? statement : nullptr,
                         .isCollective = region_.holdsCollective(*statement)});
      } else {
        Edits edits = jumpEdits(*statement);
        if (plan_.extracted.contains(statement)) {
          steps.push_back(extract(*plan_.extracted.at(statement), terms, edits));
          runStart = steps.size();
        }
        Code code = codeOf(*statement, edits);
        if (hoisting.hoisted.contains(statement)) {
          const std::optional<Hoisted> parts = hoisted(*statement, edits);
          failed_ |= !parts;
          if (parts) steps.insert(steps.begin() + runStart++, {parts->declarations});
          if (parts) code = inPlaceOf(*statement, parts->assignments);
        }
        const std::string condition = conditionOf(terms);
        steps.push_back({.code = code,
                         .condition = condition,
                         .alone = joined(*statement, condition, edits),
                         .endsRun = holdsJump(*statement)});
        hasIdle_ |= holdsJump(*statement);
      }
      if (steps.back().condition.empty() || steps.back().endsRun || plan_.splits.contains(statement))
        runStart = steps.size();
    }
    return steps;
  }

  static Code joined(const Node& statement, const std::string& condition, const Edits& edits) {
    if (statement.kind != Kind::If || statement.otherwise || statement.isMacro || !statement.name.empty() ||
        !statement.condition->isExact || condition.empty() ||
        any_of(edits, [&](const Edit& edit) { return edit.begin < statement.condition->end; }))
      return {};
    return codeOf(statement,
                  edits + Edits{replace(*statement.condition, condition + " && " + operandText(*statement.condition))});
  }

  struct Hoisting {
    std::set<const Node*> opened, hoisted;
  };

  /// A variable that is used after its `if` closes is declared outside: whole if that is harmless, or else bare.
  Hoisting hoist(const Nodes& statements, bool startsOpen) const {
    const size_t first =
        startsOpen ? llvm::find_if(statements, [&](const Node* each) { return holdsJump(*each); }) - statements.begin()
                   : 0;
    Hoisting result;
    unsigned runEnd = statements.empty() ? 0 : statements.back()->end;
    for (size_t index = statements.size(); index-- > first;) {
      const Node* statement = statements[index];
      if (holdsJump(*statement)) runEnd = statement->end;
      const auto isUsedLater = [&](const Node* declarator) {
        const Variable* variable = declarator->variable;
        const bool mayBePointedToLater = variable && runEnd < statements.back()->end &&
                                         variable->home == Variable::Home::Local && isAliased(*variable);
        return mayBePointedToLater ||
               (variable && any_of(variable->uses, [&](const Node* use) { return use->begin >= runEnd; }));
      };
      const auto isNamedLater = [&](const Node* declarator) {  // The use of a constant leaves no trace in the tree.
        const std::string_view text = function_.file->text;
        return !declarator->variable ||
               mentions(text.substr(runEnd, statement->parent->end - runEnd), declarator->variable->name);
      };
      if (statement->kind == Kind::Declaration && !isOpen(statement) &&
          (statement->children.empty() || any_of(statement->children, isUsedLater) ||
           (isConstant(*statement) && any_of(statement->children, isNamedLater)))) {
        const auto mayOpen = [&](const Node* each) { return isOpen(each) || isHarmlessDeclaration(*each); };
        const auto runStart =
            std::find_if(statements.rend() - index, statements.rend(), [&](const Node* each) { return isOpen(each); });
        const bool leadsRun = std::all_of(statements.rend() - index, runStart, mayOpen);
        const bool opens = isHarmlessDeclaration(*statement) && !plan_.zeroed.contains(statement) &&
                           (leadsRun || isConstant(*statement) || !hoisted(*statement, {}));
        (opens ? result.opened : result.hoisted).insert(statement);
      }
      if (isOpen(statement) || result.opened.contains(statement) || plan_.extracted.contains(statement))
        runEnd = statement->begin;
    }
    return result;
  }

  Step extract(const Node& call, const Terms& terms, Edits& edits) {
    const auto named =
        llvm::find_if(call.arguments, [](const Node* each) { return each->variable && originsOf(*each).isLoaded; });
    const bool isShuffle = call.name.find("shfl") != std::string::npos && named != call.arguments.end();
    const std::string name = freshName(function_, isShuffle ? "other_" + (*named)->name : "result", names_);
    edits.push_back(replace(call, name));
    return {
        .code = line("const " + typeNameOf(call) + " " + name + " = " + textOf(call, adaptations(call, terms)) + ";"),
        .isCollective = true};
  }

  /// The changes to a statement that idle threads now run.
  Edits adaptations(const Node& statement, const Terms& terms) {
    const std::string condition = conditionOf(terms);
    Edits edits;
    if (condition.empty()) return edits;
    for (const Node* part : nodesUnder(statement)) {
      if (const auto neutral = plan_.neutralized.find(part);
          neutral != plan_.neutralized.end() && neutral->second != Fold::None)
        edits.push_back(replace(*part, neutralized(*part, neutral->second, condition)));
      if (const auto narrowed = plan_.narrowed.find(part); narrowed != plan_.narrowed.end()) {
        Terms added;
        for (const Node* test : narrowed->second) added.push_back(passing(*test, condition));
        std::erase_if(added, [&](const std::string& term) {
          return any_of(operandsOf(*part, "&&"), [&](const Node* own) { return textOf(*own) == term; });
        });
        added.erase(llvm::unique(added), added.end());
        if (!added.empty()) edits.push_back(replace(*part, conjunction(added + Terms{operandText(*part)})));
      }
      if (plan_.informed.contains(part)) edits.push_back(inform(*part, condition));
    }
    return edits;
  }

  /// The text of one test, as it holds for a thread that is not idle; or else of them all.
  std::string passing(const Node& test, const std::string& all) const {
    const Node& control = *enclosing(&test, {Kind::If, Kind::Loop});
    const bool isSplit = plan_.splits.contains(&control);
    if (!test.isExact || control.kind == Kind::Loop || control.otherwise || !isRepeatable(test, region_.statements) ||
        (!isSplit && !region_.jumps.empty()))
      return all;
    return isSplit ? operandText(test) : negatedText(test);
  }

  static std::string neutralized(const Node& value, Fold fold, const std::string& condition) {
    if (fold == Fold::Any) return condition + " && " + operandText(value);
    if (fold == Fold::All) return "!" + wrapped(condition) + " || " + operandText(value);
    return condition + " ? " + (value.kind == Kind::Select ? operandText(value) : textOf(value)) + " : 0";
  }

  /// Gives a helper one more parameter, which its other callers need not pass.
  Edit inform(const Node& call, const std::string& condition) {
    const Function& helper = *call.callee;
    const Variable* last = helper.parameters.empty() ? nullptr : helper.parameters.back();
    const bool isInformed = last && last->hasDefault && last->name == "takes_part";
    failed_ |= call.arguments.size() + isInformed != helper.parameters.size() || helper.parametersEnd == 0 ||
               helper.body->isMacro || helper.body->children.empty();
    if (!failed_ && !isInformed && informed_.insert(helper.body->begin).second) {
      const Nodes& body = helper.body->children;
      std::vector<std::string> names;
      failed_ |= freshName(helper, "takes_part", names) != "takes_part" ||
                 any_of(nodesUnder(*helper.body), [](const Node* each) { return each->kind == Kind::Return; });
      const std::optional<Guarded> inner = failed_ ? std::nullopt : guardedBody(helper);
      failed_ |= !inner || any_of(helper.instances, [&](const Function* instance) {
        const std::optional<Guarded> other = guardedBody(*instance);
        return !other || other->code != inner->code;
      });
      helperReachesNewSlots_ |= inner && inner->reachesNewSlots;
      if (inner)
        elsewhere_ += inner->elsewhere + Edits{replace(*body.front(), *body.back(), inner->code),
                                               insertAt(*helper.body, helper.parametersEnd,
                                                        std::string(last ? ", " : "") + "bool takes_part = true")};
    }
    return insertAt(call, call.begin + textOf(call).size() - 1,
                    (call.arguments.empty() ? "" : ", ") + unwrapped(condition));
  }

  std::optional<Guarded> guardedBody(const Function& helper) const {
    std::vector<std::string> names = {"takes_part"};
    return guarded({.statements = helper.body->children, .scope = region_.scope, .hasUnknownTests = true},
                   {.terms = names}, names, refusal_);
  }

  /// A jump can become an assignment to the flag only where nothing else in its statement would follow.
  Edits jumpEdits(const Node& statement) {
    Edits edits;
    for (const Node* jump : region_.jumps) {
      if (!isWithin(jump, &statement)) continue;
      const Node* loop = enclosing(jump, {Kind::Loop, Kind::Switch});
      const bool leavesInner = loop && isWithin(loop, &statement);
      for (const Node* inner = leavesInner ? loop : jump; inner != &statement; inner = inner->parent)
        failed_ |= inner->parent->kind != Kind::If &&
                   !(inner->parent->kind == Kind::Block && inner->parent->children.back() == inner);
      failed_ |= jump->isMacro || !jump->children.empty();
      const std::string clearing = guard_.flag + " = false";
      const Code code = saving_ + line(clearing + ";") + (leavesInner ? line("break;") : Code());
      edits.push_back(code.size() > 1 ? replace(*jump, *jump, inPlaceOf(*jump, code)) : replace(*jump, clearing));
    }
    return edits;
  }

  Code frame(const Node& statement, const Terms& terms) {
    const bool isRagged = &statement == guard_.ragged.loop;
    hasIdle_ |= isRagged || (statement.kind == Kind::Loop && holdsJump(statement));
    Edits edits = statement.condition ? adaptations(*statement.condition, terms) : Edits();
    if (isRagged) edits = {replace(*statement.condition, guard_.ragged.condition)};
    for (const Node* body :
         statement.kind == Kind::Block ? Nodes{&statement} : Nodes{statement.body, statement.otherwise}) {
      const Nodes inner = statementsOf(body);
      if (inner.empty()) continue;
      Steps steps = statement.kind == Kind::Loop && holdsJump(statement) ? withVote(inner, terms) : lower(inner, terms);
      if (isRagged) steps.insert(steps.begin(), {guard_.ragged.prologue});
      const bool isSame = steps.size() == 1 && steps[0].condition.empty() && steps[0].code == codeOf(*inner[0]);
      if (!isSame) edits.push_back(replace(*inner.front(), *inner.back(), render(steps)));
    }
    return codeOf(statement, edits);
  }

  /// The vote takes the place of the body's last barrier, if that can stand after the last jump.
  Steps withVote(Nodes body, const Terms& terms) {
    const Code vote = branch(function_, "!" + anyThread(region_.scope, guard_.flag), line("break;"));
    const auto isReplaceable = [&](const Node* each) {
      return each->name == "__syncthreads" && region_.scope == Sync::Block;
    };
    const auto last =
        std::find_if(body.rbegin(), body.rend(), [&](const Node* each) { return region_.holdsCollective(*each); });
    const Nodes after(last.base(), body.end());
    const Effects effects = effectsOf(after);
    const auto isShared = [](const Use& use) { return use.storage.mayBeShared(); };
    const bool mayMove = !effects.isOpaque && !any_of(effects.reads, isShared) && !any_of(effects.writes, isShared) &&
                         !effects.readsFrom(Space::Global) && (after.empty() || !mayOrderUnseen(after));
    if (last == body.rend() || !isReplaceable(*last) || !mayMove) return lower(body, terms) + Steps{{vote}};
    const Code comments = inPlaceOf(**last, vote);
    body.erase(std::prev(last.base()));
    return lower(body, terms) + Steps{{comments}};
  }

  Steps split(const Node& statement, const Terms& terms) {
    const Node& condition = *statement.condition;
    Steps steps;
    Terms yes = terms + Terms{operandText(condition)}, no = terms + Terms{negatedText(condition)};
    Code header = leadingComments(statement);
    if (!isRepeatable(condition, withoutLastRun(statement))) {
      const std::string name = freshName(function_, "selected", names_), outer = conditionOf(terms);
      header += line("const bool " + name + " = " +
                     (outer.empty() ? textOf(condition) : outer + " && " + operandText(condition)) + ";");
      yes = {name};
      no = terms + Terms{"!" + name};
    }
    if (!header.empty()) steps.push_back({header});
    const std::string taken = conditionOf(yes);
    const bool isPlain = conditionOf(terms).empty();
    Steps then = arm(*statement.body, yes), otherwise = statement.otherwise ? arm(*statement.otherwise, no) : Steps();
    for (Step& step : otherwise)
      if (isPlain && step.condition == conditionOf(no)) step.opposite = taken;
    return steps + interleaved(then, otherwise);
  }

  /// All of a branch but the work after its last collective, ahead of which the condition is last evaluated.
  Nodes withoutLastRun(const Node& branch) const {
    Nodes statements = statementsOf(branch.body) + statementsOf(branch.otherwise);
    while (!branch.otherwise && !isOpen(statements.back()) && !plan_.extracted.contains(statements.back()) &&
           statements.back()->kind != Kind::Declaration &&
           !(statements.size() > 1 &&
             any_of(llvm::drop_end(statements), [&](const Node* each) { return holdsJump(*each); })))
      statements.pop_back();
    return statements;
  }

  Steps arm(const Node& body, const Terms& terms) {
    Steps steps = lower(statementsOf(&body), terms);
    if (steps.empty()) return {{openingComments(body) + closingComments(body)}};
    for (Code* code : {&steps.front().code, &steps.front().alone})
      if (!code->empty()) *code = openingComments(body) + *code;
    for (Code* code : {&steps.back().code, &steps.back().alone})
      if (!code->empty()) *code += closingComments(body);
    return steps;
  }

  /// The arms' barriers pair up in order, as they do on the GPU.
  Steps interleaved(const Steps& then, const Steps& otherwise) {
    const auto isCollective = [](const Step& step) { return step.isCollective; };
    const auto isMore = [](const Step& step) { return step.isCollective && !step.barrier; };
    if (any_of(then, isCollective) && any_of(otherwise, isCollective)) failed_ |= any_of(then + otherwise, isMore);
    Steps steps;
    for (auto a = then.begin(), b = otherwise.begin(); a != then.end() || b != otherwise.end();) {
      for (; a != then.end() && !a->isCollective; ++a) steps.push_back(*a);
      for (; b != otherwise.end() && !b->isCollective; ++b) steps.push_back(*b);
      if (a != then.end() && b != otherwise.end()) {
        failed_ |= !a->barrier || !b->barrier || !areOneBarrier(*a->barrier, *b->barrier);
        // Whichever has the comment stays.
        const auto size = [](const Step& step) { return std::pair(step.code.size(), step.code.back().text.size()); };
        steps.push_back(size(*a) < size(*b) ? *b : *a);
        ++a;
        ++b;
      } else if (a != then.end() || b != otherwise.end()) {
        steps.push_back(a != then.end() ? *a++ : *b++);
      }
    }
    return steps;
  }

  Code render(const Steps& steps) const {
    Code code;
    for (auto step = steps.begin(); step != steps.end();) {
      const auto takeRun = [&] {
        Code run;
        const std::string condition = step->condition;
        for (bool goesOn = true; goesOn && step != steps.end() && step->condition == condition; ++step) {
          run += step->code;
          goesOn = !step->endsRun;
        }
        return run;
      };
      const std::string condition = step->condition;
      const auto first = step;
      const Code run = takeRun();
      const bool hasElse = !condition.empty() && step != steps.end() && step->opposite == condition;
      if (step == first + 1 && !hasElse && !first->alone.empty()) {
        code += first->alone;
        continue;
      }
      if (!condition.empty() && !run.empty() && run[0].text.empty()) code.push_back(run[0]);
      code += condition.empty() ? run : branch(function_, condition, run, hasElse ? takeRun() : Code());
    }
    return code;
  }

  const Region& region_;
  const Plan& plan_;
  const Guard& guard_;
  const Function& function_;
  std::vector<std::string>& names_;
  Refusal& refusal_;
  Edits elsewhere_;
  bool helperReachesNewSlots_ = false;
  Code saving_;  ///< What a thread notes down as it becomes idle.
  std::set<unsigned> informed_;
  bool hasIdle_ = false;  ///< The flag may be clear by now.
  bool failed_ = false;
};

}  // namespace

std::optional<Guarded> guarded(const Region& region, const Guard& guard, std::vector<std::string>& names,
                               Refusal& refusal) {
  if (region.statements.empty() || hasDirective(*region.statements.front(), *region.statements.back()))
    return std::nullopt;
  const std::optional<Plan> plan = planFor(region, refusal);
  if (!plan) return std::nullopt;
  // A branch gets braces round it where its names would leak, and any other region leaves them in its block.
  const Nodes scope = region.branch ? region.statements : Nodes{region.statements[0]->parent};
  if (any_of(plan->splits, [&](const Node* split) { return hidesName(*split, scope); })) {
    refusal.because("a variable that has to leave its branch would hide another of its name");
    return std::nullopt;
  }
  return Writer(region, *plan, guard, names, refusal).run();
}

bool isRepeatable(const Node& condition, const Nodes& statements) {
  constexpr size_t kLongest = 32;
  const auto isCall = [](const Node* part) { return part->kind == Kind::Call && part->callee; };
  return staysTheSame(condition, statements) && !effectsOf(condition).readsMemory() &&
         textOf(condition).size() <= kLongest && llvm::none_of(nodesUnder(condition), isCall);
}

std::string anyThread(Sync scope, const std::string& value) {
  return (scope == Sync::Block ? "__syncthreads_or(" : "__any_sync(0xffffffffu, ") + value + ")";
}

}  // namespace warpsafe::repair
