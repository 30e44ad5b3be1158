#pragma once

#include "analysis/rules/narrator.h"

namespace warpsafe {

/// A note for each `return` by which some threads leave while others go on to a barrier.
std::vector<Finding> earlyExits(const Narrator& narrator, SyncProof& proof);

Finding sameValueWrite(const Narrator& narrator, const Hazard& hazard);

/// The plain barriers that order nothing: no memory that is written on one side of one is touched on the other. All
/// of them can go at once. The kernel's barriers must be proved.
llvm::DenseSet<const llvm::Instruction*> idleBarriers(const KernelModel& model);

Finding idleBarrier(const Location& at);

}  // namespace warpsafe
