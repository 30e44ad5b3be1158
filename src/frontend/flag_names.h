#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace warpsafe {

/// One of the flags in `nvcc --help`.
struct NvccFlag {
  enum class Takes {
    Nothing,
    Value,
    List,  ///< Values with commas between them.
  };

  llvm::StringRef longName;
  llvm::StringRef shortName;
  Takes takes;
  /// It asks nvcc for an output, so a command that does not give that must refuse it.
  bool asksForOutput = false;
};

struct FlagMatch {
  const NvccFlag* flag = nullptr;
  std::optional<llvm::StringRef> value;  ///< If it is in the same word.

  /// 0 if the word is no flag, and 2 if its value is the next word.
  unsigned words() const { return !flag ? 0 : flag->takes == NvccFlag::Takes::Nothing || value ? 1 : 2; }
};

/// Reads a word as nvcc does: a whole name comes first, so `-lto` names no library.
FlagMatch matchNvccFlag(llvm::StringRef word);

}  // namespace warpsafe
