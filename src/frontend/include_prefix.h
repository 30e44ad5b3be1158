#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace warpsafe {

/// The run of includes that opens a file, with the conditionals and simple definitions among them.
struct IncludePrefix {
  /// Without comments or blank lines, so that files that open alike share one precompiled header.
  std::string directives;
  size_t size = 0;          ///< How many bytes of the file it stands for.
  bool usesFolder = false;  ///< Whether it may name a file that lies beside this one.
};

IncludePrefix includePrefixOf(llvm::StringRef text);

}  // namespace warpsafe
