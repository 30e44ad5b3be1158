#include "repair/syntax/tree.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "report/lines.h"

namespace warpsafe::repair {
namespace {

size_t offsetOf(const File& file, const Location& at) {
  llvm::StringRef rest = file.text;
  for (unsigned line = 1; line < at.line && !rest.empty(); ++line) takeLine(rest);
  return rest.empty() ? std::string::npos : file.text.size() - rest.size() + std::max(at.column, 1U) - 1;
}

const File* fileOf(const Tree& tree, const Location& at) {
  const auto file = std::ranges::find(tree.files, at.file, &File::path);
  return file == tree.files.end() ? nullptr : &*file;
}

void gather(const Node& node, Nodes& all) {
  all.push_back(&node);
  for (const Node* child : node.children) gather(*child, all);
}

}  // namespace

const Node* Tree::nodeAt(const Location& at, std::optional<size_t> instance) const {
  const File* file = fileOf(*this, at);
  if (!file) return nullptr;
  const size_t offset = offsetOf(*file, at);
  // The parts of a macro share one range. A finding is about the part that synchronizes, calls or branches.
  const auto rank = [](const Node& node) {
    return std::tuple(node.end - node.begin, node.sync == Sync::None, !node.callee, node.kind != Kind::If);
  };
  const Node* best = nullptr;
  for (const Node& node : nodes) {
    if (node.function->file != file || offset < node.begin || offset >= node.end) continue;
    const std::vector<const Function*>& instances = node.function->instances;
    if (instance && instances[*instance % instances.size()] != node.function) continue;
    const bool isAnchor = node.anchor == offset, wasAnchor = best && best->anchor == offset;
    const bool isCall = node.kind == Kind::Call, wasCall = best && best->kind == Kind::Call;
    if (!best || std::tuple(!isAnchor, !(isAnchor && isCall), rank(node)) <
                     std::tuple(!wasAnchor, !(wasAnchor && wasCall), rank(*best)))
      best = &node;
  }
  return best;
}

void Tree::markSync(const Location& at, Sync sync) {
  const File* file = fileOf(*this, at);
  if (!file) return;
  const size_t offset = offsetOf(*file, at);
  for (Node& node : nodes) {
    if (node.anchor != offset || node.function->file != file || node.callee) continue;
    const auto isNamed = [&](const char* part) { return node.name.find(part) != std::string::npos; };
    const bool canBe = node.kind == Kind::Call || node.name == "asm";
    // All the calls in a macro stand at one place.
    const auto parts = {"sync", "shfl", "educe", "Sum", "Scan", "asm"};
    if (!canBe || (node.isMacro && std::ranges::none_of(parts, isNamed))) continue;
    node.sync = node.name.ends_with("_sync") && !isNamed("barrier") ? Sync::Warp : std::max(node.sync, sync);
  }
}

Nodes nodesUnder(const Node& root) {
  Nodes all;
  gather(root, all);
  return all;
}

Nodes nodesUnder(const Node& root, Kind kind) {
  Nodes all = nodesUnder(root);
  std::erase_if(all, [&](const Node* node) { return node->kind != kind; });
  return all;
}

Nodes nodesRunBy(const Node& root) {
  Nodes all = nodesUnder(root);
  std::set<const Function*> seen;
  for (size_t next = 0; next < all.size(); ++next)
    if (const Function* callee = all[next]->callee; callee && callee->body && seen.insert(callee).second)
      gather(*callee->body, all);
  return all;
}

bool isWithin(const Node* node, const Node* ancestor) {
  while (node && node != ancestor) node = node->parent;
  return node != nullptr;
}

const Node* enclosing(const Node* node, std::initializer_list<Kind> kinds) {
  while (node && std::ranges::find(kinds, node->kind) == kinds.end()) node = node->parent;
  return node;
}

const Node* childToward(const Node& ancestor, const Node& node) {
  const Node* child = &node;
  while (child && child->parent != &ancestor) child = child->parent;
  return child;
}

const Node* statementOf(const Node& node) {
  const Node* statement = &node;
  while (statement->parent && !statement->isStatement) statement = statement->parent;
  return statement;
}

Nodes statementsOf(const Node* body) {
  if (!body) return {};
  return body->kind == Kind::Block && !body->isMacro ? body->children : Nodes{body};
}

const Node* targetOf(const Node& jump) {
  if (jump.kind == Kind::Break) return enclosing(&jump, {Kind::Loop, Kind::Switch});
  if (jump.kind == Kind::Continue) return enclosing(&jump, {Kind::Loop});
  if (jump.kind == Kind::Goto)
    for (const Node* label : nodesUnder(*jump.function->body, Kind::Label))
      if (label->name == jump.name) return label;
  return jump.function->body;
}

bool isJump(const Node& node) { return node.kind >= Kind::Break && node.kind <= Kind::Goto; }

Nodes operandsOf(const Node& chain, std::string_view op) {
  if (chain.kind != Kind::Binary || chain.name != op || chain.isMacro) return {&chain};
  Nodes operands = operandsOf(*chain.children[0], op);
  for (const Node* operand : operandsOf(*chain.children[1], op)) operands.push_back(operand);
  return operands;
}

}  // namespace warpsafe::repair
