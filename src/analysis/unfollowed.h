#pragma once

#include "analysis/site_finder.h"

namespace warpsafe {

/// What the calls and accesses that cannot be followed put in doubt in one instance. Each text is the reason.
struct Unfollowed {
  /// The calls that are sites themselves, and the sites in their callees.
  std::map<Site, std::string> sites;
  llvm::DenseMap<unsigned, std::string> buffers;  ///< By object.
  std::string everything;                         ///< Set where not even the control flow is known.
  std::vector<const llvm::Instruction*> masklessCalls, warpgroupCalls;
};

Unfollowed findUnfollowed(const KernelModel& model, const SiteFinder& sites);

}  // namespace warpsafe
