// A wrong mask. What a shuffle gives does not depend on its mask, so any mask that passes its trial will do. What a
// vote gives does, so it only gets the lanes that make the call.
//
// The old mask has no side effect, and serves as nothing else. A condition that is balloted on stays the same until its
// branch. A mask is written out in digits only where the source has nothing but digits to make it from.

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>

#include "repair/rewrites/rewrite.h"
#include "repair/syntax/understood.h"

namespace warpsafe::repair {
namespace {

constexpr const char* kFullMask = "0xffffffffu";

bool takesMask(const Node& call) {
  return call.kind == Kind::Call && !call.callee && call.name.starts_with("__") &&
         (call.name.ends_with("_sync") || call.name == "__syncwarp");
}
bool ignoresMask(const Node& call) { return call.name.starts_with("__shfl") || call.name == "__syncwarp"; }
const Node* maskOf(const Node& call) { return call.arguments.empty() ? nullptr : call.arguments[0]; }
std::string maskText(const Node& call) { return maskOf(call) ? textOf(*maskOf(call)) : ""; }

/// Whether a value serves as a mask and as nothing else, also in the helpers that it is passed to.
bool isOnlyMask(const Node& value, bool alsoOfVotes) {
  const Node& call = *value.parent;
  if (takesMask(call)) return maskOf(call) == &value && (alsoOfVotes || ignoresMask(call));
  const size_t index = llvm::find(call.arguments, &value) - call.arguments.begin();
  if (!call.callee || index >= call.callee->parameters.size() || call.callee == call.function) return false;
  return llvm::all_of(call.callee->parameters[index]->uses,
                      [&](const Node* use) { return isOnlyMask(*use, alsoOfVotes); });
}

/// The per-thread `if` that has `node` in one of its arms.
const Node* branchRound(const Node& node) {
  for (const Node* inner = &node; inner->parent; inner = inner->parent)
    if (inner->parent->kind == Kind::If && inner != inner->parent->condition && varies(*inner->parent->condition))
      return inner->parent;
  return nullptr;
}

class MaskMender {
 public:
  explicit MaskMender(const Path& path) : call_(*path[0]), user_(&call_), mask_(maskOf(call_)) {
    for (const Node* caller : llvm::drop_begin(path)) {
      const auto& parameters = user_->function->parameters;
      const size_t index = llvm::find(parameters, mask_ ? mask_->variable : nullptr) - parameters.begin();
      if (index >= std::min(parameters.size(), caller->arguments.size())) break;
      user_ = caller;
      mask_ = caller->arguments[index];
    }
    branch_ = branchRound(*user_);
    if (mask_ && mask_->variable && mask_->variable->declarator && writersOf(*mask_->variable).empty())
      definition_ = mask_->variable->declarator->body;
  }

  Proposals run() {
    if (mask_ ? !mask_->isExact || user_->isMacro : call_.isMacro) return {};
    if (mask_ && !effectsOf(definition_ ? *definition_ : *mask_).writes.empty()) return {};
    const bool isPlainMask = !mask_ || servesOnlyAsMask(true);
    if (branch_ && branch_->isStatement && branch_->condition->isExact && staysTheSame(*branch_->condition, {}) &&
        hasRoomBeside(*branch_)) {
      matchBallotToBranch();
      if (isPlainMask && !(definition_ && definition_->name == "__ballot_sync")) nameLanesOfBranch();
    }
    if (isPlainMask && mask_) widen();
    return std::move(proposals_);
  }

 private:
  /// Where the mask has a definition, a change to that reaches all its uses.
  bool servesOnlyAsMask(bool alsoOfVotes) const {
    if (!definition_) return isOnlyMask(*mask_, alsoOfVotes);
    return llvm::all_of(mask_->variable->uses, [&](const Node* use) { return isOnlyMask(*use, alsoOfVotes); });
  }

  std::string conditionText() const {
    return isWithin(user_, branch_->body) ? ballotText(*branch_->condition) : negatedText(*branch_->condition);
  }

  /// Changes the mask of this call, and of those beside it that have the same.
  Edits replaceInArm(const std::string& text) const {
    if (user_ != &call_) return {replace(*mask_, text)};
    Edits edits;
    for (const Node* each : nodesUnder(branch_ ? *childToward(*branch_, call_) : *call_.function->body, Kind::Call))
      if (takesMask(*each) && !each->isMacro && maskText(*each) == maskText(call_) && branchRound(*each) == branch_ &&
          (each == &call_ || ignoresMask(*each)))
        edits.push_back(maskOf(*each) ? replace(*maskOf(*each), text)
                                      : insertAt(*each, each->begin + textOf(*each).size() - 1, text));
    return edits;
  }

  /// Where the mask is a variable, that is what was wrong.
  Edits replaceMask(const std::string& text) const {
    const auto isBeside = [&](const Node* use) { return branchRound(*use) == branch_; };
    if (definition_ && definition_->isExact && llvm::all_of(mask_->variable->uses, isBeside))
      return {replace(*definition_, text)};
    return replaceInArm(text);
  }

  void matchBallotToBranch() {
    if (!definition_ || definition_->name != "__ballot_sync" || definition_->isMacro) return;
    const Node &declaration = *statementOf(*definition_), &arm = *childToward(*branch_, *user_);
    if (declaration.parent != branch_->parent ||
        !llvm::all_of(mask_->variable->uses, [&](const Node* use) { return isWithin(use, &arm); }))
      return;
    const Nodes& siblings = branch_->parent->children;
    const Nodes between(llvm::find(siblings, &declaration) + 1, llvm::find(siblings, branch_));
    const auto mayLeave = [](const Node* statement) {
      return llvm::any_of(nodesUnder(*statement), [](const Node* part) { return isJump(*part); });
    };
    if (declaration.children.size() > 1 || !staysTheSame(*branch_->condition, between) ||
        (llvm::any_of(between, mayLeave) && !isHarmless(*branch_->condition)))
      return;
    proposals_.push_back(
        {"take the ballot of the branch's own condition", {replace(*definition_->arguments[1], conditionText())}});
  }

  /// Whether the mask may part the warp into groups, each with a vote of its own.
  bool makesGroups() const {
    const Node* source = definition_ ? definition_ : mask_;
    // Some other build may have a narrower constant.
    const bool isOneGroup = source && source->value && (source->isLiteral || uint32_t(*source->value) == ~0U);
    return source && !isOneGroup && source->name != "__activemask" && !servesOnlyAsMask(false);
  }

  void nameLanesOfBranch() {
    const Node& condition = *branch_->condition;
    if (const auto count = condition.name == "<" ? condition.children[1]->value : std::nullopt;
        count > 0 && count < kWarpSize && isWithin(user_, branch_->body) && !originsOf(condition).isConfigured &&
        !originsOf(condition).isLoaded && !makesGroups())
      proposals_.push_back(
          {"name the lanes that take the branch", replaceMask(llvm::formatv("{0:x8}u", (1U << *count) - 1))});
    std::vector<std::string> names;
    const std::string name = freshName(*branch_->function, "lanes", names);
    // A variable that names the whole warp keeps a use, or the compiler would warn of it.
    const bool isInArm = isWithin(definition_, branch_);
    const std::string voters =
        definition_ && !isInArm && uint32_t(definition_->value.value_or(0)) == ~0U ? textOf(*mask_) : kFullMask;
    const Code ballot = line("const unsigned " + name + " = __ballot_sync(" + voters + ", " + conditionText() + ");");
    Code code = codeOf(*branch_, makesGroups() ? replaceInArm(name + " & " + wrappedText(*mask_))
                                 : isInArm     ? replaceMask(name)
                                               : replaceInArm(name));
    code.insert(code.begin() + leadingComments(*branch_).size(), ballot[0]);
    proposals_.push_back({"take the mask from a ballot ahead of the branch", {replace(*branch_, *branch_, code)}});
  }

  void widen() {
    const Node& source = definition_ ? *definition_ : *mask_;
    const uint32_t value = source.value.value_or(0);
    const bool mayChange = servesOnlyAsMask(false);
    // The lowest few lanes, where each such group of the warp makes the call.
    if (const unsigned width = llvm::popcount(value);
        llvm::isMask_32(value) && llvm::isPowerOf2_32(width) && width < kWarpSize &&
        (mayChange || call_.name.find("ballot") == std::string::npos) && source.isExact) {
      const std::string operand = wrappedText(source);
      const std::string firstLanes =
          source.isLiteral ? std::to_string(kWarpSize - width) : "(32 - __popc(" + textOf(source) + "))";
      proposals_.push_back({"shift the mask to the lanes of the caller's own group",
                            replaceMask(operand + " << (threadIdx.x & " + firstLanes + ")")});
    }
    // Where all lanes take the branch only by the value of a constant, they may not in the next build.
    if (mayChange && value != ~0U && !(branch_ && originsOf(*branch_->condition).isConfigured && !source.isLiteral))
      proposals_.push_back({"name the whole warp in the mask", replaceMask(kFullMask)});
  }

  const Node& call_;
  const Node* user_;  ///< The call in which the mask is spelled out: `call_`, or one on the way to it.
  const Node* mask_;
  const Node* definition_ = nullptr;  ///< The mask's initializer, if it is a variable that never changes.
  const Node* branch_ = nullptr;
  Proposals proposals_;
};

}  // namespace

Proposals mendMask(const Scene& scene) {
  return takesMask(*scene.paths[0][0]) ? MaskMender(scene.paths[0]).run() : Proposals();
}

}  // namespace warpsafe::repair
