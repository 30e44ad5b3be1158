#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace warpsafe {

/// Mends the slips that nvcc takes and Clang does not: `kernel << <grid, block >> >`, which some editors write, and in
/// `asm` a register with a single `%` or operands with no comma. Only spaces are given up for it, so every other token
/// stays where it was. Gives nothing if there is nothing to mend.
std::optional<std::string> respellForClang(llvm::StringRef text);

}  // namespace warpsafe
