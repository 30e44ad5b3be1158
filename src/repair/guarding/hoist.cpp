#include "repair/guarding/hoist.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "repair/syntax/understood.h"

namespace warpsafe::repair {
namespace {

/// The type of `auto`, in words that hold for every build and instance.
std::optional<std::string> deducedType(const Node& declaration) {
  const Node& first = *declaration.children[0];
  if (!first.variable->spelledType.text.empty()) return first.variable->spelledType.text;
  // The declaration moves up, past others that its value may name.
  const auto isNamed = [&](const Node* other) {
    return other != &first && other->parent->parent == declaration.parent &&
           refersTo(*first.body, other->variable->name);
  };
  if (!first.body || first.body->kind != Kind::Binary || first.body->name == "," || !first.body->isExact ||
      first.variable->type != Type::Number || llvm::any_of(nodesUnder(*declaration.parent, Kind::Declarator), isNamed))
    return std::nullopt;
  return "decltype(" + textOf(*first.body) + ")";
}

/// Whether an earlier statement of its block means something else by the name of one of its variables.
bool followsNamesake(const Node& declaration) {
  return llvm::any_of(declaration.parent->children, [&](const Node* earlier) {
    return earlier->begin < declaration.begin &&
           llvm::any_of(
               declaration.children,
               [&](const Node* declarator) {
                 return declarator->variable && llvm::any_of(nodesUnder(*earlier), [&](const Node* part) {
                          return part->children.empty() && refersTo(*part, declarator->variable->name) &&
                                 !(part->variable && isWithin(part->variable->declarator, earlier));
                        });
               });
  });
}

/// As the source spells it, less the `const` of the variable itself.
std::optional<std::string> spelledType(const Node& declaration) {
  const Node& first = *declaration.children[0];
  llvm::StringRef type = llvm::StringRef(declaration.function->file->text).slice(declaration.begin, first.begin).trim();
  if (!type.consume_back("const") && first.variable->type != Type::Pointer) type.consume_front("const ");
  if (type.empty() || type.contains('\n')) return std::nullopt;
  return mentions(type, "auto") ? deducedType(declaration) : type.trim().str();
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
  if (declaration.isMacro || declaration.children.empty() || declaration.children[0]->kind != Kind::Declarator ||
      followsNamesake(declaration))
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

bool isHarmlessDeclaration(const Node& statement) {
  return statement.kind == Kind::Declaration && isHarmless(statement);
}

bool isConstant(const Node& declaration) {
  return isHarmlessDeclaration(declaration) && nodesUnder(declaration, Kind::Variable).empty();
}

bool hidesName(const Node& branch, const Nodes& scope) {
  Nodes parts;
  for (const Node* statement : scope) parts += nodesUnder(*statement);
  return llvm::any_of(declaredBy(branch), [&](const Variable* own) {
    const Node* arm = own->declarator->parent->parent;
    return llvm::any_of(parts, [&](const Node* part) {
      if (!part->children.empty() || !refersTo(*part, own->name)) return false;
      // A namesake with a scope of its own elsewhere is not disturbed.
      const Node* declarator = part->variable ? part->variable->declarator : nullptr;
      if (declarator) return part->variable != own && isWithin(arm, declarator->parent->parent);
      return !isWithin(part, arm) || part->begin < own->declarator->begin;
    });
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
  const auto declaresType = [](const Node* declaration) { return declaration->children.empty(); };
  return llvm::any_of(nodesUnder(branch, Kind::Declaration), declaresType) ||
         llvm::any_of(nodesUnder(branch, Kind::Declarator), [&](const Node* declarator) {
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

std::string typeNameOf(const Node& value) { return value.spelledType.text.empty() ? "auto" : value.spelledType.text; }

}  // namespace warpsafe::repair
