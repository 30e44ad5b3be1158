#pragma once

#include <clang/Basic/SourceLocation.h>

#include <string>

#include "report/finding.h"

namespace clang {
class CompilerInstance;
class HeaderSearchOptions;
}  // namespace clang

namespace warpsafe {

bool isSystemHeader(llvm::StringRef path, const clang::HeaderSearchOptions& search);

/// Tells the user's source from toolkit and system headers: by folder, so that the AST and the IR agree.
class UserSources {
 public:
  explicit UserSources(const clang::CompilerInstance& compiler);

  bool contains(llvm::StringRef path) const;
  bool contains(clang::SourceLocation location) const;
  /// Where the debug info puts `location`: a macro's text stands where the macro is used.
  Location locate(clang::SourceLocation location) const;

 private:
  const clang::SourceManager& sources_;
  std::string mainFile_;
  const clang::HeaderSearchOptions& search_;
};

}  // namespace warpsafe
