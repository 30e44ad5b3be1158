#include "repair/syntax/read_tree.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/compile.h"
#include "frontend/user_sources.h"
#include "repair/patch.h"
#include "repair/syntax/spelled_type.h"
#include "repair/syntax/traits.h"
#include "report/paths.h"

namespace warpsafe::repair {
namespace {

using clang::dyn_cast;
using clang::Expr;
using clang::isa;
using clang::QualType;
using clang::SourceLocation;
using clang::Stmt;

Type typeOf(QualType type) {
  type = type.getNonReferenceType();
  return type->isVoidType()      ? Type::Void
         : type->isBooleanType() ? Type::Bool
         : type->isPointerType() ? Type::Pointer
         : type->isArrayType()   ? Type::Array
         : type->isScalarType()  ? Type::Number
                                 : Type::Record;
}

bool isCoordinate(const clang::VarDecl& variable) {
  return !variable.isLocalVarDeclOrParm() && variable.getIdentifier() &&
         llvm::is_contained({"threadIdx", "blockIdx", "blockDim", "gridDim"}, variable.getName());
}

double roughly(llvm::APFloat value) {
  bool isRounded = false;
  value.convert(llvm::APFloat::IEEEdouble(), llvm::RoundingMode::TowardZero, &isRounded);
  return value.convertToDouble();
}

class Reader {
 public:
  Reader(const Compiled& compiled, const Unit& unit, Tree& tree)
      : compiled_(compiled), ast_(compiled.ast), sources_(ast_.getSourceManager()), unit_(unit), tree_(tree) {}

  void findKernels(const clang::Decl& declaration) {
    if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) {
      if (function->hasAttr<clang::CUDAGlobalAttr>()) read(*function);
    } else if (const auto* pattern = dyn_cast<clang::FunctionTemplateDecl>(&declaration)) {
      for (const clang::FunctionDecl* instance : pattern->specializations()) findKernels(*instance);
    } else if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration) &&
               compiled_.userSources.contains(declaration.getLocation())) {
      for (const clang::Decl* inner : cast<clang::DeclContext>(declaration).decls()) findKernels(*inner);
    }
  }

 private:
  Function* read(const clang::FunctionDecl& declaration) {
    const clang::FunctionDecl* definition = nullptr;
    if (!declaration.hasBody(definition) || definition->isDependentContext() || definition->isImplicit())
      return nullptr;
    if (const auto known = functions_.find(definition); known != functions_.end()) return known->second;
    const Stmt* body = definition->getBody();
    const File* file = body ? fileAt(body->getBeginLoc()) : nullptr;
    if (!file) return nullptr;
    Function& function = *(functions_[definition] = &tree_.functions.emplace_back());
    function.name = definition->getNameAsString();
    function.file = file;
    function.isKernel = definition->hasAttr<clang::CUDAGlobalAttr>();
    function.isInstance = definition->isTemplateInstantiation() || (current_ && isLambdaOfInstance(*definition));
    function.runsOnHost = runsOnHost(*definition);
    const bool isLinked = unit_.flags.relocatable && definition->isExternallyVisible() && !definition->isInlined();
    function.hasUnseenCallers = isLinked || file->path != unit_.path;
    if (const auto type = definition->getFunctionTypeLoc();
        type && type.getRParenLoc().isFileID() && !isLinked && ownsItsSignature(*definition))
      function.parametersEnd = beginOf(type.getRParenLoc());
    const llvm::SaveAndRestore caller(current_, &function);
    const llvm::SaveAndRestore callersSource(definition_, definition);
    for (const clang::ParmVarDecl* parameter : definition->parameters())
      function.parameters.push_back(&variableOf(*parameter));
    function.body = statement(body, nullptr, beginOf(body->getBeginLoc()));
    return &function;
  }

  static bool isLambdaOfInstance(const clang::FunctionDecl& function) {
    const auto* outer = dyn_cast_or_null<clang::FunctionDecl>(function.getParentFunctionOrMethod());
    return outer && outer->isTemplateInstantiation();
  }

  const File* fileAt(SourceLocation location) {
    if (!compiled_.userSources.contains(location)) return nullptr;
    const std::string path = absolutePath(sources_.getFilename(sources_.getExpansionLoc(location)));
    for (const File& file : tree_.files)
      if (file.path == path) return &file;
    const std::optional<std::string> text = textOf(path, unit_.overlay);
    return text ? &tree_.files.emplace_back(File{path, *text}) : nullptr;
  }

  Variable& variableOf(const clang::VarDecl& declaration) {
    Variable*& known = variables_[declaration.getCanonicalDecl()];
    if (known) return *known;
    Variable& variable = *(known = &tree_.variables.emplace_back());
    const QualType type = declaration.getType();
    const auto* parameter = dyn_cast<clang::ParmVarDecl>(&declaration);
    variable.name = declaration.getNameAsString();
    variable.home = declaration.hasAttr<clang::CUDASharedAttr>() ? Variable::Home::Shared
                    : parameter                                  ? Variable::Home::Parameter
                    : declaration.hasLocalStorage()              ? Variable::Home::Local
                                                                 : Variable::Home::Global;
    variable.type = typeOf(type);
    variable.spelledType = spelledTypeOf(declaration, *definition_, compiled_.userSources);
    variable.isReference = type->isReferenceType();
    variable.isTrivial = mayBeAssignedLater(declaration);
    variable.hasDestructor = declaration.hasLocalStorage() && endsWithDestructor(declaration);
    if (const clang::ConstantArrayType* array = ast_.getAsConstantArrayType(type))
      variable.length = array->getSExtSize();
    variable.hasDefault = parameter && parameter->hasDefaultArg();
    variable.function = current_;
    return variable;
  }

  bool isUsers(const clang::Decl* declaration) const {
    // Clang declares a built-in function where it is first used.
    if (const auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(declaration);
        function && function->isImplicit() && function->getBuiltinID())
      return false;
    return declaration && compiled_.userSources.contains(declaration->getLocation());
  }

  unsigned beginOf(SourceLocation location) const { return sources_.getFileOffset(sources_.getExpansionLoc(location)); }

  unsigned endOf(SourceLocation location) const {
    const SourceLocation last = sources_.getExpansionRange(location).getEnd();
    return sources_.getFileOffset(last) + clang::Lexer::MeasureTokenLength(last, sources_, ast_.getLangOpts());
  }

  void place(Node& node, clang::SourceRange range) const {
    const auto [first, last] = std::pair(range.getBegin(), range.getEnd());
    const size_t size = current_->file->text.size();
    if (range.isInvalid() || beginOf(first) > endOf(last) || endOf(last) > size) {
      node.begin = node.end = node.parent ? node.parent->begin : 0;
      node.isExact = false;
      return;
    }
    node.begin = beginOf(first);
    node.end = endOf(last);
    node.isExact = (first.isFileID() || clang::Lexer::isAtStartOfMacroExpansion(first, sources_, ast_.getLangOpts())) &&
                   (last.isFileID() || clang::Lexer::isAtEndOfMacroExpansion(last, sources_, ast_.getLangOpts()));
    node.isMacro = first.isMacroID() && last.isMacroID() && beginOf(first) == beginOf(last);
  }

  Node& make(Kind kind, clang::SourceRange range, Node* parent) {
    Node& node = tree_.nodes.emplace_back();
    node.kind = kind;
    node.function = current_;
    node.parent = parent;
    if (parent) parent->children.push_back(&node);
    place(node, range);
    node.anchor = node.begin;
    return node;
  }

  Node* statement(const Stmt* source, Node* parent, unsigned lead) {
    if (!source) return nullptr;
    while (const auto* attributed = dyn_cast<clang::AttributedStmt>(source)) source = attributed->getSubStmt();
    Node& node = isa<Expr>(source) ? *expression(cast<Expr>(source), parent) : control(*source, parent);
    if (!isa<clang::CompoundStmt, clang::SwitchCase, clang::LabelStmt>(source) || node.isMacro) {
      const bool isExact = node.isExact;
      if (isa<Expr>(source)) place(node, source->getSourceRange());
      node.isExact &= isExact;
      if (!node.children.empty()) node.end = std::max(node.end, node.children.back()->end);
      takeSemicolon(node, source->getEndLoc());
    }
    node.lead = lead;
    node.isStatement = !parent || (parent->isStatement && !parent->isMacro && lead <= node.begin);
    return &node;
  }

  void takeSemicolon(Node& node, SourceLocation last) const {
    if (node.end == 0 || node.end != endOf(last) || current_->file->text[node.end - 1] == ';') return;
    const auto next =
        clang::Lexer::findNextToken(sources_.getExpansionRange(last).getEnd(), sources_, ast_.getLangOpts());
    if (next && next->is(clang::tok::semi)) node.end = endOf(next->getLocation());
  }

  /// Adds a statement to a block, after the labels that mark it.
  void append(const Stmt* source, Node& block) {
    if (isa<clang::NullStmt>(source)) return;
    const unsigned lead = block.children.empty() ? block.begin + 1 : block.children.back()->end;
    const auto* label = dyn_cast<clang::LabelStmt>(source);
    const auto* choice = dyn_cast<clang::SwitchCase>(source);
    if (!label && !choice) {
      statement(source, &block, lead);
      return;
    }
    Node& mark = make(label ? Kind::Label : Kind::Case,
                      {source->getBeginLoc(), label ? source->getBeginLoc() : choice->getColonLoc()}, &block);
    mark.lead = lead;
    if (label) {
      mark.name = label->getName();
      if (!mark.isMacro) mark.end = current_->file->text.find(':', mark.end) + 1;
    } else if (const auto* valued = dyn_cast<clang::CaseStmt>(choice); valued && !valued->caseStmtIsGNURange()) {
      mark.condition = expression(valued->getLHS(), &mark);
    }
    append(label ? label->getSubStmt() : choice->getSubStmt(), block);
  }

  /// Statements that come from one use of a macro can only be moved together.
  void groupMacros(Node& block) {
    Nodes grouped;
    for (const Node* child : block.children) {
      if (grouped.empty() || child->begin >= grouped.back()->end) {
        grouped.push_back(child);
        continue;
      }
      Node& group = tree_.nodes.emplace_back();
      group = {.kind = Kind::Block, .begin = grouped.back()->begin, .end = std::max(child->end, grouped.back()->end)};
      group.lead = grouped.back()->lead;
      group.isMacro = true;
      group.isStatement = block.isStatement;
      group.function = current_;
      group.parent = &block;
      group.children = {grouped.back(), child};
      for (const Node* part : nodesUnder(group))
        if (part != &group) const_cast<Node*>(part)->isStatement = false;
      for (const Node* part : group.children) const_cast<Node*>(part)->parent = &group;
      grouped.back() = &group;
    }
    block.children = std::move(grouped);
  }

  Node& control(const Stmt& source, Node* parent) {
    Node& node = make(Kind::Opaque, source.getSourceRange(), parent);
    node.isStatement = !parent || (parent->isStatement && !parent->isMacro);
    if (const auto* block = dyn_cast<clang::CompoundStmt>(&source)) {
      node.kind = Kind::Block;
      for (const Stmt* child : block->body()) append(child, node);
      if (!node.isMacro) groupMacros(node);
    } else if (const auto* branch = dyn_cast<clang::IfStmt>(&source)) {
      readBranch(*branch, node);
    } else if (const auto* loop = dyn_cast<clang::ForStmt>(&source); loop && !loop->getConditionVariable()) {
      node.kind = Kind::Loop;
      node.name = "for";
      if (Node* first = statement(loop->getInit(), &node, node.end)) first->isStatement = false;
      node.condition = expression(loop->getCond(), &node);
      expression(loop->getInc(), &node);
      node.body = statement(loop->getBody(), &node, endOf(loop->getRParenLoc()));
    } else if (const auto* loop = dyn_cast<clang::WhileStmt>(&source); loop && !loop->getConditionVariable()) {
      node.kind = Kind::Loop;
      node.name = "while";
      node.condition = expression(loop->getCond(), &node);
      node.body = statement(loop->getBody(), &node, endOf(loop->getRParenLoc()));
    } else if (const auto* loop = dyn_cast<clang::DoStmt>(&source)) {
      node.kind = Kind::Loop;
      node.name = "do";
      node.body = statement(loop->getBody(), &node, endOf(loop->getDoLoc()));
      node.condition = expression(loop->getCond(), &node);
    } else if (const auto* loop = dyn_cast<clang::CXXForRangeStmt>(&source)) {
      node.kind = Kind::Loop;
      expression(loop->getRangeInit(), &make(Kind::Opaque, loop->getRangeInit()->getSourceRange(), &node));
      node.body = statement(loop->getBody(), &node, endOf(loop->getRParenLoc()));
    } else if (const auto* choice = dyn_cast<clang::SwitchStmt>(&source);
               choice && !choice->getInit() && !choice->getConditionVariable()) {
      node.kind = Kind::Switch;
      node.condition = expression(choice->getCond(), &node);
      node.body = statement(choice->getBody(), &node, endOf(choice->getRParenLoc()));
    } else if (const auto* declaration = dyn_cast<clang::DeclStmt>(&source)) {
      readDeclaration(*declaration, node);
    } else {
      node.kind = isa<clang::BreakStmt>(source)      ? Kind::Break
                  : isa<clang::ContinueStmt>(source) ? Kind::Continue
                  : isa<clang::ReturnStmt>(source)   ? Kind::Return
                  : isa<clang::GotoStmt>(source)     ? Kind::Goto
                  : isa<clang::NullStmt>(source)     ? Kind::Other
                                                     : Kind::Opaque;
      if (const auto* jump = dyn_cast<clang::GotoStmt>(&source)) node.name = jump->getLabel()->getName();
      if (const auto* code = dyn_cast<clang::AsmStmt>(&source)) {
        node.name = "asm";
        node.scope = code->generateAsmString(ast_);
        // It is more than a barrier if it gives a value, or names an address.
        if (code->getNumOutputs() > 0 || node.scope.find('[') != std::string::npos) node.type = Type::Number;
      }
      readChildren(source, node);
    }
    return node;
  }

  void readBranch(const clang::IfStmt& branch, Node& node) {
    node.kind = Kind::If;
    // An instance lacks the arm that it discards, and what the header declares cannot be taken out of it.
    if (branch.isConstexpr() || branch.getInit() || branch.getConditionVariable()) {
      node.name = branch.isConstexpr() && !branch.getInit() && !branch.getElse() ? "constexpr" : "whole";
      Node& header = make(Kind::Opaque, branch.getIfLoc(), &node);
      statement(branch.getInit(), &header, node.end);
      statement(branch.getConditionVariableDeclStmt(), &header, node.end);
    }
    node.condition = expression(branch.getCond(), &node);
    node.body = statement(branch.getThen(), &node, endOf(branch.getRParenLoc()));
    if (branch.getElse()) node.otherwise = statement(branch.getElse(), &node, endOf(branch.getElseLoc()));
  }

  void readDeclaration(const clang::DeclStmt& statement, Node& node) {
    node.kind = Kind::Declaration;
    for (const clang::Decl* declaration : statement.decls()) {
      const auto* source = dyn_cast<clang::VarDecl>(declaration);
      if (!source) continue;
      Node& declarator = make(Kind::Declarator, {source->getLocation(), source->getEndLoc()}, &node);
      Variable& variable = variableOf(*source);
      declarator.variable = &variable;
      variable.declarator = &declarator;
      if (source->getInitStyle() == clang::VarDecl::CInit) declarator.name = "=";
      if (isa<clang::DecompositionDecl>(source) || variable.hasDestructor) {
        make(Kind::Opaque, source->getLocation(), &node);
        readDestructor(source->getType());
      }
      if (variable.home == Variable::Home::Local) declarator.body = expression(source->getInit(), &declarator);
    }
  }

  /// No node calls it, but what it passes to helpers must be known.
  void readDestructor(QualType type) {
    if (const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl(); record && record->getDestructor())
      read(*record->getDestructor());
  }

  void readChildren(const Stmt& source, Node& node) {
    for (const Stmt* child : source.children()) {
      if (const auto* value = dyn_cast_or_null<Expr>(child))
        expression(value, &node);
      else
        statement(child, &node, node.end);
    }
  }

  const Expr* bare(const Expr* source) const {
    for (const Expr* last = nullptr; source != last;) {
      last = source;
      if (isa<clang::SubstNonTypeTemplateParmExpr>(source)) break;
      if (const auto* parens = dyn_cast<clang::ParenExpr>(source)) source = parens->getSubExpr();
      source = source->IgnoreImplicit();
      const auto* copy = dyn_cast<clang::CXXConstructExpr>(source);
      if (copy && copy->getNumArgs() == 1 && copy->getConstructor()->isCopyOrMoveConstructor() &&
          (copy->getConstructor()->isTrivial() || !isUsers(copy->getConstructor())))
        source = copy->getArg(0);
    }
    return source;
  }

  Node* expression(const Expr* written, Node* parent) {
    if (!written) return nullptr;
    const Expr& source = *bare(written);
    Node& node = make(Kind::Other, source.getSourceRange(), parent);
    if (!node.isExact) place(node, written->getSourceRange());  // A macro's parentheses.
    if (source.getExprLoc().isValid()) node.anchor = beginOf(source.getExprLoc());
    node.type = typeOf(source.getType());
    node.isBound = written->isGLValue();
    node.isInteger = source.getType()->isIntegralOrEnumerationType();
    node.isVolatile = source.getType().isVolatileQualified();
    if (const clang::CXXRecordDecl* record = source.getType()->getAsCXXRecordDecl()) {
      node.className = record->getNameAsString();
      node.holdsAddress = holdsAddress(*record);
    }
    if (!readConstant(*written, node)) readOperation(source, node);
    // A temporary whose destructor may do anything.
    if (node.type == Type::Record && source.isPRValue() && source.getType().isDestructedType())
      make(Kind::Opaque, source.getSourceRange(), &node);
    if (node.kind == Kind::Call || node.kind == Kind::Assign || node.name == "/")
      node.spelledType = spelledTypeOf(source, *definition_, compiled_.userSources);
    return &node;
  }

  bool readConstant(const Expr& source, Node& node) {
    Expr::EvalResult result;
    if ((node.type != Type::Number && node.type != Type::Bool) || source.isValueDependent() ||
        !source.EvaluateAsRValue(result, ast_) || result.HasSideEffects)
      return false;
    // A local constant has a place and a scope, which a rewrite must respect.
    const auto* name = dyn_cast<clang::DeclRefExpr>(bare(&source));
    if (name && name->getDecl()->getParentFunctionOrMethod()) readReference(*name, node);
    // What is constant in this build or instance alone still has to be read, for the sake of the others.
    if (skipsAnOperand(*bare(&source), ast_)) return false;
    node.kind = Kind::Constant;
    node.isLiteral = isLiteral(source);
    node.constants = namesIn(source);
    if (result.Val.isInt()) node.value = result.Val.getInt().tryExtValue();
    if (result.Val.isInt()) node.number = result.Val.getInt().roundToDouble(result.Val.getInt().isSigned());
    if (result.Val.isFloat() && result.Val.getFloat().isZero()) node.value = 0;
    if (result.Val.isFloat()) node.number = roughly(result.Val.getFloat());
    return true;
  }

  void readOperation(const Expr& source, Node& node) {
    const auto* overloaded = dyn_cast<clang::CXXOperatorCallExpr>(&source);
    if (const auto* reference = dyn_cast<clang::DeclRefExpr>(&source)) return readReference(*reference, node);
    if (const auto* property = dyn_cast<clang::PseudoObjectExpr>(&source)) return readProperty(*property, node);
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&source)) return readLambda(*lambda, node);
    if (isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXDefaultArgExpr>(source)) return;
    if (overloaded && assignsLikeANumber(*overloaded)) {
      node.kind = Kind::Assign;
      node.name = getOperatorSpelling(overloaded->getOperator());
      for (const Expr* operand : overloaded->arguments()) expression(operand, &node);
      return;
    }
    if (const auto* call = dyn_cast<clang::CallExpr>(&source)) return readCall(*call, node);
    if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&source))
      return readConstruction(*construction, node);
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(&source); binary && !binary->isPtrMemOp()) {
      node.kind = binary->isAssignmentOp() ? Kind::Assign : Kind::Binary;
      node.name = binary->getOpcodeStr();
      node.comparesIntegers =
          binary->isRelationalOp() && isAlwaysInteger(*binary->getLHS()) && isAlwaysInteger(*binary->getRHS());
    } else if (const auto* unary = dyn_cast<clang::UnaryOperator>(&source)) {
      node.name = clang::UnaryOperator::getOpcodeStr(unary->getOpcode());
      node.kind = unary->isIncrementDecrementOp() ? Kind::Assign : node.name == "*" ? Kind::Access : Kind::Unary;
    } else if (const auto* member = dyn_cast<clang::MemberExpr>(&source)) {
      node.kind = member->isArrow() ? Kind::Access : Kind::Member;
      node.name = member->getMemberDecl()->getNameAsString();
    } else if (isa<clang::ArraySubscriptExpr>(source)) {
      node.kind = Kind::Access;
    } else if (isa<clang::ConditionalOperator>(source)) {
      node.kind = Kind::Select;
    } else if (!onlyEvaluatesOperands(source)) {
      node.kind = Kind::Opaque;
    }
    readChildren(source, node);
    if (node.kind == Kind::Select) node.condition = node.children[0];
  }

  bool isAlwaysInteger(const Expr& value) const {
    return value.getType()->isIntegerType() &&
           (value.isEvaluatable(ast_) || spelledTypeOf(value, *definition_, compiled_.userSources).isFixed);
  }

  void readLambda(const clang::LambdaExpr& lambda, Node& node) {
    for (const clang::LambdaCapture& capture : lambda.explicit_captures())
      if (lambda.isInitCapture(&capture)) expression(cast<clang::VarDecl>(capture.getCapturedVar())->getInit(), &node);
    read(*lambda.getCallOperator());
  }

  void readConstruction(const clang::CXXConstructExpr& construction, Node& node) {
    for (const Expr* each : construction.arguments())
      if (!isa<clang::CXXDefaultArgExpr>(each)) node.arguments.push_back(argument(each, node));
    const clang::CXXConstructorDecl& constructor = *construction.getConstructor();
    if (constructor.isTrivial() || !isUsers(&constructor)) return;
    // The tree does not hold the initializers of its members.
    if (!construction.isEvaluatable(ast_)) node.kind = Kind::Opaque;
    link(node, read(constructor));
  }

  static void link(Node& call, const Function* callee) {
    call.callee = callee;
    if (!callee) return;
    for (const auto [parameter, value] : llvm::zip(callee->parameters, call.arguments))
      const_cast<Variable*>(parameter)->arguments.push_back(value);
  }

  void readReference(const clang::DeclRefExpr& reference, Node& node) {
    const clang::ValueDecl* target = reference.getDecl();
    if (const auto* pointedTo = dyn_cast<clang::FunctionDecl>(target))
      if (Function* function = read(*pointedTo)) function->hasUnseenCallers = true;
    if (const auto* binding = dyn_cast<clang::BindingDecl>(target)) target = binding->getDecomposedDecl();
    const auto* declaration = dyn_cast_or_null<clang::VarDecl>(target);
    if (!declaration) return;
    node.name = declaration->getNameAsString();
    node.kind = isCoordinate(*declaration) ? Kind::Coordinate : Kind::Variable;
    if (node.kind == Kind::Coordinate) return;
    node.variable = &variableOf(*declaration);
    variableOf(*declaration).uses.push_back(&node);
  }

  void readProperty(const clang::PseudoObjectExpr& source, Node& node) const {
    const auto* property = dyn_cast<clang::MSPropertyRefExpr>(source.getSyntacticForm());
    const Expr* base = property ? property->getBaseExpr() : nullptr;
    if (const auto* opaque = dyn_cast_or_null<clang::OpaqueValueExpr>(base)) base = opaque->getSourceExpr();
    const auto* reference = base ? dyn_cast<clang::DeclRefExpr>(base->IgnoreParenImpCasts()) : nullptr;
    node.kind = reference ? Kind::Coordinate : Kind::Opaque;
    if (reference)
      node.name = reference->getDecl()->getNameAsString() + "." + property->getPropertyDecl()->getNameAsString();
  }

  const Node* argument(const Expr* source, Node& call) {
    Node& node = *expression(source, &call);
    const QualType type = source->getType();
    node.isLent = type->isPointerType() ? !type->getPointeeType().isConstQualified()
                                        : source->isLValue() && !type.isConstQualified();
    return &node;
  }

  void readCall(const clang::CallExpr& call, Node& node) {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(callee);
    node.kind = callee && !callee->isVariadic() && !(method && method->isVirtual()) ? Kind::Call : Kind::Opaque;
    if (callee) node.name = callee->getNameAsString();
    if (callee) node.scope = callee->getQualifiedNameAsString();
    llvm::ArrayRef<const Expr*> arguments(call.getArgs(), call.getNumArgs());
    if (const auto* member = dyn_cast<clang::MemberExpr>(call.getCallee()->IgnoreParenImpCasts())) {
      node.object =
          method && method->isStatic() ? expression(member->getBase(), &node) : argument(member->getBase(), node);
    } else if (method && isa<clang::CXXOperatorCallExpr>(call)) {
      node.object = argument(arguments.consume_front(), node);
    }
    for (const Expr* each : arguments) {
      if (!isa<clang::CXXDefaultArgExpr>(each))
        node.arguments.push_back(argument(each, node));
      else if (isUsers(callee) && !each->isEvaluatable(ast_))
        node.kind = Kind::Opaque;
    }
    link(node, callee ? read(*callee) : nullptr);
    // A builtin is declared where it is first used.
    if (!node.callee && isUsers(callee) && callee->getBuiltinID() == 0) node.kind = Kind::Opaque;
  }

  const Compiled& compiled_;
  clang::ASTContext& ast_;
  const clang::SourceManager& sources_;
  const Unit& unit_;
  Tree& tree_;
  Function* current_ = nullptr;
  const clang::FunctionDecl* definition_ = nullptr;  ///< Of `current_`.
  llvm::DenseMap<const clang::FunctionDecl*, Function*> functions_;
  llvm::DenseMap<const clang::VarDecl*, Variable*> variables_;
};

}  // namespace

void readTree(const Compiled& compiled, const Unit& unit, Tree& tree) {
  Reader reader(compiled, unit, tree);
  for (const clang::Decl* declaration : compiled.declarations) reader.findKernels(*declaration);
  std::map<std::pair<const File*, unsigned>, std::vector<const Function*>> byText;
  for (const Function& function : tree.functions) byText[{function.file, function.body->begin}].push_back(&function);
  for (Function& function : tree.functions) function.instances = byText[{function.file, function.body->begin}];
}

}  // namespace warpsafe::repair
