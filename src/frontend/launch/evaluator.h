#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include <map>

#include "frontend/launch/host_index.h"
#include "frontend/launch/host_types.h"
#include "frontend/launch/memory.h"
#include "frontend/launch/record.h"

namespace warpsafe::launch {

/// What the evaluation of all roots has found.
struct Sightings {
  llvm::MapVector<Function, std::vector<Record>> launches;
  /// Kernels and host functions that may be run in a way that was not followed.
  llvm::SetVector<Function> escaped;
  /// Those whose address, or closure, was made by code that can be reached.
  llvm::SetVector<Function> taken;
  /// Those that a call or a launch was followed into.
  llvm::DenseSet<Function> entered;
};

/// Evaluates one root of the host code on symbolic inputs, and records the launches that it meets.
///
/// An expression yields its value if it is a scalar prvalue, null if it is void, and otherwise an address. Whatever is
/// not understood yields a lost value and forgets the memory that it could change.
class Evaluator {
 public:
  Evaluator(clang::ASTContext& ast, HostIndex& index, Terms& terms, Sightings& sightings)
      : ast_(ast), index_(index), terms_(terms), sightings_(sightings) {}

  void run(Function root, Origin arguments);

 private:
  using Expr = clang::Expr;
  using Stmt = clang::Stmt;
  using QualType = clang::QualType;

  struct Frame {
    const clang::FunctionDecl* function = nullptr;
    Frame* caller = nullptr;
    Term self = nullptr;
    Term result = nullptr;
    unsigned helperDepth = 0;
    llvm::DenseMap<const void*, Term> bound{};  ///< The addresses of variables, and the values of opaque expressions.
    const Stmt* breakTarget = nullptr;
    const Stmt* continueTarget = nullptr;
  };

  /// A path that has left for a label, the end of a loop, its body or a switch, or (with no target) the caller.
  struct Jump {
    const void* target;
    Path path;
  };

  struct Loop {
    const Stmt* stmt = nullptr;
    const Stmt* body = nullptr;
    const Expr* condition = nullptr;
    const Expr* increment = nullptr;
    const Stmt* conditionVariable = nullptr;
    const Stmt* element = nullptr;
  };

  /// A variable that moves towards a bound in constant steps.
  struct Counter {
    Term address;
    Term first;
    int64_t step;
    bool isSigned;
    std::optional<int64_t> trips;
    Name name;
  };

  struct Call {
    const Expr* expr = nullptr;
    Function callee = nullptr;  ///< Null if it is not known.
    Term self = nullptr;
    QualType selfType;
    llvm::ArrayRef<const Expr*> exprs;
    llvm::SmallVector<Term> arguments;
  };

  // statements.cpp
  void execute(const Stmt* stmt);
  void executeBlock(llvm::ArrayRef<const Stmt*> stmts);
  void executeIf(const clang::IfStmt* stmt);
  void executeSwitch(const clang::SwitchStmt* stmt);
  void executeTry(const clang::CXXTryStmt* stmt);
  Term matches(const clang::CaseStmt* label, Term value, bool isSigned);
  void jump(const void* target);
  bool land(const void* target, size_t since);
  void resume(Path entry, size_t since);
  bool spend();

  // loops.cpp
  void executeLoop(const Loop& loop);
  std::optional<Counter> findCounter(const Loop& loop);
  bool unroll(const Loop& loop, bool launches);
  void summarize(const Loop& loop, std::optional<Counter> counter, bool launches);
  Term enterIteration(const Counter& counter, Origin origin);
  Term test(const Loop& loop);
  void iterate(const Loop& loop);

  // expressions.cpp
  Term evaluate(const Expr* expr);
  Term evaluateCast(const clang::CastExpr* expr);
  Term evaluateMember(const clang::MemberExpr* expr);
  Term evaluateSubscript(const clang::ArraySubscriptExpr* expr);
  Term evaluateChoice(const clang::AbstractConditionalOperator* expr);
  Term evaluateUnfamiliar(const Expr* expr);
  Term condition(const Expr* expr);
  Term load(Term address, const Expr* lvalue);
  Term fold(const Expr* expr);
  Term unknown(const Expr* expr, Origin origin = Origin::Lost);

  // operators.cpp
  Term evaluateUnary(const clang::UnaryOperator* expr);
  Term evaluateBinary(const clang::BinaryOperator* expr);
  Term evaluateAssignment(const clang::BinaryOperator* expr);
  Term arithmetic(clang::BinaryOperatorKind kind, Term left, Term right, QualType type);
  Term advance(Term pointer, QualType pointee, Term count, QualType countType, bool backwards = false);

  // objects.cpp
  void declare(const clang::VarDecl* variable);
  Term addressOf(const clang::ValueDecl* decl, clang::SourceLocation at);
  Term addressOfCapture(const clang::ValueDecl* variable);
  Term addressOfGlobal(const clang::VarDecl* variable);
  Term addressOfField(Term object, const clang::FieldDecl* field);
  Term materialize(const Expr* expr);
  void initialize(Term address, const Expr* init);
  void initializeField(Term object, const clang::FieldDecl* field, const Expr* init);
  void initializeList(Term address, QualType type, llvm::ArrayRef<Expr*> inits, const Expr* filler);
  void initializeMembers(const clang::CXXConstructorDecl* constructor);
  void storeConstant(Term address, const clang::APValue& value, QualType type, clang::SourceLocation at);
  void assign(Term address, Term value, QualType type);
  void adoptName(Term value, const clang::NamedDecl* variable);

  // calls.cpp
  Term evaluateCall(const clang::CallExpr* expr);
  void construct(Term address, const clang::CXXConstructExpr* expr);
  Term dispatch(const Call& call);
  std::optional<Term> foldCall(const Call& call);
  bool shouldEnter(Function callee);
  Term enter(const Call& call);
  void executeBody(Frame& frame);
  Term skip(const Call& call);
  void handOver(const Call& call, Term value, QualType type, int64_t size, Origin written);
  void escape(Term pointer, bool kernelsToo = true);
  void forEachCallee(Term pointer, QualType type, llvm::function_ref<void(Function)> visit);

  // library.cpp: each returns nothing for a function that it does not know.
  std::optional<Term> modelLibrary(const Call& call);
  std::optional<Term> modelBuiltin(const Call& call, llvm::StringRef name);
  std::optional<Term> modelMath(const Call& call, llvm::StringRef name);
  std::optional<Term> modelRuntime(const Call& call, llvm::StringRef name);
  std::optional<Term> modelVector(const Call& call);
  Term deviceProperty(const clang::MemberExpr* member, Term address, Term loaded);

  // launch_sites.cpp
  void launchWithChevrons(const clang::CUDAKernelCallExpr* expr);
  bool launchThroughRuntime(const Call& call, llvm::StringRef name);
  void record(Term kernel, QualType type, Term grid, Term block, Term sharedBytes,
              llvm::function_ref<Term(unsigned)> argumentAddress);

  clang::ASTContext& ast_;
  HostIndex& index_;
  Terms& terms_;
  Sightings& sightings_;
  HostTypes types_{ast_, terms_};
  Flow flow_{terms_};
  Memory memory_{terms_, flow_};

  Frame* frame_ = nullptr;
  std::vector<Jump> jumps_;
  std::vector<std::pair<Function, Record>> records_;
  llvm::DenseMap<const clang::Decl*, Term> globals_;
  llvm::DenseMap<Term, Function> functions_;
  llvm::DenseMap<Function, clang::SourceLocation> lastNamed_;
  llvm::DenseMap<Term, Path> dereferenced_;
  std::map<std::pair<Function, llvm::SmallVector<Term>>, std::optional<clang::APValue>> folded_;
  size_t steps_ = 0;
  bool gaveUp_ = false;
};

/// Past this many steps in one root, only tiny helpers are entered and no loop is unrolled.
inline constexpr size_t kThriftySteps = 300'000;
/// Past this many, the root is given up and all its launches are lost.
inline constexpr size_t kMaxSteps = 900'000;

}  // namespace warpsafe::launch
