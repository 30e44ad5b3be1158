#pragma once

#include <llvm/Support/Error.h>

#include <optional>
#include <string>
#include <vector>

/// What a build for the CPU takes from LLVM and from warpsafe's own install.
namespace warpsafe {

/// The path of one of LLVM's own programs.
std::string toolPath(llvm::StringRef name);
/// Runs one of those, which prints its own messages, or writes them to the file `log`.
llvm::Error runTool(llvm::StringRef name, std::vector<std::string> arguments, std::optional<llvm::StringRef> log = {});

/// What checked programs load in place of CUDA's runtime.
std::string runtimeLibrary();

/// CUDA's libraries, as `-l` names them. A program that only names one still links, and one that calls it is told
/// which function is missing.
std::vector<std::string> gpuLibraries();

llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes);

}  // namespace warpsafe
