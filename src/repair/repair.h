#pragma once

#include <llvm/Support/Error.h>

#include <functional>

#include "frontend/unit.h"
#include "kernel/device_code.h"
#include "repair/patch.h"

namespace warpsafe::repair {

struct Options {
  std::function<Report(DeviceCode&, const Unit&)> check;
  /// All the units that are checked, each with the files that it reads. A change to a file must hold for each reader.
  std::vector<std::pair<const Unit*, const std::set<std::string>*>> units;
  /// Takes out of a report the findings that are not to be repaired.
  std::function<void(Report&, const Overlay&)> sift;
  /// Names the files that must stay as they are.
  std::function<bool(const std::string&)> isExcluded;
  /// Whether each repair builds on those before it, or each stands alone against the file as it is.
  bool accumulates = true;
  /// Whether a repair that passes its trial is also compiled for the host.
  bool compilesHost = true;
  unsigned trialsPerKernel = 48;
  unsigned trialsPerFile = 480;
};

/// What came of the findings of one kernel. They are repaired together or not at all.
struct Outcome {
  std::vector<std::pair<Rule, Location>> causes;
  Repair repair;
  std::string refusal;  ///< Why there is no repair.
};

/// Looks for repairs that pass `check`, and writes no file. If they accumulate, it leaves them in `unit.overlay`.
llvm::Expected<std::vector<Outcome>> repairFile(Unit& unit, const Options& options);

/// Gives each finding of the report its repair.
void attach(const std::vector<Outcome>& outcomes, Report& report);

}  // namespace warpsafe::repair
