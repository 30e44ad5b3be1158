#include "repair/syntax/spelled_type.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Lexer.h>

#include "frontend/user_sources.h"

namespace warpsafe::repair {
namespace {

using namespace clang;  // NOLINT(google-build-using-namespace)

/// Each question is about what lies behind `depth` pointers or arrays.
class Speller {
 public:
  Speller(const FunctionDecl& function, const UserSources& user)
      : function_(function), ast_(function.getASTContext()), user_(user) {}

  SpelledType of(const VarDecl& variable, unsigned depth) const {
    if (variable.getType()->getContainedAutoType())
      return variable.getInit() ? of(*variable.getInit(), depth) : SpelledType();
    // Elsewhere, the same words may name another type.
    const DeclContext* owner = variable.getDeclContext();
    const SpelledType type = declared(variable.getTypeSourceInfo(), depth);
    return type.isFixed || owner == &function_ || owner->isTranslationUnit() ? type : SpelledType();
  }

  SpelledType of(const Expr& written, unsigned depth) const {
    const Expr& value = *written.IgnoreImplicit()->IgnoreParenImpCasts();
    if (const auto* name = dyn_cast<DeclRefExpr>(&value)) {
      const auto* variable = dyn_cast<VarDecl>(name->getDecl());
      return variable ? of(*variable, depth) : SpelledType();
    }
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(&value)) return of(*element->getBase(), depth + 1);
    if (const auto* conversion = dyn_cast<ExplicitCastExpr>(&value))
      return declared(conversion->getTypeInfoAsWritten(), depth);
    if (const auto* member = dyn_cast<MemberExpr>(&value)) return ofMember(*member, depth);
    if (const auto* unary = dyn_cast<UnaryOperator>(&value)) {
      if (unary->getOpcode() == UO_Deref) return of(*unary->getSubExpr(), depth + 1);
      if (unary->getOpcode() == UO_AddrOf && depth > 0) return of(*unary->getSubExpr(), depth - 1);
    }
    if (const auto* binary = dyn_cast<BinaryOperator>(&value))
      if (binary->isAssignmentOp() || (binary->isAdditiveOp() && depth > 0)) return of(*binary->getLHS(), depth);
    if (const auto* call = dyn_cast<CXXOperatorCallExpr>(&value); call && call->isAssignmentOp())
      return of(*call->getArg(0), depth);
    return depth == 0 && value.getType()->isBuiltinType() && hasFixedType(value) ? fixed(value.getType())
                                                                                 : SpelledType();
  }

 private:
  SpelledType fixed(QualType type) const {
    return {type.getCanonicalType().getUnqualifiedType().getAsString(ast_.getPrintingPolicy()), true};
  }

  SpelledType ofMember(const MemberExpr& member, unsigned depth) const {
    const auto* field = dyn_cast<FieldDecl>(member.getMemberDecl());
    if (!field || field->isBitField()) return {};
    const Expr& object = *member.getBase()->IgnoreParenImpCasts();
    const SpelledType type = declared(field->getTypeSourceInfo(), depth);
    return type.isFixed && (isa<CXXThisExpr>(object) || of(object, member.isArrow()).isFixed) ? type : SpelledType();
  }

  /// Whether a computed value has its type in every build.
  bool hasFixedType(const Expr& value) const {
    const auto isFixed = [&](const Stmt* operand) { return of(*cast<Expr>(operand), 0).isFixed; };
    if (isa<PseudoObjectExpr>(value)) return true;  // `threadIdx.x` and its kin.
    if (isa<IntegerLiteral, FloatingLiteral, CXXBoolLiteralExpr>(value)) return value.getBeginLoc().isFileID();
    if (isa<UnaryOperator, BinaryOperator, ConditionalOperator>(value))
      return value.getExprLoc().isFileID() && llvm::all_of(value.children(), isFixed);
    // The types of its arguments pick a function among its namesakes.
    const auto* call = dyn_cast<CallExpr>(&value);
    const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
    if (!callee || isa<CXXMethodDecl>(callee) || callee->isTemplateInstantiation() ||
        !llvm::all_of(call->arguments(), isFixed))
      return false;
    const FunctionTypeLoc signature = callee->getFunctionTypeLoc();
    return !user_.contains(callee->getLocation()) || (signature && written(signature.getReturnLoc(), 0).isFixed);
  }

  SpelledType declared(const TypeSourceInfo* type, unsigned depth) const {
    return type ? written(type->getTypeLoc(), depth) : SpelledType();
  }

  SpelledType written(TypeLoc type, unsigned depth) const {
    if (type.getAs<QualifiedTypeLoc>() || type.getAs<ReferenceTypeLoc>() || type.getAs<ParenTypeLoc>() ||
        type.getAs<AdjustedTypeLoc>())
      return written(type.getNextTypeLoc(), depth);
    if (type.getAs<PointerTypeLoc>() || type.getAs<ArrayTypeLoc>()) {
      if (depth > 0) return written(type.getNextTypeLoc(), depth - 1);
      const SpelledType element = written(type.getNextTypeLoc(), 0);
      const QualType inner = type.getNextTypeLoc().getType();
      if (element.text.empty() || !type.getAs<PointerTypeLoc>() || inner->isPointerType() ||
          inner.isVolatileQualified())
        return {};
      return {(inner.isConstQualified() ? "const " : "") + element.text + "*", element.isFixed};
    }
    if (depth > 0 || type.getAs<AutoTypeLoc>() || type.getType()->isReferenceType()) return {};
    const SourceRange range = type.getSourceRange();
    const bool isLibrarys = !user_.contains(range.getBegin());
    const bool isWrittenOut = isLibrarys || (range.getBegin().isFileID() && range.getEnd().isFileID());
    if (isWrittenOut && type.getAs<BuiltinTypeLoc>()) return fixed(type.getType());
    const auto alias = type.getAs<TypedefTypeLoc>();
    const bool isNamed =
        type.getAs<TagTypeLoc>() || (alias && !user_.contains(alias.getDecl()->getLocation()) &&
                                     alias.getDecl()->getDeclContext()->getRedeclContext()->isFileContext());
    const llvm::StringRef text =
        Lexer::getSourceText(CharSourceRange::getTokenRange(range), ast_.getSourceManager(), ast_.getLangOpts());
    return isLibrarys || text.contains('\n') ? SpelledType() : SpelledType{text.str(), isWrittenOut && isNamed};
  }

  const FunctionDecl& function_;
  const ASTContext& ast_;
  const UserSources& user_;
};

}  // namespace

SpelledType spelledTypeOf(const Expr& value, const FunctionDecl& function, const UserSources& user) {
  return Speller(function, user).of(value, 0);
}

SpelledType spelledTypeOf(const VarDecl& variable, const FunctionDecl& function, const UserSources& user) {
  return Speller(function, user).of(variable, 0);
}

}  // namespace warpsafe::repair
