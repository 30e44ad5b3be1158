#pragma once

#include "analysis/check.h"
#include "cli/options.h"
#include "frontend/unit.h"

/// What `check` and `fix` both begin with.
namespace warpsafe {

struct Checked {
  Report report;
  std::vector<std::string> files;
  std::vector<Unit> faulty;  ///< One for each file that has an error or a warning.
  /// The units that were the first to show some finding, each with its number of kernels.
  std::vector<std::pair<Unit, unsigned>> firstToShow;
};

Option blockOption(CheckOptions& options);

/// Checks the files that the arguments name, and says on standard error which it could not.
Checked checkPaths(Arguments arguments, const CheckOptions& options, bool dumpLaunches = false);

}  // namespace warpsafe
