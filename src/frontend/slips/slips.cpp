#include "frontend/slips/slips.h"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Sema/Scope.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>

#include "frontend/slips/bad_assembly.h"
#include "frontend/slips/missing_template.h"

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

void mendAssembly(ParsedTokens& tokens, size_t at, bool lacksEscapes) {
  while (tokens.is(at - 1, {tok::string_literal})) --at;
  for (size_t index = at; tokens.is(index, {tok::string_literal}); ++index) {
    const std::string standIn = index == at ? '"' + kBadAssembly.str() + '"' : "";
    tokens.replace(index, lacksEscapes ? escapeRegisters(tokens.textOf(index)) : standIn);
  }
}

/// Where `x = {...}` fits several operators, nvcc takes that from the type of `x`.
void nameAssignedType(ParsedTokens& tokens, size_t target, size_t equals) {
  if (!tokens.is(equals, {tok::equal}) || !tokens.is(equals + 1, {tok::l_brace})) return;
  std::string text;
  for (size_t index = target; index < equals; ++index) text += tokens.textOf(index) + " ";
  tokens.insertBefore(equals + 1, "typename ::std::decay<decltype(" + text + ")>::type");
}

/// To Clang, `threadIdx` and its kin are of types that hold nothing and so cannot be copied.
void convertCoordinates(ParsedTokens& tokens, size_t at) {
  const auto [begin, end] = tokens.statementAround(at);
  for (size_t index = begin; index < end; ++index) {
    if (!tokens.is(index, {tok::identifier}) || tokens.is(index + 1, {tok::period, tok::equal}) ||
        tokens.is(index - 1, {tok::period, tok::arrow, tok::coloncolon}))
      continue;
    const std::string name = tokens.textOf(index);
    if (name == "threadIdx" || name == "blockIdx") tokens.insertBefore(index, "(::uint3)");
    if (name == "blockDim" || name == "gridDim") tokens.insertBefore(index, "(::dim3)");
  }
}

/// Clang has no initializer for an array of variable length, so `a[n] = {0};` becomes a statement that clears it.
void clearArray(ParsedTokens& tokens, size_t length) {
  const auto [begin, open] = tokens.statementAround(length);
  if (!tokens.is(open - 1, {tok::equal}) || !tokens.is(open + 1, {tok::numeric_constant}) ||
      !tokens.is(open + 2, {tok::r_brace}) || !tokens.is(open + 3, {tok::semi}) ||
      !StringRef(tokens.textOf(open + 1)).trim("0.fFlLuU").empty())
    return;
  size_t bracket = length;
  while (bracket > begin && !(tokens.is(bracket, {tok::l_square}) && tokens.is(bracket - 1, {tok::identifier})))
    --bracket;
  if (bracket == begin) return;
  const std::string name = tokens.textOf(bracket - 1);
  tokens.replace(open - 1, "; __builtin_memset(" + name + ", 0, sizeof " + name + ")");
  for (size_t index = open; index <= open + 2; ++index) tokens.replace(index, "");
}

bool hasWord(const ParsedTokens& tokens, size_t at, StringRef word) {
  const auto [begin, end] = tokens.statementAround(at);
  return llvm::any_of(llvm::seq(begin, end), [&](size_t index) { return tokens.textOf(index) == word; });
}

/// Makes the function that is declared with the name at `at` one of both the host and the device.
void giveBothSides(ParsedTokens& tokens, size_t at) {
  if (hasWord(tokens, at, "global")) return;
  // An attribute can stand before the qualified name, whatever the function returns.
  while (tokens.is(at - 1, {tok::coloncolon}) &&
         tokens.is(at - 2, {tok::identifier, tok::greater, tok::greatergreater})) {
    at -= 2;
    for (int angles = 0; at > 0 && (angles > 0 || !tokens.is(at, {tok::identifier})); --at)
      angles += tokens.is(at, {tok::greater}) + 2 * tokens.is(at, {tok::greatergreater}) - tokens.is(at, {tok::less});
  }
  tokens.insertBefore(at, "__attribute__((host, device))");
}

/// To Clang, `__host__` and `__device__` tell functions apart. To nvcc, those of a function's declarations add up, and
/// none counts on a defaulted function or for a call that is never made.
void joinSides(ParsedTokens& tokens, size_t at, const Slips::Message& error, llvm::ArrayRef<Slips::Message> notes) {
  if (error.id == diag::err_member_decl_does_not_match) giveBothSides(tokens, at);
  for (const Slips::Message& note : notes) {
    const bool isRedeclared = note.id == diag::note_cuda_ovl_candidate_target_mismatch ||
                              (note.id == diag::note_previous_declaration && error.id == diag::err_cuda_ovl_target);
    const bool isMiscalled = note.id == diag::note_ovl_candidate_bad_target;
    const std::optional<size_t> other = isRedeclared || isMiscalled ? tokens.indexOf(note.at) : std::nullopt;
    if (isRedeclared) giveBothSides(tokens, at);
    if (other && (isRedeclared || error.isUnevaluated || hasWord(tokens, *other, "default")))
      giveBothSides(tokens, *other);
  }
}

void mendError(ParsedTokens& tokens, const Slips::Message& error, llvm::ArrayRef<Slips::Message> notes) {
  const std::optional<size_t> at = tokens.indexOf(error.at);
  if (!at) return;
  switch (error.id) {
    case diag::err_typename_missing:
    case diag::err_typename_missing_template:
    case diag::err_template_arg_must_be_type_suggest:
      tokens.insertBefore(*at, "typename");
      break;
    case diag::err_ovl_ambiguous_oper_binary:
      if (const auto target = tokens.indexOf(error.subject.getBegin())) nameAssignedType(tokens, *target, *at);
      break;
    case diag::err_asm_invalid_escape:
    case diag::err_asm_invalid_operand_number:
      mendAssembly(tokens, *at, error.id == diag::err_asm_invalid_escape);
      break;
    case diag::err_ovl_deleted_init:
      convertCoordinates(tokens, *at);
      break;
    case diag::err_variable_object_no_init:
      clearArray(tokens, *at);
      break;
    case diag::err_ref_bad_target:
      // A call of the host matters only if the device gets there, which is what Clang asks of an inline function.
      if (const auto function = tokens.indexOf(error.eagerFunction)) tokens.insertBefore(*function, "inline");
      break;
    default:
      joinSides(tokens, *at, error, notes);
  }
  if (error.isInTemplate)
    addTemplateKeywords(tokens, *at, std::max(*at, tokens.indexOf(error.subject.getEnd()).value_or(0)));
}

SourceLocation eagerFunctionOf(const Sema& sema) {
  const auto* function = dyn_cast_or_null<FunctionDecl>(sema.CurContext);
  const bool isEager = sema.getLangOpts().CUDAIsDevice && function && !function->isInlined() &&
                       function->hasAttr<CUDAHostAttr>() && function->hasAttr<CUDADeviceAttr>();
  return isEager ? function->getInnerLocStart() : SourceLocation();
}

}  // namespace

void Slips::note(const Diagnostic& message, const Sema& sema) {
  const Scope* scope = sema.getCurScope();
  if (errors_.empty() || !sema.getDiagnostics().getDiagnosticIDs()->isNote(message.getID())) errors_.emplace_back();
  errors_.back().push_back({.id = message.getID(),
                            .at = message.getLocation(),
                            .subject = message.getNumRanges() > 0 ? message.getRange(0).getAsRange() : SourceRange(),
                            .isInTemplate = sema.inTemplateInstantiation() ||
                                            (scope && scope->getTemplateParamParent()) ||
                                            (sema.CurContext && sema.CurContext->isDependentContext()),
                            .isUnevaluated = sema.isUnevaluatedContext(),
                            .eagerFunction = eagerFunctionOf(sema)});
}

void Slips::mend(ParsedTokens& tokens) const {
  for (const llvm::ArrayRef<Message> messages : errors_) mendError(tokens, messages.front(), messages.drop_front());
}

}  // namespace warpsafe
