#pragma once

#include <llvm/ADT/StringRef.h>

namespace warpsafe::ptx {

/// The most that a PTX instruction does, for those that are not translated.
enum class Effect {
  Computes,      ///< It only turns registers into registers, the same way in every thread.
  Private,       ///< It neither waits nor touches shared memory, but its result may differ between threads.
  Accesses,      ///< It touches the memory at its operands.
  Waits,         ///< It is a barrier, an arrival or a wait, and may touch the memory at its operands.
  WarpCall,      ///< The lanes of its mask must make it together.
  Maskless,      ///< A shuffle or vote with no mask.
  Matrix,        ///< The whole warp must make it, and it may touch the memory at its operands.
  Warpgroup,     ///< Four warps must make it together.
  GroupMatrix,   ///< The same, and it reads shared memory through descriptors.
  TensorMemory,  ///< One of `tcgen05`, for which all of that may hold.
  Jumps,         ///< To a label.
  Leaves,        ///< It ends the thread, or goes to code that is out of sight.
  Unknown,
};

/// `name` is a mnemonic with its modifiers, or what follows `llvm.nvvm.` in the name of an intrinsic.
Effect effectOf(llvm::StringRef name);

/// Whether every thread gets the same results from this inline asm when it is given the same operands.
bool onlyComputes(llvm::StringRef text);

}  // namespace warpsafe::ptx
