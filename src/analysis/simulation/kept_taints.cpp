#include "analysis/simulation/kept_taints.h"

namespace warpsafe {
namespace {

using Space = Objects::Space;

constexpr uint64_t kWidestStore = 64;

}  // namespace

const llvm::Value* keptValue(const KernelModel& model, const llvm::Instruction& instruction) {
  if (!llvm::isa<llvm::StoreInst, llvm::AtomicRMWInst>(instruction)) return nullptr;
  const bool isStore = llvm::isa<llvm::StoreInst>(instruction);
  const llvm::Value* pointer = instruction.getOperand(isStore ? 1 : 0);
  const Objects& objects = model.objects;
  // Behind a wait that is not followed, a reader may be simulated before the writer that it waits for.
  const bool isFollowed = !model.hasUnfollowedWait || !objects.mayPointTo(pointer, Space::Shared);
  return isFollowed && !objects.targets(pointer).empty() && !objects.mayPointTo(pointer, Space::Global)
             ? instruction.getOperand(isStore ? 0 : 1)
             : nullptr;
}

std::optional<uint64_t> KeptTaints::keyOf(const MemoryOp& op, const Active& active) {
  const Objects& objects = state_.model.objects;
  const Term address = state_.terms.given(active.guard, state_[op.pointer][active.thread]);
  if (!address.isConstant() || op.length || op.rows || objects.objectAt(address.offset) == Objects::kGlobal)
    return std::nullopt;
  return objects.keyOf(address.offset, active.thread);
}

Taint KeptTaints::read(const MemoryOp& op, const Active& active) {
  Taint all;
  if (const std::optional<uint64_t> key = keyOf(op, active)) {
    for (auto piece = pieces_.lower_bound(*key - kWidestStore); piece != pieces_.end() && piece->first < *key + op.size;
         ++piece)
      if (piece->first + piece->second.size > *key) all = state_.merge(all, piece->second.taint);
  } else if (!state_.isTrial()) {
    const Objects& objects = state_.model.objects;
    for (const unsigned object : objects.targets(op.pointer)) {
      if (object == Objects::kGlobal) continue;
      const uint64_t start = objects.keyOf(objects[object].address, active.thread);
      for (auto piece = pieces_.lower_bound(start);
           piece != pieces_.end() && piece->first < start + objects[object].size; ++piece, ++state_.outcome.work)
        all = state_.merge(all, piece->second.taint);
    }
  }
  return all;
}

void KeptTaints::overwrite(uint64_t key, uint64_t bytes, Term guard) {
  for (auto piece = pieces_.lower_bound(key - kWidestStore); piece != pieces_.end() && piece->first < key + bytes;) {
    auto& [taint, size] = piece->second;
    // A value that is overwritten in part is still undefined for a proof, but no longer surely so for a trial.
    const bool isGone =
        state_.isTrial() ? piece->first + size > key : piece->first >= key && piece->first + size <= key + bytes;
    if (isGone) taint.when = state_.terms.both(taint.when, !guard);
    piece = taint ? std::next(piece) : pieces_.erase(piece);
  }
}

void KeptTaints::follow(const llvm::Instruction& instruction, llvm::ArrayRef<MemoryOp> ops, const Active& active) {
  const auto [thread, guard] = active;
  const MemoryOp &source = ops.front(), &target = ops.back();
  if (const Taint found = source.reads && !pieces_.empty() ? read(source, active) : Taint()) {
    if (instruction.getType()->isVoidTy()) {
      state_.use(found, guard, instruction, state_.model.objects.onlyPointsTo(target.pointer, Space::Global));
    } else {
      Register& result = state_[&instruction];
      result.setTaint(thread, state_.merge(result.taint(thread), found), state_.threads);
    }
  }
  if (!target.writes) return;
  const llvm::Value* value = keptValue(state_.model, instruction);
  Taint stored = value ? state_[value].taint(thread) : Taint();
  if (!stored && pieces_.empty()) return;
  const std::optional<uint64_t> key = keyOf(target, active);
  if (!key) return state_.lose(stored, guard);
  // What an atomic adds to stays as undefined as it was.
  if (!target.reads) overwrite(*key, target.size, guard);
  stored.when = state_.terms.both(stored.when, guard);
  if (!stored) return;
  Piece& piece = pieces_[*key];
  piece = {state_.merge(stored, piece.taint), std::max(piece.size, target.size)};
}

void KeptTaints::use(llvm::ArrayRef<unsigned> objects, const llvm::Instruction& user, const Group& group) {
  const Objects& all = state_.model.objects;
  for (const unsigned object : objects) {
    if (all[object].space != Space::Local) continue;
    for (const auto& [thread, guard] : group) {
      const uint64_t start = all.keyOf(all[object].address, thread);
      for (auto piece = pieces_.lower_bound(start); piece != pieces_.end() && piece->first < start + all[object].size;
           ++piece)
        state_.use(piece->second.taint, guard, user);
    }
  }
}

void KeptTaints::forget(llvm::ArrayRef<unsigned> objects) {
  std::erase_if(pieces_, [&](const auto& piece) {
    const bool isLost = llvm::is_contained(objects, state_.model.objects.objectOfKey(piece.first));
    if (isLost) state_.lose(piece.second.taint, Term::truth(true));
    return isLost;
  });
}

}  // namespace warpsafe
