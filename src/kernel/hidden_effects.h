#pragma once

#include <llvm/IR/InstrTypes.h>

#include <optional>
#include <string>

#include "report/report.h"

namespace warpsafe {

/// What a call may do besides what `syncOpOf` and `memoryOpsOf` say of it. An instruction that is on no list is
/// taken to do all of it, so that nothing is proved by being overlooked.
struct HiddenEffects {
  /// Which shared buffers it may touch. Ordered, so that the wider of two is their maximum.
  enum class Touches {
    None,
    Handed,       ///< Those that its operands lead to.
    SomeShared,   ///< The same; but it surely touches one, so any if its operands lead to none.
    ExternsToo,   ///< Also those that another file can name.
    EveryBuffer,  ///< Its addresses are packed into descriptors, where they cannot be followed.
  };

  std::string what;  ///< As in "unknown PTX `stmatrix`".
  Touches touches = Touches::None;
  bool mayWait = false;         ///< It is a barrier of some kind.
  bool needsLanes = false;      ///< It is a warp call.
  bool needsWarpgroup = false;  ///< All four warps of a warpgroup must make it.
  bool isMaskless = false;      ///< It is a shuffle or vote from before sm_70.
  bool mayLeave = false;        ///< Threads may leave the kernel in it, or jump to another asm's label.

  /// The kind of site that the call is, if it is one.
  std::optional<SiteKind> site() const {
    if (needsLanes) return SiteKind::WarpCall;
    return mayWait ? std::optional(SiteKind::Barrier) : std::nullopt;
  }
};

/// Nothing for an instruction that is understood in full. The inside of a callee that has a body is not looked at.
std::optional<HiddenEffects> hiddenEffectsOf(const llvm::Instruction& instruction);

}  // namespace warpsafe
