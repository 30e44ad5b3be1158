#include "frontend/launch_brackets.h"

#include <algorithm>

#include "frontend/raw_lexer.h"

namespace warpsafe {

std::optional<std::string> closeLaunchBrackets(llvm::StringRef text) {
  if (!text.contains("<< <") && !text.contains("< <<") && !text.contains("< < <") &&
      !(text.contains("<<<") && (text.contains(">> >") || text.contains("> >>") || text.contains("> > >"))))
    return std::nullopt;

  std::string closed = text.str();
  RawLexer lexer(text);
  bool inLaunch = false;
  llvm::StringRef previous;
  for (RawLexer::Token token = lexer.next(); !token.text.empty();) {
    const char bracket = inLaunch ? '>' : '<';
    const auto isBrackets = [&] { return !token.text.empty() && token.text.count(bracket) == token.text.size(); };
    if (!isBrackets()) {
      inLaunch &= token.text != ";";
      previous = std::exchange(token, lexer.next()).text;
      continue;
    }
    const size_t begin = token.text.begin() - text.begin();
    size_t end = begin;
    do {
      end = token.text.end() - text.begin();
      token = lexer.next();
    } while (isBrackets() && text.slice(end, token.text.begin() - text.begin()).ltrim(" \t").empty());
    if (text.slice(begin, end).count(bracket) != 3 || previous == "operator") continue;
    if (inLaunch && token.text != "(") continue;
    std::fill(closed.begin() + begin, closed.begin() + end, ' ');
    closed.replace(begin, 3, 3, bracket);
    inLaunch = !inLaunch;
  }
  return closed;
}

}  // namespace warpsafe
