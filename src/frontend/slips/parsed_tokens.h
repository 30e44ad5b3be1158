#pragma once

#include <clang/Lex/Token.h>

#include <deque>
#include <optional>

#include "frontend/slips/token_edits.h"

namespace warpsafe {

/// The tokens that a parse was given, before any edit, and the means to edit them for the next parse. Those of a
/// precompiled header are not among them.
class ParsedTokens {
 public:
  ParsedTokens(const clang::Preprocessor& preprocessor, TokenEdits& edits)
      : preprocessor_(preprocessor), edits_(edits) {}

  void add(const clang::Token& token) {
    if (!token.isAnnotation()) tokens_.push_back({token.getLocation(), token.getLength(), token.getKind()});
  }

  size_t size() const { return tokens_.size(); }
  /// An index before the first token or past the last is of no kind.
  bool is(size_t index, std::initializer_list<clang::tok::TokenKind> kinds) const {
    return index < size() && std::ranges::find(kinds, tokens_[index].kind) != kinds.end();
  }
  std::optional<size_t> indexOf(clang::SourceLocation at) const;
  std::string textOf(size_t index) const;

  /// The tokens around `index`, up to a semicolon or a brace.
  struct Statement {
    size_t begin, end;
  };
  Statement statementAround(size_t index) const;

  void insertBefore(size_t index, std::string text) { edit(index, {std::move(text)}); }
  void replace(size_t index, std::string text) { edit(index, {std::move(text), /*replaces=*/true}); }
  bool hasNewEdits() const { return hasNewEdits_; }

 private:
  struct Entry {
    clang::SourceLocation at;
    unsigned size;
    clang::tok::TokenKind kind;
  };

  void edit(size_t index, const TokenEdits::Edit& edit);

  const clang::Preprocessor& preprocessor_;
  TokenEdits& edits_;
  std::deque<Entry> tokens_;
  bool hasNewEdits_ = false;
};

}  // namespace warpsafe
