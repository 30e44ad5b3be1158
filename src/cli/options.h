#pragma once

#include <llvm/Support/Error.h>

#include <functional>
#include <string>
#include <vector>

#include "frontend/flags.h"

namespace warpsafe {

struct Option {
  llvm::StringRef name;   ///< With its dashes.
  llvm::StringRef value;  ///< What the help calls its value; empty for a switch.
  llvm::StringRef help;
  /// Returns false if the value is not what `value` and `help` describe.
  std::function<bool(llvm::StringRef)> take;
};

Option switchOption(llvm::StringRef name, llvm::StringRef help, bool& target);
Option textOption(llvm::StringRef name, llvm::StringRef value, llvm::StringRef help, std::string& target);
std::vector<Option> joinOptions(std::initializer_list<std::vector<Option>> groups);

/// Takes those of `options` that are among nvcc's `words`, and passes over the rest.
void takeKnownOptions(llvm::ArrayRef<std::string> words, llvm::ArrayRef<Option> options);

/// What the commands that read CUDA source have in common.
struct Arguments {
  std::vector<std::string> paths;
  std::vector<std::string> afterDashes;  ///< The words after `--`.
  CompileFlags flags;
  std::string cudaPath;
  unsigned jobs = 0;
  bool noCache = false;
  bool helped = false;  ///< The help was asked for and printed, so there is nothing more to do.
};

/// Reads a command's own options, nvcc's flags and paths, in any order. `usage` heads the help.
llvm::Expected<Arguments> parseArguments(llvm::ArrayRef<std::string> words, llvm::StringRef usage,
                                         std::vector<Option> options);

}  // namespace warpsafe
