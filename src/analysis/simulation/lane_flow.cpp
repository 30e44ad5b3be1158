#include "analysis/simulation/lane_flow.h"

#include "analysis/model/dependence.h"
#include "kernel/sync_op.h"

namespace warpsafe {

void LaneFlow::record(const Event& firstLane, const Sources& sources) {
  exchanges_[firstLane.thread / kWarpSize].push_back({firstLane.instruction, firstLane.time, sources});
}

const LaneFlow::Calls& LaneFlow::callsBetween(const llvm::Instruction& load, const llvm::Instruction& store) {
  const auto [known, fresh] = calls_.try_emplace({&load, &store});
  if (!fresh || !llvm::isa<llvm::LoadInst>(load) || !llvm::isa<llvm::StoreInst>(store)) return known->second;
  const auto passesValue = [](const llvm::Instruction& each) { return !llvm::isa<llvm::LoadInst>(each); };
  for (const llvm::Value* part : dependenciesOf(store.getOperand(0), passesValue)) {
    const auto* call = llvm::dyn_cast<llvm::Instruction>(part);
    const std::optional<SyncOp> op = call ? syncOpOf(*call) : std::nullopt;
    if (op && op->isWarpCall() && dependenciesOf(op->value, passesValue).contains(&load)) known->second.insert(call);
  }
  return known->second;
}

bool LaneFlow::feeds(const Event& load, const Event& store) {
  assert(load.thread / kWarpSize == store.thread / kWarpSize);
  const Calls& calls = callsBetween(*load.instruction, *store.instruction);
  const std::vector<Exchange>& all = exchanges_[load.thread / kWarpSize];
  uint32_t informed = 1U << load.thread % kWarpSize;
  for (auto exchange = llvm::partition_point(all, [&](const Exchange& each) { return each.time < load.time; });
       exchange != all.end() && exchange->time < store.time; ++exchange) {
    if (!calls.contains(exchange->call)) continue;
    const uint32_t before = informed;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      if (exchange->sources[lane] & before) informed |= 1U << lane;
  }
  return informed >> store.thread % kWarpSize & 1;
}

}  // namespace warpsafe
