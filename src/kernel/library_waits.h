#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Instruction;
class Module;
}  // namespace llvm

namespace warpsafe {

/// Stands for a wait or an arrival that a library builds from atomics and polling.
inline constexpr llvm::StringLiteral kWaitMarker = "warpsafe.wait";

/// CUDA's libraries build some barriers from plain atomics, in which no pass could see one. This marks each by the name
/// of its function. `grid.sync()` becomes a marker and a block barrier; the others call `kWaitMarker` first.
void markLibraryWaits(llvm::Module& module);

bool isGridBarrier(const llvm::Instruction& instruction);

}  // namespace warpsafe
