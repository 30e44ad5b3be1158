#pragma once

#include <string>
#include <vector>

namespace clang {
class ASTContext;
class CXXOperatorCallExpr;
class CXXRecordDecl;
class Expr;
class FunctionDecl;
class VarDecl;
}  // namespace clang

/// The questions about Clang's declarations and expressions whose answers the tree keeps.
namespace warpsafe::repair {

bool runsOnHost(const clang::FunctionDecl& function);
/// Whether it is declared once, has no namesake and is not virtual.
bool ownsItsSignature(const clang::FunctionDecl& function);

/// Whether `T x{}; x = value;` does what `T x = value;` does.
bool mayBeAssignedLater(const clang::VarDecl& variable);
/// Whether code runs as its scope ends, for it or for a temporary that it keeps alive.
bool endsWithDestructor(const clang::VarDecl& variable);
bool holdsAddress(const clang::CXXRecordDecl& record);

/// Whether an overloaded assignment changes its left side alone, and `a += b` is `a = a + b`.
bool assignsLikeANumber(const clang::CXXOperatorCallExpr& call);
/// Casts, literals, lists and their like.
bool onlyEvaluatesOperands(const clang::Expr& value);

/// Whether a constant is one only since `&&`, `||` or `?:` passes over a part that is not.
bool skipsAnOperand(const clang::Expr& constant, const clang::ASTContext& ast);
/// Whether it is made of numbers and operators that are written in place.
bool isLiteral(const clang::Expr& constant);
std::vector<std::string> namesIn(const clang::Expr& value);

}  // namespace warpsafe::repair
