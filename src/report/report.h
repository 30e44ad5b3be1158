#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/finding.h"

namespace warpsafe {

enum class SiteKind { Barrier, WarpCall, SharedBuffer };

/// A barrier, a warp call or a shared buffer at one place in the user's source.
struct Site {
  SiteKind kind = SiteKind::Barrier;
  Location at;

  auto operator<=>(const Site&) const = default;
};

/// Ordered so that merging takes the maximum. An unseen site stands in code that no kernel of the file reaches: it
/// counts as undecided, unless another file gives it a verdict. A discarded one stands in a function that a kernel does
/// reach, but in no instance of it, as under `if constexpr (false)`: it is not counted. One that is never run stands in
/// a kernel that cannot start or that always traps: it counts as undecided, unless another instance gives it a verdict.
enum class State { Unseen, Discarded, NeverRun, Proved, Undecided, Refuted };

struct Verdict {
  State state = State::Unseen;
  std::string reason;     ///< Why it is unseen or undecided; under `explain`, also why it is proved.
  std::string function;   ///< The name of the one that holds an undecided site.
  bool isWaived = false;  ///< The user knows that it is undecided, so `--strict` passes over it.
};

/// The largest set of threads that always get to a line together. Merging takes the maximum.
enum class Reach { Block, Warp, Thread };

struct LineReach {
  Reach reach = Reach::Block;
  std::string reason;
};

/// How full the warps were on one line of a profiled run, weighted by its instructions.
struct LaneUse {
  uint64_t lanes = 0;
  uint64_t slots = 0;
};

/// Makes two findings with one cause one, which names every line that takes part in either.
void absorb(Finding& into, const Finding& other);

/// What one file, or a whole call, came to.
struct Report {
  std::vector<Finding> findings;
  std::map<Site, Verdict> sites;
  std::set<std::string> assumptions;  ///< What the proofs take for granted, one sentence each.
  std::set<std::string> architectures;
  unsigned kernels = 0;
  unsigned filesChecked = 0;
  unsigned filesFailed = 0;
  std::map<std::string, std::string> failures;  ///< Why, for those of the failed files that have a name.
  unsigned silenced = 0;                        ///< Findings that a NOLINT or the configuration took out.
  unsigned known = 0;                           ///< Findings that the baseline took out.

  // For `explain`. A line's location has no column.
  std::map<Location, LineReach> reach;
  std::map<Location, LaneUse> lanes;

  /// Keeps the worse of two findings with one rule, cause and kernel, and lets it absorb the other.
  void add(Finding finding);
  /// Keeps the worse of two verdicts on one site.
  void add(const Site& site, Verdict verdict);
  /// Keeps the narrower of two accounts of who reaches a line.
  void add(const Location& line, LineReach how);
  void merge(Report other);
};

}  // namespace warpsafe
