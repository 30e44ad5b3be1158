#include "repair/syntax/understood.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "repair/syntax/layout.h"

namespace warpsafe::repair {
namespace {

using llvm::all_of;
using llvm::any_of;
using llvm::StringRef;

bool isNeverZero(const Node& divisor) {
  if (divisor.kind == Kind::Coordinate) return divisor.name.find("Dim.") != std::string::npos;
  return divisor.kind == Kind::Constant && divisor.value != 0;
}

bool isHazard(const Node& part) {
  if (part.kind == Kind::Loop) return true;
  if (part.kind == Kind::Access)
    return part.children.size() == 2 && part.children[1]->kind != Kind::Constant &&
           storageOf(part).space == Space::Local;
  const bool divides = (part.kind == Kind::Binary || part.kind == Kind::Assign) && part.name.find_first_of("/%") == 0;
  return divides && (part.isInteger || !part.spelledType.isFixed) && !isNeverZero(*part.children[1]);
}

/// Whether a call of cooperative groups is on a group of that class.
bool isOnGroup(const Node& call, StringRef group) {
  return StringRef(call.scope).contains("cooperative_groups") && any_of(call.children, [&](const Node* operand) {
           return mentions(StringRef(operand->className).split('<').first, group.str());
         });
}

bool meetsBlock(const Node& call) {
  if (call.name == "asm") return llvm::is_contained({"bar.sync 0;", "barrier.sync 0;"}, call.scope);
  return call.name == "__syncthreads" || (call.name == "sync" && isOnGroup(call, "thread_block"));
}

bool isForWholeGroup(const Node& call) {
  const StringRef name = call.name;
  if (meetsBlock(call) || name.starts_with("__syncthreads_") || name == "__syncwarp") return true;
  if (name.contains("barrier") || name.contains("wait") || name.contains("memcpy")) return false;
  return (name.starts_with("__") && name.ends_with("_sync")) || StringRef(call.scope).starts_with("cub::") ||
         isOnGroup(call, "thread_block_tile") || isOnGroup(call, "thread_block_tile_base") ||
         isOnGroup(call, "__single_warp_thread_block_tile");
}

}  // namespace

bool staysTheSame(const Node& value, const Nodes& statements) {
  const Effects effects = effectsOf(value), between = effectsOf(statements);
  const auto hidesAName = [&](const Node* statement) {
    return any_of(nodesUnder(*statement, Kind::Declarator),
                  [&](const Node* declarator) { return refersTo(value, declarator->variable->name); });
  };
  // Across a barrier, what other threads write counts too.
  const bool othersMayWrite = effects.readsMemory() && between.sync != Sync::None;
  return effects.isPure() && !effects.isVolatile && !othersMayWrite && !between.changesInputOf(effects) &&
         llvm::none_of(statements, hidesAName);
}

Nodes hazardsIn(const Node& code) {
  Nodes parts = nodesRunBy(code);
  std::erase_if(parts, [](const Node* part) { return !isHazard(*part); });
  return parts;
}

bool isHarmless(const Node& code) {
  const Effects effects = effectsOf(code);
  return effects.isPure() && !effects.readsMemory() && hazardsIn(code).empty() &&
         llvm::none_of(nodesRunBy(code), [](const Node* part) { return part->callee && hidesCode(*part->callee); });
}

bool declaresDestructor(const Node& statement) {
  if (statement.kind == Kind::Block && statement.isMacro)
    return any_of(statement.children, [](const Node* part) { return declaresDestructor(*part); });
  return statement.kind == Kind::Declaration &&
         any_of(statement.children, [](const Node* part) { return part->variable && part->variable->hasDestructor; });
}

bool refersTo(const Node& code, const std::string& name) {
  return any_of(nodesUnder(code), [&](const Node* part) {
    const bool isNamed =
        part->kind == Kind::Variable || part->kind == Kind::Call || (part->kind == Kind::Access && !part->name.empty());
    return (isNamed && part->name == name) || llvm::is_contained(part->constants, name);
  });
}

bool hidesCode(const Function& function) {
  return !function.body || hasDirective(*function.body, *function.body) ||
         (function.isInstance &&
          any_of(nodesUnder(*function.body, Kind::If), [](const Node* branch) { return !branch->name.empty(); }));
}

bool mayPoll(const Function& function) {
  const auto looksAgain = [](const Node* part) {
    return part->isVolatile || part->name.starts_with("atomic") || part->name == "load" || part->name == "asm";
  };
  const auto endsOnMemory = [&](const Node* control) {
    const bool mayEndLoop =
        control->kind == Kind::Loop || any_of(nodesUnder(*control), [](const Node* part) { return isJump(*part); });
    if (!control->condition || !mayEndLoop) return false;
    const Origins origins = originsOf(*control->condition);
    return any_of(nodesRunBy(*control->condition) + origins.loads, looksAgain);
  };
  return any_of(nodesRunBy(*function.body), [&](const Node* loop) {
    return loop->kind == Kind::Loop && effectsOf(*loop).sync != Sync::Block && any_of(nodesUnder(*loop), endsOnMemory);
  });
}

bool isForWholeGroups(const Node& code) {
  return all_of(nodesRunBy(code), [](const Node* part) { return part->sync == Sync::None || isForWholeGroup(*part); });
}

bool isBlockBarrier(const Node& statement) {
  Nodes calls = nodesRunBy(statement);
  std::erase_if(calls, [](const Node* part) { return part->sync == Sync::None; });
  return calls.size() == 1 && meetsBlock(*calls[0]) &&
         llvm::none_of(nodesRunBy(statement), [](const Node* part) { return part->condition; });
}

bool areOneBarrier(const Node& a, const Node& b) {
  return (isBlockBarrier(a) && isBlockBarrier(b)) || (isForWholeGroups(a) && textOf(a) == textOf(b));
}

}  // namespace warpsafe::repair
