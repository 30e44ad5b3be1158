#pragma once

#include "repair/syntax/effects.h"
#include "repair/syntax/layout.h"

/// Each rewrite proposes changes that keep what every thread computes. Whether one cures the fault is for a trial to
/// say.
namespace warpsafe::repair {

struct Proposal {
  std::string summary;
  Edits edits;
  /// Another change to the same text, in which the threads that the proposal leaves idle return. If `check` finds a
  /// stale slot in that, the others rely on stores that idle threads skip, and the proposal would compute nonsense.
  Edits probe;
};
using Proposals = std::vector<Proposal>;

/// A node, and then each call on the way to it from the kernel.
using Path = Nodes;

/// A finding, in terms of the tree.
struct Scene {
  Scene(const Tree& tree, const Finding& finding);

  Rule rule;
  Sync scope;                    ///< Who must meet: the block or the warp.
  std::vector<Path> paths;       ///< To the primary label.
  std::vector<Path> rivalPaths;  ///< To the other access of a race.
  Nodes labelled;
  const Node* cause = nullptr;
  const Node* control = nullptr;  ///< The branch, loop or switch at which threads part.
  const Node* site = nullptr;     ///< What they disagree on reaching, in the function of `control`.
};

Proposals mendMask(const Scene& scene);
Proposals unshortenVote(const Scene& scene);
Proposals moveBarrier(const Scene& scene);
Proposals splitBranch(const Scene& scene);
Proposals splitSwitch(const Scene& scene);
Proposals keepThreads(const Scene& scene);
Proposals evenOutLoop(const Scene& scene);
Proposals addBarrier(const Scene& scene);
Proposals splitUpdate(const Scene& scene);
Proposals useAtomic(const Scene& scene);

/// All that apply, the least intrusive first.
Proposals proposalsFor(const Scene& scene);

/// What the user must choose between, where no proposal is made or none will do; or else nothing.
std::string choicesFor(const Scene& scene);

/// The statement that orders `scope` just before `statement`, as the function's author would write it.
std::string barrierAt(const Node& statement, Sync scope);
/// How a thread leaves the kernel from there, with no semicolon.
std::string leaving(const Function& function);

}  // namespace warpsafe::repair
