#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include "frontend/flags.h"

namespace warpsafe {

/// What one call of nvcc or Clang says about the meaning of its sources.
struct CompileCommand {
  CompileFlags flags;
  std::string toolkit;              ///< The root that it names or that its nvcc lies in, if any.
  std::string language;             ///< The value of `-x`.
  std::vector<std::string> inputs;  ///< The words that are no option, as written.

  bool compilesAsCuda(llvm::StringRef file) const;
};

/// A command is data: only its options files are read. Flags that are unknown, or that name an architecture or a
/// standard older than those supported, are passed over, and so is a launcher such as ccache.
llvm::Expected<CompileCommand> readCompileCommand(llvm::ArrayRef<std::string> words, llvm::StringRef directory,
                                                  llvm::vfs::FileSystem& files = *llvm::vfs::getRealFileSystem());

/// nvcc takes the words of these variables before and after its command line.
inline constexpr llvm::StringLiteral kPrependVariable = "NVCC_PREPEND_FLAGS", kAppendVariable = "NVCC_APPEND_FLAGS";

/// With options files read, where they can be.
std::vector<std::string> wordsIn(llvm::StringRef variable);
/// `flags`, between those of the two variables, which are read as a command is.
CompileFlags underEnvironment(const CompileFlags& flags);

/// The part of `readCompileCommand` that knows Clang's options. `words` follow the compiler's name.
CompileCommand readClangArguments(llvm::ArrayRef<std::string> words, llvm::StringRef directory);

}  // namespace warpsafe
