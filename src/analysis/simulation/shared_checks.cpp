#include "analysis/simulation/shared_checks.h"

namespace warpsafe {

void SharedChecks::access(const llvm::Instruction& instruction, llvm::ArrayRef<MemoryOp> ops, const Group& group) {
  constexpr unsigned kCost = 3;
  if (!instruction.getType()->isVoidTy() && state_.followsValues)
    for (const Active& active : group) state_[&instruction].setTaint(active.thread, {}, state_.threads);
  for (const MemoryOp& op : ops) {
    if (stopped_ || !state_.slice.watches(op.pointer)) continue;
    const std::vector<SharedAccess> accesses = sharedAccesses(state_, instruction, op, group);
    state_.outcome.work += kCost * accesses.size();
    races_.record(accesses, contentOf(state_.model, instruction, op));
    const bool isCopied = ops.size() > 1;
    if (op.reads && (isCopied || !instruction.use_empty())) {
      for (const SharedAccess& each : accesses) {
        const Taint taint = slots_.read(each);
        if (!taint) continue;
        if (isCopied || op.rows) {
          state_.use(taint, each.guard, instruction,
                     isCopied && state_.model.objects.onlyPointsTo(ops.back().pointer, Objects::Space::Global));
        } else {
          Register& result = state_[&instruction];
          result.setTaint(each.thread, state_.merge(result.taint(each.thread), taint), state_.threads);
        }
      }
    }
    if (op.writes) slots_.write(accesses, group);
  }
}

void SharedChecks::barrier(const llvm::Instruction& call, const Group& group) {
  if (stopped_) return;
  races_.barrier(call, group);
  slots_.barrier();
  const Focus& focus = state_.focus;
  for (const unsigned buffer : focus.buffers)
    if (state_.outcome.isHopeless(subjectOf(state_.model, buffer)) && (!state_.isTrial() || hasShownAll(buffer, call)))
      state_.givenUp.insert(buffer);
  state_.isSettled = state_.givenUp.size() == focus.buffers.size() && focus.unmet.empty() && focus.unsourced.empty();
}

/// A buffer may have a second fault, so a trial goes on until each access to it has been made, and a loop round this
/// barrier has since gone round twice.
bool SharedChecks::hasShownAll(unsigned buffer, const llvm::Instruction& barrier) {
  constexpr unsigned kVisits = 3;
  const auto isReached = [&](const llvm::Instruction* access) { return state_.outcome.reached.contains(access); };
  return llvm::all_of(state_.model.accessesTo(buffer), isReached) && ++lateVisits_[{buffer, &barrier}] >= kVisits;
}

void SharedChecks::meet(const ThreadSet& from, uint32_t since, Group to) {
  if (!stopped_) races_.order.meet(from, since, std::move(to));
}

void SharedChecks::stop() {
  if (!std::exchange(stopped_, true)) races_.flush();
}

}  // namespace warpsafe
