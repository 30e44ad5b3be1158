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
/// reach, but in no instance of it, as under `if constexpr (false)`: it is not counted.
enum class State { Unseen, Discarded, Proved, Undecided, Refuted };

struct Verdict {
  State state = State::Unseen;
  std::string reason;  ///< Why it is unseen or undecided.
};

/// What one file, or a whole call, came to.
struct Report {
  std::vector<Finding> findings;
  std::map<Site, Verdict> sites;
  std::set<std::string> assumptions;  ///< What the proofs take for granted, one sentence each.
  std::set<std::string> architectures;
  unsigned kernels = 0;
  unsigned filesChecked = 0;
  unsigned filesFailed = 0;

  /// Keeps the worse of two findings with one rule and cause, and adds up their counts.
  void add(Finding finding);
  /// Keeps the worse of two verdicts on one site.
  void add(const Site& site, Verdict verdict);
  void merge(Report other);
};

}  // namespace warpsafe
