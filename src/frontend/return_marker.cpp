#include "frontend/return_marker.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

#include "kernel/device_code.h"

namespace warpsafe {
namespace {

using namespace clang;

FunctionDecl* declareMarker(ASTContext& ast) {
  FunctionProtoType::ExtProtoInfo info;
  info.ExceptionSpec.Type = EST_BasicNoexcept;
  auto* marker = FunctionDecl::Create(ast, ast.getTranslationUnitDecl(), {}, {}, &ast.Idents.get(kReturnMarker),
                                      ast.getFunctionType(ast.BoolTy, {}, info), nullptr, SC_Extern);
  marker->addAttr(AsmLabelAttr::CreateImplicit(ast, kReturnMarker));
  marker->addAttr(CUDADeviceAttr::CreateImplicit(ast));
  return marker;
}

const Stmt* lastStatement(const Stmt* body) {
  const auto* block = dyn_cast<CompoundStmt>(body);
  return block && !block->body_empty() ? block->body_back() : nullptr;
}

bool wantsMarks(const FunctionDecl& function) {
  if (isLambdaCallOperator(&function)) return true;  // Nearly all are constexpr without saying so.
  return !function.isConstexpr() && (function.hasAttr<CUDADeviceAttr>() || function.hasAttr<CUDAGlobalAttr>());
}

}  // namespace

ReturnMarker::~ReturnMarker() {
  for (const auto& [slot, original] : originals_) *slot = original;
}

void ReturnMarker::mark(FunctionDecl& function) {
  // Sema does not announce the instances of a generic lambda that it makes for a constant expression.
  if (FunctionTemplateDecl* generic = function.getDescribedFunctionTemplate();
      generic && isLambdaCallOperator(&function))
    for (FunctionDecl* instance : generic->specializations()) mark(*instance);
  if (!function.doesThisDeclarationHaveABody() || function.isDependentContext()) return;
  if (!marked_.insert(&function).second) return;
  if (Stmt* body = function.getBody()) markUnder(*body, lastStatement(body), wantsMarks(function));
}

void ReturnMarker::markUnder(Stmt& parent, const Stmt* last, bool wanted) {
  if (auto* lambda = dyn_cast<LambdaExpr>(&parent)) return mark(*lambda->getCallOperator());
  if (auto* declarations = dyn_cast<DeclStmt>(&parent))
    for (Decl* declaration : declarations->decls())
      if (auto* record = dyn_cast<CXXRecordDecl>(declaration))
        for (CXXMethodDecl* method : record->methods()) mark(*method);
  for (Stmt*& child : parent.children()) {
    if (!child) continue;
    markUnder(*child, last, wanted);
    if (auto* statement = dyn_cast<ReturnStmt>(child); statement && wanted && statement != last) {
      originals_.emplace_back(&child, child);
      child = guarded(*statement);
    }
  }
}

/// Builds `if consteval { return; } else if (marker()) return;`. Only the second arm becomes code. The first keeps a
/// lambda usable in constant expressions.
Stmt* ReturnMarker::guarded(ReturnStmt& statement) {
  if (!marker_) marker_ = declareMarker(ast_);
  const SourceLocation at = statement.getReturnLoc();
  const QualType type = marker_->getType();
  auto* name = DeclRefExpr::Create(ast_, {}, {}, marker_, false, at, type, VK_LValue);
  auto* callee = ImplicitCastExpr::Create(ast_, ast_.getPointerType(type), CK_FunctionToPointerDecay, name, nullptr,
                                          VK_PRValue, {});
  auto* call = CallExpr::Create(ast_, callee, {}, ast_.BoolTy, VK_PRValue, at, {});
  auto* atRunTime = IfStmt::Create(ast_, at, IfStatementKind::Ordinary, nullptr, nullptr, call, at, at, &statement);
  return IfStmt::Create(ast_, at, IfStatementKind::ConstevalNonNegated, nullptr, nullptr, nullptr, at, at, &statement,
                        at, atRunTime);
}

}  // namespace warpsafe
