#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace warpsafe {

/// The form in which a `Location` holds a path.
std::string absolutePath(llvm::StringRef path);

/// Relative to the working directory if it lies under that, and otherwise as it is.
std::string displayPath(llvm::StringRef absolute);

}  // namespace warpsafe
