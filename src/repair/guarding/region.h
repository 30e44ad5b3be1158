#pragma once

#include "repair/syntax/effects.h"
#include "repair/syntax/refusal.h"

namespace warpsafe::repair {

/// Statements that some threads skip, and that all are now to pass through. Those threads are called idle.
struct Region {
  Nodes statements;
  Sync scope = Sync::Block;      ///< The narrowest call that all must make.
  const Node* branch = nullptr;  ///< An `if` to take apart, whatever its condition looks like.
  Nodes jumps;                   ///< These make a thread idle, in place of leaving.
  Nodes tests;  ///< The conditions that make a thread idle, besides those of the branches that are taken apart.
  /// It is the body of a helper, and what makes a thread idle is known only to the callers.
  bool hasUnknownTests = false;
  /// The flags of a loop's condition, which an idle thread must leave as they are.
  std::vector<const Variable*> frozen;
  /// Idle threads load their share of shared memory. Otherwise they only wait.
  bool sharesLoads = false;
  /// A thread is idle because it is through with a loop, and not because it has no item to work on.
  bool isFinished = false;
  /// An idle thread does nothing after the region, so its variables may change.
  bool endsKernel = false;

  bool holdsCollective(const Node& node) const { return effectsOf(node).sync >= scope; }
  bool contains(const Node* node) const {
    for (const Node* statement : statements)
      if (isWithin(node, statement)) return true;
    return false;
  }
};

}  // namespace warpsafe::repair
