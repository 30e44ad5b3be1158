#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/MapVector.h>

#include <unordered_map>

#include "frontend/launch/linkage.h"
#include "frontend/launch/terms.h"

namespace warpsafe::launch {

/// Functions and variables are always named by their canonical declaration.
using Function = const clang::FunctionDecl*;
using Variable = const clang::VarDecl*;

bool isKernel(Function function);
bool isDeviceOnly(Function function);
/// Whether it is a `__constant__`, `__device__` or `__managed__` variable that may be given a value at run time.
bool isOnDevice(Variable variable);
llvm::StringRef nameOf(const clang::NamedDecl* decl);
/// The instances of `operator()` in a closure or functor.
llvm::SmallVector<Function> callOperators(const clang::CXXRecordDecl* record);
/// Of the object, or of the elements of the array. Null if it is trivial.
Function destructorOf(clang::QualType type);
/// The syntax tree is the device's, so it is not what the host runs where a function tells the two apart.
bool differsOnHost(Function definition);
/// Whether a library function runs, or waits for, code that the library was handed earlier.
bool runsStoredCode(Function function);

/// What a function, a loop or an initializer holds, without looking into the user's callees.
struct Outline {
  bool isLibrary = false;
  unsigned cost = 0;          ///< Roughly the steps to evaluate it.
  bool launches = false;      ///< It names a kernel, launches one, sets a device variable, or calls through a pointer.
  bool scales = false;        ///< It multiplies, divides or shifts a variable in place.
  bool callsUnknown = false;  ///< It calls a pointer, a virtual function, or a function of another file.
  bool switchesDevice = false;  ///< Each device has its own values in the device variables.
  /// Those that it names, the destructors that it runs, and those of the user's that a library template names for it.
  llvm::SmallSetVector<Function, 4> functions;
  llvm::SmallSetVector<Variable, 2> changes;  ///< The globals that it does not only read.
};

/// One quick pass over the user's host code: who calls whom, which code leads to a launch, which globals change.
class HostIndex {
 public:
  HostIndex(clang::ASTContext& ast, llvm::ArrayRef<clang::Decl*> declarations, const Surroundings& surroundings);

  /// The functions that may be called from outside the code that leads to launches, and how much their callers tell.
  std::vector<std::pair<Function, Origin>> roots();
  /// The kernels and functions that are spelled in a function which differs on the host.
  std::vector<Function> namedForHostOnly() const;
  const Outline& outline(Function function);
  const Outline& outline(const clang::Stmt* stmt);
  bool leadsToLaunch(Function function);
  bool leadsToLaunch(const Outline& outline);
  /// The user's functions and kernels that a library's function names, by way of its template arguments.
  llvm::ArrayRef<Function> userCodeBehind(Function library);
  /// Whether a destructor comes to one that the user wrote.
  bool runsUserCode(Function destructor);
  /// The functions and kernels whose addresses the initializer of a global takes.
  llvm::SmallVector<Function> tabledIn(Variable variable);

  bool isLibrary(const clang::Decl* decl) const;
  bool keepsInitialValue(Variable variable) const;
  /// Whether code in this file may give the global a value.
  bool isModified(Variable variable) const { return modified_.contains(variable); }
  /// Whether only code in this file that names the global can change it.
  bool isChangedOnlyByName(Variable variable) const;
  /// Whether a call may change such a global. A null callee is one that is not known.
  bool mayChange(Function callee, Variable variable);

  Linkage linkage;
  /// Each kernel that host code names, and where it first does.
  llvm::MapVector<Function, clang::SourceLocation> kernels;
  llvm::SetVector<Function> addressTaken;
  /// The host's globals whose initializers name a function.
  llvm::SetVector<Variable> initialized;
  /// A launch may then run long after the call that describes it.
  bool usesGraphs = false;

 private:
  enum class Use { Other, Read, Assign, Call };
  void scan(const clang::Decl* decl);
  void walk(const clang::Stmt* stmt, Outline& outline, unsigned weight, Use use = Use::Other);
  void walkCall(const clang::CallExpr* call, Outline& outline, unsigned weight);
  void walkLocal(const clang::Decl* decl, Outline& outline);
  void note(const clang::ValueDecl* decl, clang::SourceLocation at, Outline& outline, Use use);
  void noteGlobal(Variable variable, Outline& outline, Use use);
  void noteFunction(Function function, clang::SourceLocation at, Outline& outline, Use use);
  void noteDestructor(clang::QualType type, Outline& outline);
  void addUserCodeBehind(Outline& outline);
  bool isMadeForUser(const clang::Decl* decl);
  bool isMadeForUser(llvm::ArrayRef<clang::TemplateArgument> arguments);

  bool isFollowed(Function function) const;
  bool isCalledImplicitly(Function function) const;
  /// `function` and all that it names, directly or not.
  llvm::SetVector<Function> reachableFrom(Function function);
  /// The globals that a call changes and the unknown code that it calls, with those of its callees.
  const Outline& effectsOf(Function function);
  const Outline& effectsOfUnknownCode();

  clang::ASTContext& ast_;
  llvm::SetVector<Function> defined_;
  llvm::DenseSet<Function> cleanups_;  ///< Those that `__attribute__((cleanup))` names.
  std::unordered_map<const void*, Outline> outlines_;
  std::unordered_map<Function, Outline> effects_;
  std::unordered_map<Function, std::vector<Function>> behind_;
  llvm::DenseMap<const clang::Decl*, bool> isMadeForUser_;
  llvm::DenseMap<Function, bool> leadsToLaunch_;
  llvm::DenseSet<Variable> modified_;
  llvm::DenseSet<Variable> pointedTo_;
};

}  // namespace warpsafe::launch
