#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace warpsafe {

/// nvcc takes `kernel << <grid, block >> > (...)`, which some editors write, and Clang does not. Gives the text with
/// such brackets closed up and every other token where it was, or nothing if there are none.
std::optional<std::string> closeLaunchBrackets(llvm::StringRef text);

}  // namespace warpsafe
