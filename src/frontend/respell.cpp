#include "frontend/respell.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <vector>

#include "frontend/raw_lexer.h"

namespace warpsafe {

namespace {

void closeLaunchBrackets(llvm::StringRef text, std::string& closed) {
  if (!text.contains("<< <") && !text.contains("< <<") && !text.contains("< < <") &&
      !(text.contains("<<<") && (text.contains(">> >") || text.contains("> >>") || text.contains("> > >"))))
    return;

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
}

/// Turns `, %laneid` into `,%%laneid`. One letter and a digit, as in `%n0`, would be an operand.
void escapeRegisters(llvm::StringRef literal, char* mended) {
  for (size_t at = literal.find(", %"); at != llvm::StringRef::npos; at = literal.find(", %", at + 1))
    if (literal.substr(at + 3).take_while(llvm::isAlpha).size() > 1) mended[at + 1] = '%';
}

void mendAssembly(llvm::StringRef text, std::string& mended) {
  if (!text.contains("asm")) return;
  const auto placeOf = [&](llvm::StringRef token) { return mended.data() + (token.begin() - text.begin()); };
  RawLexer lexer(text);
  for (llvm::StringRef token = lexer.next().text; !token.empty(); token = lexer.next().text) {
    if (!llvm::is_contained({"asm", "__asm", "__asm__"}, token)) continue;
    do token = lexer.next().text;
    while (token.contains("volatile"));
    std::vector<llvm::StringRef> literals;
    bool hasOperands = false;
    for (int depth = token == "("; depth > 0 && !token.empty();) {
      const llvm::StringRef previous = std::exchange(token, lexer.next().text);
      depth += (token == "(") - (token == ")");
      hasOperands |= depth == 1 && token.starts_with(":");
      if (depth != 1 || !token.starts_with('"')) continue;
      if (!hasOperands) literals.push_back(token);
      if (hasOperands && previous == ")" && placeOf(token)[-1] == ' ') placeOf(token)[-1] = ',';
    }
    // With no operands, `%` means nothing to Clang.
    if (hasOperands)
      for (const llvm::StringRef literal : literals) escapeRegisters(literal, placeOf(literal));
  }
}

/// nvcc compiles what its preprocessor prints, so a macro can make a `#pragma`. These ones change no result.
void dropPragmaMacros(llvm::StringRef text, std::string& mended) {
  static const llvm::Regex definition(
      R"(^[[:space:]]*#[[:blank:]]*define[[:blank:]]+[[:alnum:]_]+[[:space:]\]+(#[[:blank:]]*pragma[[:blank:]]+(unroll|nounroll|nv_|hd_).*))");
  for (size_t at = text.find("pragma"); at != llvm::StringRef::npos; at = text.find("pragma", at + 1)) {
    llvm::StringRef before = text.take_front(at).rtrim(" \t");
    if (!before.consume_back("#")) continue;
    before = before.rtrim(" \t");
    if (!before.consume_back("\\\n")) before.consume_back("\\\r\n");
    const size_t begin = before.rfind('\n') + 1;
    llvm::SmallVector<llvm::StringRef, 3> match;
    if (begin == before.size() || !definition.match(text.slice(begin, text.find_first_of("/\r\n", at)), &match))
      continue;
    std::fill_n(mended.begin() + (match[1].begin() - text.begin()), match[1].size(), ' ');
  }
}

}  // namespace

std::optional<std::string> respellForClang(llvm::StringRef text) {
  std::string mended = text.str();
  closeLaunchBrackets(text, mended);
  mendAssembly(text, mended);
  dropPragmaMacros(text, mended);
  return mended == text ? std::nullopt : std::optional(std::move(mended));
}

std::optional<std::string> dropCoordinateDeclarations(llvm::StringRef text) {
  std::string mended = text.str();
  for (const llvm::StringRef declaration : {"extern const dim3 blockDim;", "extern const uint3 threadIdx;"})
    if (const size_t at = text.find(declaration); at != llvm::StringRef::npos)
      mended.replace(at, declaration.size(), declaration.size(), ' ');
  return mended;
}

}  // namespace warpsafe
