#pragma once

#include <clang/Basic/Diagnostic.h>
#include <clang/Lex/Token.h>

#include <deque>
#include <vector>

#include "frontend/token_edits.h"

namespace clang {
class Sema;
}

namespace warpsafe {

/// Finds, from the errors of a parse, the slips that nvcc takes and that only a compiler can see: a missing `template`
/// or `typename`, an assignment from braces that Clang finds ambiguous, and a text of `asm` that it refuses.
class Slips {
 public:
  /// As the preprocessor gave it.
  struct Word {
    clang::SourceLocation at;
    unsigned size;
    clang::tok::TokenKind kind;
  };

  struct Error {
    unsigned id;
    clang::SourceLocation at;
    clang::SourceRange subject;
    bool isInTemplate;
  };

  void noteToken(const clang::Token& token) {
    if (!token.isAnnotation()) words_.push_back({token.getLocation(), token.getLength(), token.getKind()});
  }
  void noteError(const clang::Diagnostic& error, const clang::Sema& sema);

  /// Returns whether it added to `edits`. It cannot mend what was read from the header cache.
  bool mend(const clang::Preprocessor& preprocessor, TokenEdits& edits) const;

 private:
  std::deque<Word> words_;
  std::vector<Error> errors_;
};

}  // namespace warpsafe
