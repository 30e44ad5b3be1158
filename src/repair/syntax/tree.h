#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/finding.h"

/// The device code of one compilation as a plain tree, which outlives Clang's and needs none of its headers.
namespace warpsafe::repair {

struct Function;
struct Node;
using Nodes = std::vector<const Node*>;

struct File {
  std::string path;
  std::string text;
};

/// Ranges of these are compared, so their order matters.
enum class Kind {
  Block,
  If,
  Loop,
  Switch,
  Case,  ///< Like a label, it stands in its block ahead of the statement that it marks.
  Label,
  Break,
  Continue,
  Return,
  Goto,
  Declaration,
  Declarator,
  Variable,
  Coordinate,  ///< `threadIdx.x` and its kin.
  Constant,
  Call,
  Assign,  ///< Also `+=` and `++`.
  Unary,
  Binary,
  Select,  ///< `a ? b : c`
  Access,  ///< `p[i]`, `*p` or `p->m`
  Member,
  Other,   ///< It does nothing but evaluate its children.
  Opaque,  ///< It may do anything.
};

enum class Type { Void, Bool, Number, Pointer, Array, Record };
enum class Sync { None, Warp, Block };

struct SpelledType {
  std::string text;      ///< Empty if the source has no words for it.
  bool isFixed = false;  ///< No macro, alias or template parameter of the user's has a say in it.

  bool operator==(const SpelledType&) const = default;
};

struct Variable {
  enum class Home { Local, Parameter, Shared, Global };

  std::string name;
  Home home = Home::Local;
  Type type = Type::Number;
  SpelledType spelledType;
  bool isReference = false;
  bool isTrivial = true;  ///< It may be declared first and assigned later.
  bool hasDestructor = false;
  int64_t length = 0;  ///< Of an array with a fixed size.
  bool hasDefault = false;
  const Function* function = nullptr;
  const Node* declarator = nullptr;
  Nodes arguments;  ///< What the callers pass for a parameter.
  Nodes uses;
};

struct Node {
  Kind kind = Kind::Other;
  /// Offsets into the file. A statement has its semicolon, and a part of a macro has the whole of the macro's use.
  unsigned begin = 0, end = 0;
  unsigned anchor = 0;  ///< Where a finding points.
  unsigned lead = 0;    ///< Of a statement: the end of the token before it.
  bool isExact = true;  ///< The text is this node and no more.
  bool isMacro = false;
  bool isStatement = false;
  bool isLent = false;            ///< An argument through which the callee may write.
  bool isBound = false;           ///< It is taken as a place, as by a reference, and not for its value.
  bool comparesIntegers = false;  ///< In every build. With a NaN, `a >= b` is not the opposite of `a < b`.
  bool isInteger = false;
  bool isVolatile = false;
  bool holdsAddress = false;  ///< An object with a pointer or a reference in it.
  bool isLiteral = false;     ///< A constant that is written out in numbers, and so is the same in every build.
  Type type = Type::Void;
  Sync sync = Sync::None;              ///< Of a call into a library, or of assembly.
  std::string name;                    ///< The operator, callee, member, label or keyword.
  std::string scope;                   ///< The qualified name of a callee, or the text of assembly.
  std::string className;               ///< Of an object, as the compiler resolved it.
  SpelledType spelledType;             ///< Of a call, an assignment or a quotient.
  std::optional<int64_t> value;        ///< Of a constant that is a whole number.
  double number = 0;                   ///< Of any constant, roughly.
  std::vector<std::string> constants;  ///< The names that were folded into a constant.

  const Function* function = nullptr;
  const Node* parent = nullptr;
  Nodes children;
  /// Each is also a child.
  const Node *condition = nullptr, *body = nullptr, *otherwise = nullptr, *object = nullptr;
  Nodes arguments;
  const Variable* variable = nullptr;
  const Function* callee = nullptr;  ///< Only if it is the user's.
};

struct Function {
  std::string name;
  const File* file = nullptr;
  const Node* body = nullptr;
  std::vector<const Variable*> parameters;
  /// The offset of `)`. It is 0 if one more parameter could break a prototype, an override or the choice of an
  /// overload.
  unsigned parametersEnd = 0;
  std::vector<const Function*> instances;  ///< All that have its text, itself among them.
  bool runsOnHost = false;
  bool hasUnseenCallers = false;  ///< Other files may call it, or a pointer may.
  bool isKernel = false;
  bool isInstance = false;  ///< Of a template, so that a resolved type is not what the source may say.
};

struct Tree {
  std::deque<File> files;
  std::deque<Function> functions;
  std::deque<Variable> variables;
  std::deque<Node> nodes;

  /// The innermost node there: in any instance of its function, or in the one with that number, counted round.
  const Node* nodeAt(const Location& at, std::optional<size_t> instance = {}) const;
  void markSync(const Location& at, Sync sync);
};

inline const Node* initializerOf(const Variable& variable) {
  return variable.declarator ? variable.declarator->body : nullptr;
}

/// `root` and all under it, in the order of the source.
Nodes nodesUnder(const Node& root);
Nodes nodesUnder(const Node& root, Kind kind);
/// The same, with the bodies of the user's functions that it calls.
Nodes nodesRunBy(const Node& root);
bool isWithin(const Node* node, const Node* ancestor);
/// The nearest such node, from `node` itself outwards.
const Node* enclosing(const Node* node, std::initializer_list<Kind> kinds);
/// The child of `ancestor` that holds `node`.
const Node* childToward(const Node& ancestor, const Node& node);
/// The innermost statement round `node` that is not a part of a macro.
const Node* statementOf(const Node& node);
/// The statements of a block, or else the one statement.
Nodes statementsOf(const Node* body);
/// The loop, switch, label or function body that a jump leaves or goes to.
const Node* targetOf(const Node& jump);
bool isJump(const Node& node);
/// The operands of a chain of `&&` or of `||`.
Nodes operandsOf(const Node& chain, std::string_view op);

}  // namespace warpsafe::repair
