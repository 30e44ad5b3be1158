#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "report/finding.h"

namespace warpsafe {

/// A template may have hundreds of instances. Once a few of them have left a site unproved under one block shape, its
/// verdict can no longer improve, and the others are not searched for further faults under that shape.
///
/// What one launch shows never affects another of the same instance, and instances are taken in the order of their
/// names. So the order of the source does not matter.
class Patience {
 public:
  /// The site, the calls that lead to it and the kernel's own line; and the block, if it is fixed.
  using Use = std::pair<std::vector<Location>, std::optional<Shape>>;
  /// By how much of the patience each uses up. A fault is quickly found, and another instance may show a worse one.
  enum class Failure : unsigned { Refuted = 1, Undecided = 3, TooHard = 6 };

  bool hasRunOut(const Use& use) const {
    const auto found = spent_.find(use);
    return found != spent_.end() && found->second >= static_cast<unsigned>(Failure::TooHard);
  }
  void note(const Use& use, Failure failure) {
    pending_[use] = std::max(pending_[use], static_cast<unsigned>(failure));
  }
  /// Counts what was noted of the instance whose launches have all been checked.
  void commit() {
    for (const auto& [use, amount] : std::exchange(pending_, {})) spent_[use] += amount;
  }
  /// Forgets it, since it may have been noted under a shape that was only tried.
  void discard() { pending_.clear(); }

 private:
  std::map<Use, unsigned> spent_, pending_;
};

}  // namespace warpsafe
