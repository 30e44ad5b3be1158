#pragma once

#include <string>

namespace llvm {
class CallBase;
class Function;
class IRBuilderBase;
class Type;
class Value;
}  // namespace llvm

namespace warpsafe {

/// Replaces each inline asm that is understood in full with plain IR and NVVM intrinsics, and leaves the others.
/// Registers become allocas. `exit` becomes `llvm.nvvm.exit` and `trap` `llvm.trap`, each followed by `unreachable`;
/// a fence becomes `llvm.nvvm.membar.*`. A 32-bit shared address is an `inttoptr` into address space 3.
void lowerInlinePtx(llvm::Function& function);

/// Cuts a float to an integer as `cvt.rzi` does: it saturates, and what a NaN gives depends on the widths.
llvm::Value* floatToInteger(llvm::IRBuilderBase& builder, llvm::Value* value, llvm::Type* to, bool isSigned);

/// Of an asm that `lowerInlinePtx` left in place: the first statement that is not understood, with its modifiers.
std::string unknownMnemonic(const llvm::CallBase& call);

}  // namespace warpsafe
