#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/MapVector.h>

#include <unordered_map>

#include "frontend/launch/terms.h"

namespace warpsafe::launch {

/// Functions are always named by their canonical declaration.
using Function = const clang::FunctionDecl*;

bool isKernel(Function function);
llvm::StringRef nameOf(const clang::NamedDecl* decl);
/// The instances of `operator()` in a closure or functor.
llvm::SmallVector<Function> callOperators(const clang::CXXRecordDecl* record);

/// What a function or a loop holds, without looking into its callees.
struct Outline {
  unsigned cost = 0;      ///< Roughly the steps to evaluate it.
  bool launches = false;  ///< It names a kernel, launches one, or calls through a pointer.
  bool scales = false;    ///< It multiplies, divides or shifts a variable in place.
  llvm::SmallSetVector<Function, 4> functions;
};

/// One quick pass over the user's host code: who calls whom, which code leads to a launch, which globals change.
class HostIndex {
 public:
  HostIndex(clang::ASTContext& ast, llvm::ArrayRef<clang::Decl*> declarations);

  /// The functions that may be called from outside the code that leads to launches, and how much their callers tell.
  std::vector<std::pair<Function, Origin>> roots();
  const Outline& outline(Function function);
  const Outline& outline(const clang::Stmt* loop);
  bool leadsToLaunch(Function function);
  bool leadsToLaunch(const Outline& outline);
  /// `function` and all that it names, directly or not.
  llvm::SetVector<Function> reachableFrom(Function function);

  bool isLibrary(const clang::Decl* decl) const;
  bool keepsInitialValue(const clang::VarDecl* variable) const;

  /// Each kernel that host code names, and where it first does.
  llvm::MapVector<Function, clang::SourceLocation> kernels;
  llvm::SetVector<Function> addressTaken;
  /// Those named in the initializer of a global.
  llvm::SetVector<Function> tabled;

 private:
  enum class Use { Other, Read, Call };
  void scan(const clang::Decl* decl);
  void walk(const clang::Stmt* stmt, Outline& outline, unsigned weight, Use use = Use::Other);
  void note(const clang::ValueDecl* decl, clang::SourceLocation at, Outline& outline, Use use);
  bool isFollowed(Function function) const;

  clang::ASTContext& ast_;
  llvm::SetVector<Function> defined_;
  std::unordered_map<const void*, Outline> outlines_;
  llvm::DenseMap<Function, bool> leadsToLaunch_;
  llvm::DenseSet<const clang::VarDecl*> modified_;
  bool hasMain_ = false;
};

}  // namespace warpsafe::launch
