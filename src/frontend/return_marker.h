#pragma once

#include <llvm/ADT/DenseSet.h>

#include <utility>
#include <vector>

namespace clang {
class ASTContext;
class FunctionDecl;
class ReturnStmt;
class Stmt;
}  // namespace clang

namespace warpsafe {

/// Rewrites early returns as `kReturnMarker` describes, for as long as it lives.
class ReturnMarker {
 public:
  explicit ReturnMarker(clang::ASTContext& ast) : ast_(ast) {}
  ReturnMarker(const ReturnMarker&) = delete;
  ReturnMarker& operator=(const ReturnMarker&) = delete;
  ~ReturnMarker();

  /// Marks the definition of `function`, and the lambdas and local classes in it.
  void mark(clang::FunctionDecl& function);

 private:
  void markUnder(clang::Stmt& parent, const clang::Stmt* last, bool wanted);
  clang::Stmt* guarded(clang::ReturnStmt& statement);

  clang::ASTContext& ast_;
  clang::FunctionDecl* marker_ = nullptr;
  llvm::DenseSet<const clang::FunctionDecl*> marked_;
  std::vector<std::pair<clang::Stmt**, clang::Stmt*>> originals_;
};

}  // namespace warpsafe
