#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace warpsafe {

/// Defined where `-ccbin` names Clang.
inline constexpr llvm::StringLiteral kClangHostMacro = "WARPSAFE_CLANG_HOST";

/// What nvcc's command line says about the meaning of a source file. Paths are absolute.
struct CompileFlags {
  /// `-DNAME=VALUE` and `-UNAME`, in order. Flags that matter only to the preprocessor or the prelude are here too.
  std::vector<std::string> macros;
  std::vector<std::string> includeDirs;
  std::vector<std::string> systemDirs;
  std::vector<std::string> forcedIncludes;
  std::vector<std::string> architectures;  ///< Like `sm_90a`; each once.
  std::string standard;
  bool relocatable = false;
  bool fastMath = false;

  /// Those named, or else sm_80.
  std::vector<std::string> architecturesOrDefault() const;
  /// The one named, or else c++17.
  std::string standardOrDefault() const;
  /// Adds flags that come later. Their standard and their architectures replace these.
  void extend(const CompileFlags& later);

  auto operator<=>(const CompileFlags&) const = default;
};

/// Reads the nvcc flag at the front of `words`, with its value, and returns how many words that took: 0 if it is not
/// one, or asks for an output. Flags that say nothing about the source are taken and dropped. Relative paths start at
/// `directory`.
llvm::Expected<unsigned> takeCompileFlag(llvm::ArrayRef<std::string> words, CompileFlags& flags,
                                         llvm::StringRef directory = ".");

/// Splits the value of one of nvcc's list flags. A comma in double quotes or after a backslash does not split.
std::vector<std::string> splitList(llvm::StringRef list);

}  // namespace warpsafe
