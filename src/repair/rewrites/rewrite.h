#pragma once

#include "repair/syntax/effects.h"
#include "repair/syntax/layout.h"
#include "repair/syntax/refusal.h"

/// Each rewrite opens with the conditions under which it keeps what every thread computes, and proposes nothing unless
/// it has shown them. Whether a proposal cures the fault is for a trial to say.
namespace warpsafe::repair {

struct Proposal {
  std::string summary;
  Edits edits;
  /// Another change to the same text, in which the threads that the proposal leaves idle return. If `check` finds a
  /// stale slot in that, the others rely on stores that idle threads skip, and the proposal would compute nonsense.
  Edits probe;
  /// It takes order away, or brings threads to new slots. So it is right only if the buffers are then proved.
  bool needsProof = false;
};
using Proposals = std::vector<Proposal>;

/// Whether any rewrite is for faults of this rule.
bool isRepairable(Rule rule);

/// A node, and then each call on the way to it from the kernel.
using Path = Nodes;

/// A finding, in terms of the tree.
struct Scene {
  /// With `instance`, in that instance of each template.
  Scene(const Tree& tree, const Finding& finding, Refusal& refusal, std::optional<size_t> instance = {});

  /// The kernel, as far as the finding leads to it.
  const Function& outermost() const { return *paths[0].back()->function; }
  /// No proposals, for that reason.
  Proposals declined(std::string_view why) const {
    refusal.because(why);
    return {};
  }

  Refusal& refusal;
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

/// All that apply, the least intrusive first. Each suits every instance of the text that it changes, and leaves alone
/// what the host runs too.
Proposals proposalsFor(const Tree& tree, const Finding& finding, Refusal& refusal);

/// What the user must choose between, where no proposal is made or none will do; or else nothing.
std::string choicesFor(const Scene& scene);

/// `threadIdx.x == 0` and its like.
bool picksOneThread(const Node& test);
/// Whether new statements can stand beside it in every build. Braces that opened before an `#if` might not close.
bool hasRoomBeside(const Node& statement);

/// The statement that orders `scope` just before `statement`, as the function's author would write it.
std::string barrierAt(const Node& statement, Sync scope);
/// How a thread leaves the kernel from there, with no semicolon.
std::string leaving(const Function& function);

}  // namespace warpsafe::repair
