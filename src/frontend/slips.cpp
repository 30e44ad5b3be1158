#include "frontend/slips.h"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Scope.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringExtras.h>

#include "frontend/bad_assembly.h"

namespace warpsafe {
namespace {

using namespace clang;

/// Gives `%laneid` its second `%`. One letter and a digit, as in `%n0`, would be an operand.
std::string escapeRegisters(StringRef literal) {
  std::string escaped;
  while (!literal.empty()) {
    const size_t size = literal.starts_with("%%") ? 2 : 1;
    const StringRef name = literal.substr(1).take_while(llvm::isAlpha);
    const bool isOperand = name.size() == 1 && literal.size() > 2 && (llvm::isDigit(literal[2]) || literal[2] == '[');
    if (literal.front() == '%' && !name.empty() && !isOperand) escaped += '%';
    escaped += literal.take_front(size);
    literal = literal.drop_front(size);
  }
  return escaped;
}

class Mender {
 public:
  Mender(const std::deque<Slips::Word>& words, const Preprocessor& preprocessor, TokenEdits& edits)
      : words_(words), preprocessor_(preprocessor), edits_(edits) {}

  void mend(const Slips::Error& error) {
    const std::optional<size_t> at = indexOf(error.at);
    if (!at) return;
    switch (error.id) {
      case diag::err_typename_missing:
      case diag::err_typename_missing_template:
      case diag::err_template_arg_must_be_type_suggest:
        edit(*at, {"typename"});
        break;
      case diag::err_ovl_ambiguous_oper_binary:
        if (const std::optional<size_t> target = indexOf(error.subject.getBegin())) nameAssignedType(*target, *at);
        break;
      case diag::err_asm_invalid_escape:
      case diag::err_asm_invalid_operand_number:
        mendAssembly(*at, error.id == diag::err_asm_invalid_escape);
        break;
      default:
        break;
    }
    if (error.isInTemplate) addTemplateKeywords(*at, std::max(*at, indexOf(error.subject.getEnd()).value_or(0)));
  }

  bool hasMended() const { return hasMended_; }

 private:
  /// The arguments of what may be a template.
  struct Arguments {
    size_t close;
    bool mayBeConditions;  ///< As in `a.x < b && c > (d)`.
  };

  bool is(size_t index, std::initializer_list<tok::TokenKind> kinds) const {
    return index < words_.size() && llvm::is_contained(kinds, words_[index].kind);
  }

  std::optional<size_t> indexOf(SourceLocation at) const {
    if (at.isInvalid() || preprocessor_.getSourceManager().isLoadedSourceLocation(at)) return std::nullopt;
    // A missing token is reported at the end of the one before it.
    std::optional<size_t> endsThere;
    for (size_t index = words_.size(); index-- > 0;) {
      const unsigned offset = at.getRawEncoding() - words_[index].at.getRawEncoding();
      if (offset < words_[index].size) return index;
      if (offset == words_[index].size) endsThere = index;
    }
    return endsThere;
  }

  std::string textOf(size_t index) const {
    const SourceManager& sources = preprocessor_.getSourceManager();
    llvm::SmallString<64> buffer;
    return preprocessor_.getSpelling(sources.getSpellingLoc(words_[index].at), buffer).str();
  }

  void edit(size_t index, const TokenEdits::Edit& edit) {
    hasMended_ |= edits_.set(placeOf(words_[index].at, preprocessor_.getSourceManager()), edit);
  }

  /// nvcc reads a template again for each instance, when it knows what each name is. Clang has read `s.f<2>(x)` as two
  /// comparisons by then, and what it says of that varies. So the error only names the statement to look at.
  void addTemplateKeywords(size_t first, size_t last) {
    const auto endsStatement = [&](size_t index) { return is(index, {tok::semi, tok::l_brace, tok::r_brace}); };
    size_t name = first;
    while (name > 0 && !endsStatement(name - 1)) --name;
    for (; name < words_.size() && (name <= last || !endsStatement(name)); ++name) {
      if (!is(name - 1, {tok::period, tok::arrow, tok::coloncolon}) || !is(name, {tok::identifier})) continue;
      const std::optional<Arguments> arguments = argumentsAt(name + 1);
      if (!arguments) continue;
      const size_t next = arguments->close + 1;
      const bool isBlamed = name <= last && first <= next + 1;
      const bool isPlain = !arguments->mayBeConditions &&
                           is(next, {tok::l_paren, tok::coloncolon, tok::l_brace, tok::semi, tok::comma, tok::r_paren});
      if (isBlamed || isPlain) edit(name, {"template"});
    }
  }

  std::optional<Arguments> argumentsAt(size_t open) const {
    if (!is(open, {tok::less})) return std::nullopt;
    int angles = 1, brackets = 0;
    bool mayBeConditions = false;
    for (size_t index = open + 1; index < words_.size() && brackets >= 0 && !is(index, {tok::semi}); ++index) {
      brackets += is(index, {tok::l_paren, tok::l_square, tok::l_brace});
      brackets -= is(index, {tok::r_paren, tok::r_square, tok::r_brace});
      if (brackets != 0) continue;
      mayBeConditions |= is(index, {tok::ampamp, tok::pipepipe, tok::question});
      angles += is(index, {tok::less}) && is(index - 1, {tok::identifier});
      angles -= is(index, {tok::greater}) + 2 * is(index, {tok::greatergreater});
      if (angles <= 0) return Arguments{index, mayBeConditions};
    }
    return std::nullopt;
  }

  /// Where `x = {...}` fits several operators, nvcc takes that from the type of `x`.
  void nameAssignedType(size_t target, size_t equals) {
    if (!is(equals, {tok::equal}) || !is(equals + 1, {tok::l_brace})) return;
    std::string text;
    for (size_t index = target; index < equals; ++index) text += textOf(index) + " ";
    edit(equals + 1, {"typename ::std::decay<decltype(" + text + ")>::type"});
  }

  void mendAssembly(size_t at, bool lacksEscapes) {
    while (is(at - 1, {tok::string_literal})) --at;
    for (size_t index = at; is(index, {tok::string_literal}); ++index) {
      const std::string standIn = index == at ? '"' + kBadAssembly.str() + '"' : R"("")";
      edit(index, {lacksEscapes ? escapeRegisters(textOf(index)) : standIn, /*replaces=*/true});
    }
  }

  const std::deque<Slips::Word>& words_;
  const Preprocessor& preprocessor_;
  TokenEdits& edits_;
  bool hasMended_ = false;
};

}  // namespace

void Slips::noteError(const Diagnostic& error, const Sema& sema) {
  const Scope* scope = sema.getCurScope();
  const bool isInTemplate = sema.inTemplateInstantiation() || (scope && scope->getTemplateParamParent()) ||
                            (sema.CurContext && sema.CurContext->isDependentContext());
  const SourceRange subject = error.getNumRanges() > 0 ? error.getRange(0).getAsRange() : SourceRange();
  errors_.push_back({error.getID(), error.getLocation(), subject, isInTemplate});
}

bool Slips::mend(const Preprocessor& preprocessor, TokenEdits& edits) const {
  Mender mender(words_, preprocessor, edits);
  for (const Error& error : errors_) mender.mend(error);
  return mender.hasMended();
}

}  // namespace warpsafe
