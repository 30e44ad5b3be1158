#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

#include "report/report.h"

/// What every format says of a report.
namespace warpsafe {

struct SiteKindInfo {
  SiteKind kind;
  llvm::StringRef noun;
  llvm::StringRef key;  ///< In SARIF's summary.
};

/// In the order of `SiteKind`.
inline constexpr SiteKindInfo kSiteKinds[] = {{SiteKind::Barrier, "barrier", "barriers"},
                                              {SiteKind::WarpCall, "warp call", "warpCalls"},
                                              {SiteKind::SharedBuffer, "shared buffer", "sharedBuffers"}};

inline constexpr llvm::StringLiteral kUndecidedRule = "undecided";
inline constexpr llvm::StringLiteral kNotChecked = "Races on global memory are not checked.";

struct Tally {
  unsigned proved = 0;
  unsigned refuted = 0;
  unsigned undecided = 0;
};

Tally tally(const Report& report, SiteKind kind);
unsigned countFindings(const Report& report, Level level);

/// In the order of the source.
std::vector<const Finding*> shownFindings(const Report& report, bool notes);
/// Each with a sentence that gives the reason, in the order of the source.
std::vector<Label> undecidedSites(const Report& report);

}  // namespace warpsafe
