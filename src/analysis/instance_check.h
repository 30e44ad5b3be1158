#pragma once

#include <map>

#include "analysis/logic/solver.h"
#include "analysis/search/patience.h"
#include "analysis/site_finder.h"
#include "kernel/instance.h"

namespace warpsafe {

/// What the checks of one file's instances share.
struct FileCheck {
  explicit FileCheck(const DeviceCode& code) : code(code), sites(code) {}

  const DeviceCode& code;
  SiteFinder sites;
  Solver solver;
  Report report;
  bool explains = false;
  Patience patience;
  /// For each barrier, whether it has ordered nothing in every instance so far.
  std::map<Location, bool> isIdle;
};

/// Gives a verdict on each site of one instance, from the cheapest argument to the dearest: uniformity and the
/// two-thread solver, a symbolic run of the whole block, trials on chosen inputs, and the solver again.
void checkInstance(FileCheck& file, const Launch& launch, KernelModel& model);

}  // namespace warpsafe
