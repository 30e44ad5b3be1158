#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace warpsafe {

/// Mends the slips that nvcc takes and Clang does not, and that the text alone shows: `kernel << <grid, block >> >`,
/// which some editors write, a macro that stands for `#pragma unroll`, and in `asm` a register with a single `%` or
/// operands with no comma. Every other token stays where it was. Gives nothing if there is nothing to mend.
std::optional<std::string> respellForClang(llvm::StringRef text);

/// A header of cuRAND declares `threadIdx` and `blockDim` for the host, where Clang has them already.
std::optional<std::string> dropCoordinateDeclarations(llvm::StringRef text);

}  // namespace warpsafe
