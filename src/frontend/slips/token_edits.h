#pragma once

#include <clang/Basic/SourceLocation.h>

#include <map>
#include <set>
#include <string>

namespace clang {
class Preprocessor;
class Token;
}  // namespace clang

namespace warpsafe {

/// Names a token, with the uses of macros that it came through, alike in every parse of the same text.
using Place = size_t;
Place placeOf(clang::SourceLocation location, const clang::SourceManager& sources);

/// Changes to what the parser is given. No text changes, so every line, column and offset is still that of the real
/// file; a new token stands where the token that it precedes or replaces does, as if a macro had made it.
class TokenEdits {
 public:
  struct Edit {
    std::string text;
    bool replaces = false;  ///< Otherwise it comes before the token.
  };

  /// Returns whether that is news. A token is not given an edit that it has had before, so there is an end to them.
  bool set(Place place, const Edit& edit);

  /// To be called by the preprocessor's token watcher. It changes `token`.
  void apply(clang::Preprocessor& preprocessor, const clang::Token& token) const;

 private:
  std::map<Place, Edit> edits_;
  std::set<std::pair<Place, std::string>> tried_;
};

}  // namespace warpsafe
