#include "repair/syntax/traits.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

namespace warpsafe::repair {
namespace {

using namespace clang;  // NOLINT(google-build-using-namespace)

/// `root` and all under it.
std::vector<const Stmt*> partsOf(const Stmt& root) {
  std::vector<const Stmt*> parts = {&root};
  for (size_t next = 0; next < parts.size(); ++next)
    for (const Stmt* child : parts[next]->children())
      if (child) parts.push_back(child);
  return parts;
}

}  // namespace

bool runsOnHost(const FunctionDecl& function) {
  const auto* host = function.getAttr<CUDAHostAttr>();
  if (!host || !host->isImplicit()) return host != nullptr;
  // Clang lets any lambda run on both sides, and nvcc only where the function round it does.
  const auto* outer = dyn_cast_or_null<FunctionDecl>(function.getParentFunctionOrMethod());
  return !outer || runsOnHost(*outer);
}

bool ownsItsSignature(const FunctionDecl& function) {
  const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  const FunctionDecl& written = pattern ? *pattern : function;
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  return !written.getPreviousDecl() && written.getMostRecentDecl() == &written && !(method && method->isVirtual()) &&
         written.getDeclContext()->getRedeclContext()->lookup(written.getDeclName()).isSingleResult();
}

bool mayBeAssignedLater(const VarDecl& variable) {
  const QualType type = variable.getType();
  if (!type.isTriviallyCopyableType(variable.getASTContext()) || variable.isConstexpr() || type->isEnumeralType())
    return false;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record) return true;
  const auto isOverloadedAssignment = [](const CXXMethodDecl* method) {
    return method->getOverloadedOperator() == OO_Equal && !method->isTrivial();
  };
  return !record->hasUserProvidedDefaultConstructor() &&
         (record->getName().starts_with("__") || llvm::none_of(record->methods(), isOverloadedAssignment));
}

bool endsWithDestructor(const VarDecl& variable) {
  const auto isKeptAlive = [&](const Stmt* part) {
    const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(part);
    return temporary && temporary->getExtendingDecl() && temporary->getType().isDestructedType();
  };
  return variable.getType().isDestructedType() || variable.hasAttr<CleanupAttr>() ||
         (variable.getInit() && llvm::any_of(partsOf(*variable.getInit()), isKeptAlive));
}

bool holdsAddress(const CXXRecordDecl& record) {
  const auto leadsElsewhere = [](QualType type) {
    const clang::Type& element = *type->getBaseElementTypeUnsafe();
    const CXXRecordDecl* inner = element.getAsCXXRecordDecl();
    return inner ? holdsAddress(*inner) : element.isPointerOrReferenceType();
  };
  return !record.hasDefinition() ||
         llvm::any_of(record.fields(), [&](const FieldDecl* field) { return leadsElsewhere(field->getType()); }) ||
         llvm::any_of(record.bases(), [&](const CXXBaseSpecifier& base) { return leadsElsewhere(base.getType()); });
}

bool assignsLikeANumber(const CXXOperatorCallExpr& call) {
  const FunctionDecl* callee = call.getDirectCallee();
  const CXXRecordDecl* left = call.getArg(0)->getType()->getAsCXXRecordDecl();
  if (!call.isAssignmentOp() || !callee || !left) return false;
  return callee->isTrivial() ||
         llvm::is_contained({"__half", "__half2", "__nv_bfloat16", "__nv_bfloat162"}, left->getName());
}

bool onlyEvaluatesOperands(const Expr& value) {
  return isa<CastExpr, InitListExpr, CXXParenListInitExpr, CompoundLiteralExpr, ImplicitValueInitExpr,
             CXXScalarValueInitExpr, CXXThisExpr, SubstNonTypeTemplateParmExpr, IntegerLiteral, FloatingLiteral,
             CharacterLiteral, StringLiteral, CXXBoolLiteralExpr, CXXNullPtrLiteralExpr, GNUNullExpr, PredefinedExpr>(
      value);
}

bool skipsAnOperand(const Expr& constant, const ASTContext& ast) {
  const auto isFree = [&](const Stmt* operand) { return !cast<Expr>(operand)->isEvaluatable(ast); };
  return llvm::any_of(partsOf(constant), [&](const Stmt* part) {
    const auto* binary = dyn_cast<BinaryOperator>(part);
    return (isa<ConditionalOperator>(part) || (binary && binary->isLogicalOp())) &&
           llvm::any_of(part->children(), isFree);
  });
}

bool isLiteral(const Expr& constant) {
  return llvm::all_of(partsOf(constant), [](const Stmt* part) {
    return isa<CastExpr, ParenExpr, InitListExpr, CXXScalarValueInitExpr, UnaryOperator, BinaryOperator, IntegerLiteral,
               FloatingLiteral, CXXBoolLiteralExpr>(part) &&
           part->getBeginLoc().isFileID() && part->getEndLoc().isFileID();
  });
}

std::vector<std::string> namesIn(const Expr& value) {
  std::vector<std::string> names;
  for (const Stmt* part : partsOf(value))
    if (const auto* name = dyn_cast<DeclRefExpr>(part)) names.push_back(name->getDecl()->getNameAsString());
  return names;
}

}  // namespace warpsafe::repair
