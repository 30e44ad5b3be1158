#pragma once

#include <string>

namespace llvm {
class CallBase;
class Function;
}  // namespace llvm

namespace warpsafe {

/// Replaces each inline asm that is understood in full with plain IR and NVVM intrinsics, and leaves the others.
/// Registers become allocas. `exit` becomes `llvm.nvvm.exit` and `trap` `llvm.trap`, each followed by `unreachable`;
/// a fence becomes `llvm.nvvm.membar.*`. A 32-bit shared address is an `inttoptr` into address space 3.
void lowerInlinePtx(llvm::Function& function);

/// What can be said about an asm that `lowerInlinePtx` left in place.
struct UnknownPtx {
  std::string mnemonic;  ///< The first one that is not understood, with its modifiers.
  bool hasBarrier = false;
  bool hasWarpCall = false;  ///< One that takes a mask.
  bool hasBranch = false;    ///< Or an `exit`.
};

UnknownPtx describePtx(const llvm::CallBase& call);

}  // namespace warpsafe
