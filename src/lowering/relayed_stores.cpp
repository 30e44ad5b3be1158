#include "lowering/relayed_stores.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>

#include "kernel/sync_op.h"
#include "lowering/targets.h"

namespace warpsafe::lowering {
namespace {

using namespace llvm;

bool ordersWholeWarp(const SyncOp& op) {
  if (op.kind != SyncKind::SyncWarp) return op.kind < SyncKind::BarrierArrive;
  return isa<ConstantInt>(op.mask) && cast<ConstantInt>(op.mask)->isMinusOne();
}

/// Follows stored values back to their loads.
class Tracer {
 public:
  Tracer(Function& kernel, const Steering& steering, const DenseMap<const Instruction*, uint32_t>& calls)
      : steering_(steering), calls_(calls), dominators_(kernel) {
    for (const Instruction& each : instructions(kernel)) {
      if (const std::optional<SyncOp> op = syncOpOf(each); op && ordersWholeWarp(*op))
        barriers_[each.getParent()].push_back(&each);
      if (const auto* store = dyn_cast<StoreInst>(&each))
        storesTo_[targets_.of(store->getPointerOperand()).base].push_back(store);
    }
  }

  RelayedStores::Store trace(const StoreInst& store) {
    RelayedStores::Store found{&store};
    const Target destination = targets_.of(store.getPointerOperand());
    if (destination.isLocal || destination.isArgument) return found;
    const Instruction* barrier = barrierAbove(store);
    // Each with whether a warp call lies between it and the store.
    SmallSetVector<std::pair<const Instruction*, unsigned>, 16> slice;
    const auto add = [&](const Value* value, bool isRelayed) {
      const auto* each = dyn_cast<Instruction>(value);
      // What comes before that barrier cannot race with the store.
      if (each && !(barrier && dominators_.dominates(each, barrier))) slice.insert({each, isRelayed});
    };
    add(store.getValueOperand(), false);
    for (size_t index = 0; index < slice.size(); ++index) {
      const auto [each, isRelayed] = slice[index];
      if (const auto* load = dyn_cast<LoadInst>(each)) {
        const Target source = targets_.of(load->getPointerOperand());
        if (source.isLocal) {
          for (const StoreInst* local : storesTo_.lookup(source.base)) add(local->getValueOperand(), isRelayed);
        } else if (isRelayed && !source.isArgument &&
                   (!source.variable || !destination.variable || mayOverlap(*source.variable, *destination.variable))) {
          found.loads.push_back(load);
        }
      } else if (calls_.contains(each)) {
        if (!is_contained(found.calls, calls_.at(each))) found.calls.push_back(calls_.at(each));
        add(syncOpOf(*each)->value, true);
      } else {
        for (const Value* operand : each->operands()) add(operand, isRelayed);
        if (const auto* phi = dyn_cast<PHINode>(each))
          for (const Instruction* branch : steering_.branchesOf(*phi)) add(branch, isRelayed);
      }
    }
    return found;
  }

 private:
  /// All `extern` variables are one.
  static bool mayOverlap(const GlobalVariable& a, const GlobalVariable& b) {
    return &a == &b || (a.isDeclaration() && b.isDeclaration());
  }

  /// The nearest one that every way to `store` passes; null if there is none.
  const Instruction* barrierAbove(const StoreInst& store) const {
    for (const DomTreeNode* node = dominators_.getNode(store.getParent()); node; node = node->getIDom())
      if (const auto held = barriers_.find(node->getBlock()); held != barriers_.end())
        for (const Instruction* barrier : reverse(held->second))
          if (barrier->getParent() != store.getParent() || barrier->comesBefore(&store)) return barrier;
    return nullptr;
  }

  const Steering& steering_;
  const DenseMap<const Instruction*, uint32_t>& calls_;
  const DominatorTree dominators_;
  Targets targets_;
  DenseMap<const BasicBlock*, SmallVector<const Instruction*>> barriers_;
  DenseMap<const Value*, SmallVector<const StoreInst*>> storesTo_;
};

}  // namespace

RelayedStores::RelayedStores(Function& kernel, const Steering& steering, ArrayRef<Stop> stops, Tables& tables) {
  DenseMap<const Instruction*, uint32_t> calls;
  for (const Stop& stop : stops)
    if (const std::optional<SyncOp> op = syncOpOf(*stop.at);
        op && op->isWarpCall() && op->value && tables.program.sites[stop.site].role == rt::Role::Sync)
      calls[stop.at] = stop.site;
  if (calls.empty()) return;
  Tracer tracer(kernel, steering, calls);
  for (const StoreInst* store : gather<StoreInst>(kernel)) {
    Store found = tracer.trace(*store);
    if (found.loads.empty()) continue;
    for (const uint32_t call : found.calls) tables.program.sites[call].relays = true;
    stores_.push_back(std::move(found));
  }
}

void RelayedStores::describe(const DenseMap<const Instruction*, uint32_t>& sites, Tables& tables) const {
  for (const auto& [store, loads, calls] : stores_) {
    if (!sites.contains(store)) continue;
    std::vector<uint32_t>& computedFrom = tables.program.sites[sites.at(store)].computedFrom;
    computedFrom = calls;
    for (const Instruction* load : loads)
      if (sites.contains(load)) computedFrom.push_back(sites.at(load));
  }
}

}  // namespace warpsafe::lowering
