#include "frontend/slips/missing_template.h"

namespace warpsafe {
namespace {

namespace tok = clang::tok;

/// The arguments of what may be a template.
struct Arguments {
  size_t close;
  bool mayBeConditions;  ///< As in `a.x < b && c > (d)`.
};

std::optional<Arguments> argumentsAt(const ParsedTokens& tokens, size_t open) {
  if (!tokens.is(open, {tok::less})) return std::nullopt;
  int angles = 1, brackets = 0;
  bool mayBeConditions = false;
  for (size_t index = open + 1; index < tokens.size() && brackets >= 0 && !tokens.is(index, {tok::semi}); ++index) {
    brackets += tokens.is(index, {tok::l_paren, tok::l_square, tok::l_brace});
    brackets -= tokens.is(index, {tok::r_paren, tok::r_square, tok::r_brace});
    if (brackets != 0) continue;
    mayBeConditions |= tokens.is(index, {tok::ampamp, tok::pipepipe, tok::question});
    angles += tokens.is(index, {tok::less}) && tokens.is(index - 1, {tok::identifier});
    angles -= tokens.is(index, {tok::greater}) + 2 * tokens.is(index, {tok::greatergreater});
    if (angles <= 0) return Arguments{index, mayBeConditions};
  }
  return std::nullopt;
}

}  // namespace

void addTemplateKeywords(ParsedTokens& tokens, size_t first, size_t last) {
  const size_t end = tokens.statementAround(last).end;
  for (size_t name = tokens.statementAround(first).begin; name < end; ++name) {
    const bool isMember =
        tokens.is(name - 1, {tok::period, tok::arrow, tok::coloncolon}) && tokens.is(name, {tok::identifier});
    const std::optional<Arguments> arguments = isMember ? argumentsAt(tokens, name + 1) : std::nullopt;
    if (!arguments) continue;
    const size_t next = arguments->close + 1;
    const bool isBlamed = name <= last && first <= next + 1;
    const bool isPlain = !arguments->mayBeConditions && tokens.is(next, {tok::l_paren, tok::coloncolon, tok::l_brace,
                                                                         tok::semi, tok::comma, tok::r_paren});
    if (isBlamed || isPlain) tokens.insertBefore(name, "template");
  }
}

}  // namespace warpsafe
