#include "frontend/slips/parsed_tokens.h"

#include <clang/Lex/Preprocessor.h>

namespace warpsafe {

using namespace clang;

std::optional<size_t> ParsedTokens::indexOf(SourceLocation at) const {
  if (at.isInvalid() || preprocessor_.getSourceManager().isLoadedSourceLocation(at)) return std::nullopt;
  // A missing token is reported at the end of the one before it.
  std::optional<size_t> endsThere;
  for (size_t index = size(); index-- > 0;) {
    const unsigned offset = at.getRawEncoding() - tokens_[index].at.getRawEncoding();
    if (offset < tokens_[index].size) return index;
    if (offset == tokens_[index].size) endsThere = index;
  }
  return endsThere;
}

std::string ParsedTokens::textOf(size_t index) const {
  llvm::SmallString<64> buffer;
  return preprocessor_.getSpelling(preprocessor_.getSourceManager().getSpellingLoc(tokens_[index].at), buffer).str();
}

ParsedTokens::Statement ParsedTokens::statementAround(size_t index) const {
  const auto isBorder = [&](size_t each) {
    return each >= size() || is(each, {tok::semi, tok::l_brace, tok::r_brace});
  };
  Statement statement{index, index};
  while (!isBorder(statement.begin - 1)) --statement.begin;
  while (!isBorder(statement.end)) ++statement.end;
  return statement;
}

void ParsedTokens::edit(size_t index, const TokenEdits::Edit& edit) {
  hasNewEdits_ |= edits_.set(placeOf(tokens_[index].at, preprocessor_.getSourceManager()), edit);
}

}  // namespace warpsafe
