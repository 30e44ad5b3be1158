#include "repair/guarding/hoist.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "repair/syntax/effects.h"

namespace warpsafe::repair {
namespace {

/// As the source spells it, less the `const` of the variable itself.
std::optional<std::string> spelledType(const Node& declaration) {
  const Node& first = *declaration.children[0];
  llvm::StringRef type = llvm::StringRef(declaration.function->file->text).slice(declaration.begin, first.begin).trim();
  if (!type.consume_back("const") && first.variable->type != Type::Pointer) type.consume_front("const ");
  if (type.empty() || type.contains('\n')) return std::nullopt;
  if (!mentions(type, "auto")) return type.trim().str();
  return declaration.function->isInstance ? std::nullopt : std::optional(first.variable->typeName);
}

/// The variables that an arm declares at its own level.
std::vector<const Variable*> declaredBy(const Node& branch) {
  std::vector<const Variable*> variables;
  for (const Node* statement : statementsOf(branch.body) + statementsOf(branch.otherwise))
    for (const Node* child : statement->children)
      if (child->kind == Kind::Declarator && statement->kind == Kind::Declaration) variables.push_back(child->variable);
  return variables;
}

}  // namespace

std::optional<Hoisted> hoisted(const Node& declaration, const Edits& edits) {
  if (declaration.isMacro || declaration.children.empty() || declaration.children[0]->kind != Kind::Declarator)
    return std::nullopt;
  const std::optional<std::string> type = spelledType(declaration);
  Hoisted result;
  std::string declarators;
  for (const Node* declarator : declaration.children) {
    const Variable* variable = declarator->variable;
    if (!type || !variable || variable->isReference || !variable->isTrivial || variable->type == Type::Array ||
        variable->home != Variable::Home::Local || (variable->type == Type::Pointer && declaration.children.size() > 1))
      return std::nullopt;
    declarators += (declarators.empty() ? "" : ", ") + variable->name;
    declarators += variable->type == Type::Record    ? "{}"
                   : variable->type == Type::Pointer ? " = nullptr"
                   : variable->type == Type::Bool    ? " = false"
                                                     : " = 0";
    if (declarator->name == "=" && declarator->body)
      result.assignments += linesIn(*declarator, textOf(*declarator, edits) + ";");
    else if (declarator->body && declarator->end > declarator->begin + variable->name.size())
      return std::nullopt;
  }
  const std::string_view source = declaration.function->file->text;
  const bool hasSpace = !type->ends_with("*") || source[declaration.children[0]->begin - 1] == ' ';
  result.declarations = line(*type + (hasSpace ? " " : "") + declarators + ";");
  return result;
}

bool isHarmless(const Node& statement) {
  const Effects effects = effectsOf(statement);
  const auto mayTrap = [](const Node* part) {
    const bool divides = part->kind == Kind::Binary && part->name.find_first_of("/%") == 0;
    return part->callee ||
           (divides && part->children[1]->kind != Kind::Constant && part->children[1]->kind != Kind::Coordinate);
  };
  return statement.kind == Kind::Declaration && effects.isPure() && !effects.readsMemory() &&
         llvm::none_of(nodesUnder(statement), mayTrap);
}

bool isConstant(const Node& declaration) {
  return isHarmless(declaration) && nodesUnder(declaration, Kind::Variable).empty();
}

bool hidesName(const Node& branch) {
  return llvm::any_of(declaredBy(branch), [&](const Variable* own) {
    const auto isOuterNamesake = [&](const Node* use) {
      return use->name == own->name && !isWithin(use->variable->declarator, &branch);
    };
    return llvm::any_of(nodesUnder(branch, Kind::Variable), isOuterNamesake) ||
           (own->declarator->begin > branch.condition->end && mentions(textOf(*branch.condition), own->name));
  });
}

bool clashesOutside(const Node& branch, const Code& code) {
  const Node& block = *branch.parent;
  const std::string_view text = branch.function->file->text;
  const auto isAtTop = [&](const std::string& name) {
    return llvm::any_of(code, [&](const Line& each) {
      return !each.isFixed && !each.text.starts_with(" ") && !each.text.starts_with("\t") &&
             !each.text.starts_with("if (") && mentions(each.text, name);
    });
  };
  return llvm::any_of(nodesUnder(branch, Kind::Declarator), [&](const Node* declarator) {
    const std::string& name = declarator->variable->name;
    const auto isNamesake = [&](const Node* other) {
      return other->variable->name == name && other->parent->parent == &block;
    };
    const bool isParameter =
        llvm::any_of(branch.function->parameters, [&](const Variable* each) { return each->name == name; });
    return declarator->parent->isStatement && isAtTop(name) &&
           (isParameter || mentions(text.substr(branch.end, block.end - branch.end), name) ||
            llvm::any_of(nodesUnder(block, Kind::Declarator), isNamesake));
  });
}

std::string typeNameOf(const Node& value) {
  return value.function->isInstance || value.type == Type::Record ||
                 value.typeName.find_first_of(":<") != std::string::npos
             ? "auto"
             : value.typeName;
}

}  // namespace warpsafe::repair
