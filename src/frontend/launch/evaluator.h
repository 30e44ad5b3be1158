#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include <map>

#include "frontend/launch/device_sizes.h"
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

/// Null unless the initializer is a constant.
const clang::APValue* constantValue(Variable variable);

/// Evaluates one root of the host code on symbolic inputs, and records the launches that it meets.
///
/// An expression yields its value if it is a scalar prvalue, null if it is void, and otherwise an address. Whatever is
/// not understood yields a lost value and forgets the memory that it could change.
class Evaluator {
 public:
  Evaluator(clang::ASTContext& ast, HostIndex& index, DeviceSizes& sizes, Terms& terms, Sightings& sightings)
      : ast_(ast), index_(index), sizes_(sizes), terms_(terms), sightings_(sightings) {}

  void run(Function root, Origin arguments);
  /// Runs the initializer of a global.
  void run(Variable root);

 private:
  using Expr = clang::Expr;
  using Stmt = clang::Stmt;
  using QualType = clang::QualType;

  struct Frame {
    const clang::FunctionDecl* function = nullptr;  ///< Null in the initializer of a global.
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
    Term last;  ///< The bound ahead of the loop, or null if working it out has effects.
    int64_t step;
    QualType type;
    std::optional<int64_t> trips;
    Name name;
  };

  /// An integer to which each iteration adds the same constant.
  struct Tally {
    Term address;
    llvm::APInt step;
  };

  /// An object whose destructor, or cleanup function, is yet to run.
  struct Living {
    Term address;
    Function destructor;
    bool isTemporary;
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
  void executeByKind(const Stmt* stmt);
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
  std::vector<Tally> findTallies(const Memory::Ranges& written, Memory::Mark iteration);
  Term countTrips(const Loop& loop, const Counter& counter);
  Term test(const Loop& loop);
  void iterate(const Loop& loop);

  // expressions.cpp
  Term evaluate(const Expr* expr);
  Term evaluateCast(const clang::CastExpr* expr);
  Term evaluateMember(const clang::MemberExpr* expr);
  Term evaluateSubscript(const clang::ArraySubscriptExpr* expr);
  Term evaluateChoice(const clang::AbstractConditionalOperator* expr);
  Term evaluateNew(const clang::CXXNewExpr* expr);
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
  Term addressOfField(Term object, const clang::FieldDecl* field);
  Term materialize(const Expr* expr);
  void initialize(Term address, const Expr* init);
  void initializeField(Term object, const clang::FieldDecl* field, const Expr* init);
  void initializeList(Term address, QualType type, llvm::ArrayRef<Expr*> inits, const Expr* filler);
  void initializeMembers(const clang::CXXConstructorDecl* constructor);
  void storeConstant(Term address, const clang::APValue& value, QualType type, clang::SourceLocation at);
  void assign(Term address, Term value, QualType type);
  void adoptName(Term value, const clang::NamedDecl* variable);

  // globals.cpp
  void initializeGlobal(Variable variable);
  Term addressOfGlobal(Variable variable);
  Term addressOfFixed(Variable variable);
  void runUnseen(Function callee = nullptr);
  void forgetWhatKernelsWrite();
  void forgetAddressedVariables();
  Variable deviceVariableAt(Term address);
  Term loadDeviceSize(const Slot& size);
  bool accessDeviceVariable(const Call& call, llvm::StringRef name);

  // calls.cpp
  void finish(const Outline& root, Term result);
  Term evaluateCall(const clang::CallExpr* expr);
  void construct(Term address, const clang::CXXConstructExpr* expr);
  Term dispatch(const Call& call);
  std::optional<Term> foldCall(const Call& call);
  bool shouldEnter(Function callee);
  Term enter(const Call& call);
  void executeBody(Frame& frame);
  void forEachCallee(Term pointer, QualType type, llvm::function_ref<void(Function)> visit);

  // unseen.cpp
  Term skip(const Call& call);
  Origin originOfResults(const Call& call);
  int64_t bytesBehind(const Call& call, const Expr* pointer);
  void runUserCodeBehind(Function library);
  void handOver(const Call& call, Term value, QualType type, int64_t size, Origin written);
  void escape(Term pointer, bool kernelsToo = true);
  void escapeAllOfType(QualType function, bool kernelsToo = true);
  void noteEscape(Function function);
  void beginLife(Term address, Function destructor, bool isTemporary);
  void destroy(Term address, Function destructor);
  void destroyTemporaries(size_t since);

  // library.cpp: each returns nothing for a function that it does not know.
  std::optional<Term> modelLibrary(const Call& call);
  std::optional<Term> modelBuiltin(const Call& call, llvm::StringRef name);
  std::optional<Term> modelMath(const Call& call, llvm::StringRef name);
  std::optional<Term> modelRuntime(const Call& call, llvm::StringRef name);
  std::optional<Term> modelVector(const Call& call);
  std::optional<Term> modelResize(const Call& call, QualType element);
  Term deviceProperty(const clang::MemberExpr* member, Term address, Term loaded);

  // launch_sites.cpp
  void launchWithChevrons(const clang::CUDAKernelCallExpr* expr);
  bool launchThroughRuntime(const Call& call, llvm::StringRef name);
  void record(Term kernel, QualType type, Term grid, Term block, Term sharedBytes,
              llvm::function_ref<Term(unsigned)> argumentAddress);

  clang::ASTContext& ast_;
  HostIndex& index_;
  DeviceSizes& sizes_;
  Terms& terms_;
  Sightings& sightings_;
  HostTypes types_{ast_, terms_};
  Flow flow_{terms_};
  Memory memory_{terms_, flow_};

  Frame* frame_ = nullptr;
  std::vector<Jump> jumps_;
  std::vector<std::pair<Function, Record>> records_;
  llvm::DenseMap<const clang::Decl*, Term> globals_;
  std::vector<std::pair<Variable, Term>> changedByName_;  ///< The globals that change, but are not exposed.
  std::vector<std::pair<Variable, Term>> onDevice_;       ///< The device variables that change.
  std::vector<Term> mapped_;  ///< The allocations that both the host and the device can reach.
  std::vector<Living> living_;
  llvm::DenseMap<Term, Function> functions_;
  llvm::DenseMap<Function, clang::SourceLocation> lastNamed_;
  llvm::DenseMap<Term, Path> dereferenced_;
  std::map<std::pair<Function, llvm::SmallVector<Term>>, std::optional<clang::APValue>> folded_;
  size_t steps_ = 0;
  bool libraryKeepsCode_ = false;  ///< Any call of a library may then run the user's code, or wait for it.
  bool gaveUp_ = false;
};

/// Past this many steps in one root, only tiny helpers are entered and no loop is unrolled.
inline constexpr size_t kThriftySteps = 300'000;
/// Past this many, the root is given up and all its launches are lost.
inline constexpr size_t kMaxSteps = 900'000;

}  // namespace warpsafe::launch
