#include "analysis/rules/explainer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/CFG.h>
#include <llvm/Support/Path.h>

#include "analysis/model/dependence.h"
#include "kernel/memory_op.h"

namespace warpsafe {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;

/// What a value that is not merely computed from others is to the user. Empty for one that is.
std::string nameOfInput(const llvm::Value& value, bool isPerThread) {
  if (const auto axis = threadIndexAxis(value)) return std::string("`threadIdx.") + "xyz"[*axis] + "`";
  if (const auto axis = blockIndexAxis(value)) return std::string("`blockIdx.") + "xyz"[*axis] + "`";
  const auto* instruction = llvm::dyn_cast<Instruction>(&value);
  if (!instruction) return value.hasName() ? "`" + value.getName().str() + "`" : "an argument";
  if (llvm::isa<llvm::LoadInst>(value))
    return isPerThread ? "a value that each thread loads for itself"
                       : "memory that all threads read alike, barring a race";
  if (const std::optional<SyncOp> op = syncOpOf(*instruction))
    return op->isBarrier() ? "a block-wide vote" : "the result of a warp call";
  if (instruction->isAtomic()) return "the result of an atomic";
  return isPure(*instruction) || llvm::isa<llvm::PHINode>(value) ? "" : "the result of a call";
}

std::string listOfInputs(const ValueSet& parts) {
  constexpr size_t kMostNames = 4;
  std::vector<std::string> names;
  for (const llvm::Value* part : parts)
    if (std::string name = nameOfInput(*part, false); !name.empty() && !llvm::is_contained(names, name))
      names.push_back(std::move(name));
  if (names.empty()) return "constants";
  if (names.size() > kMostNames) {
    names.resize(kMostNames);
    names.back() = "other values that the block shares";
  }
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? last : llvm::join(names, ", ") + " and " + last;
}

}  // namespace

bool Explainer::canPart(const BasicBlock* branch, unsigned side, Scope scope) {
  const auto [known, fresh] = parts_.try_emplace({branch, side, scope});
  if (fresh) known->second = proof_.canPart(branch, side, scope);
  return known->second;
}

bool Explainer::leadsTo(const BasicBlock* from, const BasicBlock* to) {
  const auto [known, fresh] = reachable_.try_emplace(from);
  for (llvm::SmallVector<const BasicBlock*> open(fresh, from); !open.empty();)
    if (const BasicBlock* block = open.pop_back_val(); known->second.insert(block).second && flow_.passesOn(block))
      llvm::append_range(open, llvm::successors(block));
  return known->second.contains(to);
}

Explainer::Culprit Explainer::culpritFor(const BasicBlock* block, Scope scope) {
  const Uniformity& uniformity = proof_.uniformity(scope);
  auto partings = uniformity.partings(block);
  std::ranges::sort(partings, std::greater(), [&](const auto& each) { return flow_.position(each.branch); });
  for (const auto [branch, side] : partings)
    if (canPart(branch, side, scope)) return {branch};
  for (const BasicBlock* branch : llvm::reverse(uniformity.splits()))
    for (unsigned side = 0; side < 2; ++side)
      if (flow_.split(branch).sides[1 - side].exits && leadsTo(branch->getTerminator()->getSuccessor(side), block) &&
          canPart(branch, side, scope))
        return {branch, /*returns=*/true};
  return {};
}

const BasicBlock* Explainer::governor(const BasicBlock* block) const {
  for (const BasicBlock* above = flow_.dominator(block); above; above = flow_.dominator(above))
    if (conditionOf(above) && narrator_.sources().locate(*above->getTerminator()) && flow_.split(above).covers(block))
      return above;
  return nullptr;
}

ValueSet Explainer::partsOf(const llvm::Value* condition) const {
  const auto isComputed = [](const Instruction& each) { return nameOfInput(each, false).empty(); };
  ValueSet parts = dependenciesOf(condition, isComputed);
  for (size_t index = 0; index < parts.size(); ++index) {
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(parts[index]);
    if (!phi || flow_.isHeader(phi->getParent())) continue;
    for (const BasicBlock* from : phi->blocks())
      if (const BasicBlock* branch = !flow_.isLive(from) ? nullptr : conditionOf(from) ? from : governor(from))
        parts.insert_range(dependenciesOf(conditionOf(branch), isComputed));
  }
  return parts;
}

std::string Explainer::lineOf(const BasicBlock* branch, const BasicBlock* from) const {
  const Location at = narrator_.locate(*branch->getTerminator());
  const std::string line = "line " + std::to_string(at.line);
  const bool isNear = llvm::all_of(
      *from, [&](const Instruction& each) { return narrator_.sources().locate(each).value_or(at).file == at.file; });
  return isNear ? line : line + " of " + llvm::sys::path::filename(at.file).str();
}

std::string Explainer::whyItParts(const Culprit& culprit, const BasicBlock* block, llvm::StringRef who) const {
  const Instruction* origin = narrator_.originOfVariation(conditionOf(culprit.branch));
  const char* what = culprit.returns                    ? " may have returned by way of "
                     : flow_.steersLoop(culprit.branch) ? " may leave the loop earlier than others, at "
                                                        : " may go the other way at ";
  return who.str() + what + lineOf(culprit.branch, block) + ", which depends on " +
         (origin ? nameOfInput(*origin, /*isPerThread=*/true) : "what each thread did in an earlier branch");
}

std::string Explainer::whyItAgrees(const BasicBlock* branch, const BasicBlock* block) {
  const std::string subject = flow_.steersLoop(branch)
                                  ? "all threads leave the loop together at " + lineOf(branch, block)
                                  : "all threads go the same way at " + lineOf(branch, block);
  const llvm::Value* condition = conditionOf(branch);
  const std::string inputs = listOfInputs(partsOf(condition));
  return subject +
         (proof_.uniformity(Scope::Block).isUniform(condition) && !llvm::StringRef(inputs).contains("`threadIdx")
              ? ", which depends only on " + inputs
              : ": the condition is per-thread, but no launch or input makes two threads disagree on it");
}

LineReach Explainer::reachOf(const BasicBlock* block) {
  const Culprit inBlock = culpritFor(block, Scope::Block);
  if (!inBlock.branch) return {Reach::Block, governor(block) ? whyItAgrees(governor(block), block) : ""};
  const Culprit inWarp = culpritFor(block, Scope::Warp);
  if (inWarp.branch) return {Reach::Thread, whyItParts(inWarp, block, "some threads")};
  return {Reach::Warp, whyItParts(inBlock, block, "some warps") + ", but no warp is split"};
}

void Explainer::markLines(Report& report) {
  struct Line {
    LineReach widest;
    bool onlyJumps = true;  ///< Blocks that tidy up a loop end in a jump that borrows the place of other code.
    LineReach narrowest;    ///< Of its own code, and not of what it calls.
  };
  // A line is reached as its start is, so within one chain of calls the widest reach counts.
  std::map<std::vector<Location>, Line> lines;
  for (const BasicBlock* block : flow_.blocks()) {
    const LineReach how = reachOf(block);
    for (const Instruction& instruction : *block) {
      if (llvm::isa<llvm::PHINode>(instruction)) continue;
      const bool isJump = instruction.isTerminator() && !conditionOf(block);
      const std::vector<Location> chain = narrator_.sources().chain(instruction);
      const bool isOwn = !isJump && !chain.empty() && instruction.getDebugLoc().getLine() == chain[0].line &&
                         instruction.getDebugLoc().getCol() == chain[0].column;
      for (auto place = chain.begin(); place != chain.end(); ++place) {
        std::vector<Location> key(place, chain.end());
        key[0].column = 0;
        Line& line = lines.try_emplace(std::move(key), how).first->second;
        if (std::pair(isJump, how.reach) < std::pair(line.onlyJumps, line.widest.reach)) line.widest = how;
        line.onlyJumps &= isJump;
        if (isOwn && place == chain.begin() && how.reach > line.narrowest.reach) line.narrowest = how;
      }
    }
  }
  std::set<std::string> told;
  for (const auto& [key, line] : lines) told.insert(line.widest.reason);
  for (auto& [key, line] : lines) {
    if (line.narrowest.reach > line.widest.reach && !told.contains(line.narrowest.reason))
      line.widest.reason = "only the start of this line: " + line.narrowest.reason;
    report.add(key[0], std::move(line.widest));
  }
}

std::string Explainer::whyProved(Subject subject) {
  const auto* call = llvm::dyn_cast<Instruction>(subject);
  if (!call)
    return "no two threads race on it, every access stays inside it, and no value is used from a slot that is "
           "unwritten or stale";
  const SyncOp op = *syncOpOf(*call);
  const BasicBlock* block = call->getParent();
  if (op.count) return "whole warps reach it, and they add up to its count";
  const Culprit culprit = culpritFor(block, scopeOf(op));
  if (op.isWarpCall())
    return std::string(culprit.branch ? "only some lanes make it, but those are the live lanes of its mask"
                                      : "the lanes of a warp make it together, and its mask names them") +
           (op.isShuffle() ? "; no value from an absent lane is used" : "");
  if (culprit.branch && !culprit.returns)
    return "though " + lineOf(culprit.branch, block) +
           " may split the block, no launch or input brings only some threads here";
  std::string reason =
      governor(block) ? whyItAgrees(governor(block), block)
                      : "every thread gets here; any condition on the way is settled by constants or by the launch";
  if (!culprit.branch) return reason;
  return (governor(block) ? reason + "; " : "") + "it does not wait for the threads that return by way of " +
         lineOf(culprit.branch, block);
}

}  // namespace warpsafe
