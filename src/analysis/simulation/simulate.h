#pragma once

#include <array>
#include <optional>

#include "analysis/proof/uniformity.h"
#include "analysis/simulation/outcome.h"
#include "analysis/simulation/slice.h"

namespace warpsafe {

/// Runs all the threads of one block, each with its real index, and everything else concrete or symbolic as the
/// scenario says.
///
/// The threads that are earliest in the order of `Flow` run first, one instruction for all of them at a time. At a
/// branch on a symbolic condition a thread goes both ways, each under a *guard*, and its two selves merge again where
/// the ways meet.
class Simulator {
 public:
  Simulator(KernelModel& model, const Uniformity& blockUniformity, Focus focus)
      : model_(model), uniformity_(blockUniformity), focus_(std::move(focus)) {}

  Outcome run(const Scenario& scenario);
  const Focus& focus() const { return focus_; }

 private:
  KernelModel& model_;
  const Uniformity& uniformity_;
  Focus focus_;
  /// For proofs and for trials: the slice, and whether it has had to follow values.
  std::array<std::optional<Slice>, 2> slices_;
  std::array<bool, 2> followsValues_{};
};

}  // namespace warpsafe
