#pragma once

#include <map>

#include "report/report.h"
#include "runtime/detect/fault_log.h"

namespace warpsafe::rt {

/// The faults of a whole run. Each keeps its earliest sighting, so the order in which blocks ran does not show.
class Findings {
 public:
  void add(Sighting sighting);
  /// With one finding for each root cause.
  Report report() const;

 private:
  std::map<std::pair<const Kernel*, uint64_t>, Sighting> sightings_;
};

/// One sighting in words.
Finding describe(const Sighting& sighting);

}  // namespace warpsafe::rt
