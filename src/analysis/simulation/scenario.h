#pragma once

#include <optional>

#include "analysis/logic/formula.h"
#include "analysis/simulation/input_data.h"
#include "kernel/instance.h"

namespace warpsafe {

/// The inputs of one simulated block. A *trial* gives them all, and so can only refute; without one they are symbols,
/// and a simulation that finds nothing is a proof for that shape.
struct Scenario {
  struct Trial {
    Model inputs = Model();
    InputData data;
  };

  Shape shape{};
  std::optional<Trial> trial;
  /// Whether a loop of unknown length is unrolled for the sake of what it reads, and not only of what it writes.
  bool unrollsReads = true;
  uint64_t budget = 0;  ///< Roughly in instructions, each thread counted.
};

/// What a simulation looks at.
struct Focus {
  llvm::DenseSet<const llvm::Instruction*> unmet;      ///< Calls at which threads may fail to meet.
  llvm::DenseSet<const llvm::Instruction*> unsourced;  ///< Shuffles that may read a lane that is not there.
  llvm::DenseSet<unsigned> buffers;
  llvm::DenseSet<const llvm::Instruction*> counted;  ///< Calls for `Outcome::attendance`.

  bool empty() const { return unmet.empty() && unsourced.empty() && buffers.empty(); }
};

}  // namespace warpsafe
