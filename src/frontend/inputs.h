#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace warpsafe {

/// The absolute paths that `path` stands for, sorted. A file stands for itself, whatever its name. A folder stands for
/// the `.cu` files under it, or, if there are none, the `.cuh` files; hidden folders and CMake's own are passed over.
llvm::Expected<std::vector<std::string>> sourcesAt(llvm::StringRef path);

}  // namespace warpsafe
