#pragma once

#include <clang/Basic/Diagnostic.h>

#include <vector>

#include "frontend/slips/parsed_tokens.h"

namespace clang {
class Sema;
}

namespace warpsafe {

/// Finds, from the errors of a parse, the slips that nvcc takes and that only a compiler can see, such as a missing
/// `template`. Each is mended to mean what it does to nvcc.
class Slips {
 public:
  /// An error or a note.
  struct Message {
    unsigned id;
    clang::SourceLocation at;
    clang::SourceRange subject;
    bool isInTemplate;
    bool isUnevaluated;
    /// Where the function around it begins, if that is compiled for the device though nothing may call it there.
    clang::SourceLocation eagerFunction;
  };

  void note(const clang::Diagnostic& message, const clang::Sema& sema);
  void mend(ParsedTokens& tokens) const;

 private:
  /// Each error, followed by its notes.
  std::vector<std::vector<Message>> errors_;
};

}  // namespace warpsafe
