#include "analysis/simulation/history.h"

#include "analysis/model/dependence.h"
#include "kernel/variable_names.h"

namespace warpsafe {

void History::take(const llvm::BasicBlock* branch, const Group& group, unsigned side) {
  if (!state_.isTrial() || state_.focus.unmet.empty()) return;
  std::vector<Step>& steps = steps_[branch];
  steps.resize(state_.threads);
  for (const Active& active : group) steps[active.thread] = {state_.time, side};
}

void History::enter(const llvm::Loop* loop, const Group& group) {
  std::vector<uint32_t>& counts = iterations_[loop];
  counts.resize(state_.threads);
  for (const Active& active : group) counts[active.thread] = 0;
}

void History::repeat(const llvm::Loop* loop, const Group& group) {
  std::vector<uint32_t>& counts = iterations_[loop];
  for (const Active& active : group) ++counts[active.thread];
}

bool History::overtakes(unsigned thread, const llvm::BasicBlock* block, unsigned waiter,
                        const llvm::BasicBlock* place) {
  const Flow& flow = state_.model.flow;
  std::optional<bool> ahead;  // in the outermost loop in which they differ
  for (const llvm::Loop* loop = flow.loopOf(place); loop; loop = loop->getParentLoop())
    if (const std::vector<uint32_t>& counts = iterations_[loop];
        loop->contains(block) && counts[thread] != counts[waiter])
      ahead = counts[thread] > counts[waiter];
  if (ahead) return *ahead;
  const auto [known, fresh] = closes_.try_emplace({block, place});
  if (fresh) known->second = flow.closes(block, place) || succ_empty(block);
  return known->second;
}

void History::blame(Hazard& hazard) {
  constexpr size_t kMaxSamples = 3;
  uint32_t latest = 0;
  for (const auto& [branch, steps] : steps_) {
    const Step mine = steps[hazard.thread], theirs = steps[hazard.partner];
    const uint32_t together = std::min(mine.time, theirs.time);
    if (together <= latest || (mine.time == theirs.time && mine.side == theirs.side) ||
        !state_.model.flow.split(branch).covers(hazard.at->getParent()))
      continue;
    latest = together;
    hazard.other = branch->getTerminator();
  }
  if (!hazard.other) return;
  const auto isUnnamed = [](const llvm::Instruction& each) {
    return variableName(each).empty() && !each.mayReadFromMemory();
  };
  llvm::SmallVector<const llvm::Value*> roots{conditionOf(hazard.other->getParent())};
  for (const llvm::Value* value : dependenciesOf(roots, isUnnamed)) {
    if (!llvm::isa<llvm::Instruction>(value) || variableName(*value).empty() || hazard.samples.size() == kMaxSamples)
      continue;
    const Register& values = state_[value];
    hazard.samples.push_back({value, values[hazard.thread], values[hazard.partner]});
  }
}

}  // namespace warpsafe
