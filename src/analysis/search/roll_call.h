#pragma once

#include "analysis/search/refuter.h"

namespace warpsafe {

/// Two threads that must make a call equally often, and in a trial did not.
struct Absence {
  const llvm::Instruction* call = nullptr;
  /// `hazard.thread` of `scenario`'s block makes it more often than `hazard.partner` of `otherBlock`.
  Refutation refutation;
  Scenario otherBlock;
  unsigned made = 0, madeByPartner = 0;
  Precondition needs;
};

/// Refutes the calls that need more threads than a simulation holds at one place, by counting how often each thread
/// makes them: a grid's barrier in the first block and the last, and a warpgroup's call in each warp.
std::vector<Absence> callTheRoll(KernelModel& model, Solver& solver, const Uniformity& blockUniformity,
                                 llvm::ArrayRef<const llvm::Instruction*> calls);

}  // namespace warpsafe
