#pragma once

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

namespace warpsafe {

/// Splits text that ends in a null byte into tokens, with no preprocessing and no comments.
class RawLexer {
 public:
  struct Token {
    llvm::StringRef text;  ///< Empty at the end.
    bool startsLine = false;
    bool followsSpace = false;
  };

  explicit RawLexer(llvm::StringRef text) : lexer_({}, language(), text.begin(), text.begin(), text.end()) {}

  Token next() {
    clang::Token token;
    lexer_.LexFromRawLexer(token);
    const unsigned size = token.is(clang::tok::eof) ? 0 : token.getLength();
    return {{lexer_.getBufferLocation() - size, size}, token.isAtStartOfLine(), token.hasLeadingSpace()};
  }

 private:
  static const clang::LangOptions& language() {
    static const clang::LangOptions options = [] {
      clang::LangOptions cxx;
      cxx.CPlusPlus = cxx.CPlusPlus11 = cxx.CPlusPlus14 = cxx.LineComment = cxx.RawStringLiterals = true;
      return cxx;
    }();
    return options;
  }

  clang::Lexer lexer_;
};

}  // namespace warpsafe
