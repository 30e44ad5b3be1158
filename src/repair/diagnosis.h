#pragma once

#include <llvm/Support/Error.h>

#include "repair/repair.h"
#include "repair/rewrites/rewrite.h"

namespace warpsafe::repair {

/// An error or a warning.
struct Fault {
  Rule rule = Rule::DivergentBarrier;
  Location cause;
  std::string kernel;
  std::string signature;  ///< What it is about, in a form that edits elsewhere leave alone.
  std::string refusal;    ///< Why a rewrite that fits is not among the proposals.
  std::string choices;
  std::set<std::string> functions;  ///< The kernel, and those that it calls.
  Proposals proposals;              ///< Only the first fault of each kernel has any.
};

struct Diagnosis {
  std::vector<Fault> faults;                                       ///< Those that may be the root of others come first.
  std::map<std::pair<SiteKind, std::string>, unsigned> undecided;  ///< For each function, so that none hides another.
};

/// Checks a file for each of its architectures, each in a worker.
llvm::Expected<Diagnosis> diagnose(const Unit& unit, const Options& options);

/// Whether the host's side of the file compiles, in a worker.
bool compilesForHost(Unit unit);

}  // namespace warpsafe::repair
