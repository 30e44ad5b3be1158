#include "frontend/slips/token_edits.h"

#include <clang/Lex/Preprocessor.h>

namespace warpsafe {
namespace {

using namespace clang;

std::vector<Token> tokensOf(StringRef text, SourceLocation at, Preprocessor& preprocessor) {
  Token whole;
  whole.startToken();
  preprocessor.CreateString(text, whole, at, at);
  const char* begin = preprocessor.getSourceManager().getCharacterData(whole.getLocation());
  const SourceLocation spelling = preprocessor.getSourceManager().getSpellingLoc(whole.getLocation());
  Lexer lexer(spelling, preprocessor.getLangOpts(), begin, begin, begin + text.size());
  std::vector<Token> tokens;
  for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    const unsigned offset = token.getLocation().getRawEncoding() - spelling.getRawEncoding();
    if (token.is(tok::raw_identifier)) preprocessor.LookUpIdentifierInfo(token);
    token.setLocation(whole.getLocation().getLocWithOffset(static_cast<int>(offset)));
    tokens.push_back(token);
  }
  return tokens;
}

}  // namespace

Place placeOf(SourceLocation location, const SourceManager& sources) {
  const auto [id, offset] = sources.getDecomposedSpellingLoc(location);
  // Where a pasted token is spelt depends on what was pasted before.
  const OptionalFileEntryRef file = sources.getFileEntryRefForID(id);
  const Place spelt = file ? Place{llvm::hash_combine(file->getName(), offset)} : 0;
  if (location.isFileID()) return spelt;
  return llvm::hash_combine(spelt, placeOf(sources.getImmediateExpansionRange(location).getBegin(), sources));
}

bool TokenEdits::set(Place place, const Edit& edit) {
  const bool isNew = tried_.emplace(place, edit.text).second;
  if (isNew) edits_[place] = edit;
  return isNew;
}

void TokenEdits::apply(Preprocessor& preprocessor, const Token& token) const {
  if (edits_.empty() || token.isAnnotation() || token.getLocation().isInvalid()) return;
  const auto found = edits_.find(placeOf(token.getLocation(), preprocessor.getSourceManager()));
  if (found == edits_.end()) return;
  std::vector<Token> tokens = tokensOf(found->second.text, token.getLocation(), preprocessor);
  if (!found->second.replaces) tokens.push_back(token);

  // The watcher is shown the very token that the parser gets, and a parser that may backtrack has a copy already.
  auto& given = const_cast<Token&>(token);
  if (preprocessor.isBacktrackEnabled() && preprocessor.IsPreviousCachedToken(token))
    preprocessor.ReplacePreviousCachedToken(llvm::ArrayRef(tokens).take_front());
  if (tokens.empty()) return preprocessor.Lex(given);
  given = tokens.front();
  llvm::ArrayRef<Token> rest = llvm::ArrayRef(tokens).drop_front();
  if (!rest.empty())
    preprocessor.EnterTokenStream(rest.copy(preprocessor.getPreprocessorAllocator()), /*DisableMacroExpansion=*/true,
                                  /*IsReinject=*/true);
}

}  // namespace warpsafe
