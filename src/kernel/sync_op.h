#pragma once

#include <llvm/IR/Constant.h>
#include <llvm/IR/InstrTypes.h>

#include <optional>

#include "kernel/sync_kind.h"

namespace warpsafe {

inline constexpr unsigned kBarriersPerBlock = 16;

/// A call that makes threads meet, with its operands by meaning. Those that it does not have are null.
struct SyncOp {
  SyncKind kind = SyncKind::Barrier;
  const llvm::CallBase* call = nullptr;
  llvm::Value* id = nullptr;     ///< Which of the block's 16 barriers.
  llvm::Value* count = nullptr;  ///< How many threads a named barrier waits for; null means the whole block.
  llvm::Value* mask = nullptr;
  llvm::Value* value = nullptr;  ///< What each thread contributes.
  llvm::Value* lane = nullptr;   ///< A shuffle's source lane, distance or xor pattern.
  llvm::Value* clamp = nullptr;  ///< A shuffle's segment mask in bits 8 to 12, and its last lane in bits 0 to 4.

  bool isBarrier() const { return kind <= SyncKind::BarrierArrive; }
  /// Whether warps may reach it from different statements: it has a count, or may be another than barrier 0.
  bool isNamed() const {
    return count || (id && !(llvm::isa<llvm::Constant>(id) && llvm::cast<llvm::Constant>(id)->isNullValue()));
  }
  bool isWarpCall() const { return mask != nullptr; }
  bool isShuffle() const { return lane != nullptr; }
  /// Whether it matters that lanes have left the kernel, or are missing from the last warp.
  bool needsLanes() const { return isShuffle() || kind == SyncKind::Matrix; }
  /// Shuffles, votes and reductions make lanes meet, but order nothing.
  bool ordersMemory() const { return kind <= SyncKind::SyncWarp; }
};

/// The one table of synchronizing operations, for `check` and `run` alike.
std::optional<SyncOp> syncOpOf(const llvm::Instruction& instruction);

}  // namespace warpsafe
