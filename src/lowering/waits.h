#pragma once

#include "kernel/flow.h"
#include "kernel/steering.h"
#include "lowering/taint.h"

namespace warpsafe::lowering {

/// A place at which the threads of a kernel wait or leave, just ahead of an instruction.
struct Stop {
  llvm::Instruction* at;
  uint32_t site;
};

/// Whether one of the function's barriers or `__syncwarp` calls orders less than a whole block or a whole warp.
bool synchronizesInPart(llvm::Function& function);

/// Gives a site to each barrier, warp call and exit of a kernel, and to each loop that may be waiting for another
/// thread.
std::vector<Stop> findStops(llvm::Function& kernel, const Flow& flow, const Steering& steering, Tables& tables);

/// Records the kernel's control flow, and makes each loop round a stop count its iterations.
/// Returns the counters, by depth.
std::vector<llvm::Value*> locateStops(llvm::Function& kernel, llvm::ArrayRef<Stop> stops, const Flow& flow,
                                      rt::Kernel& described, Tables& tables);

/// Turns the stops into `kWait` and `kLeave` calls. This changes the control flow.
void instrumentStops(llvm::ArrayRef<Stop> stops, llvm::ArrayRef<llvm::Value*> counters, Taint& taint,
                     const Tables& tables);

/// Each loop, once, by its header.
std::vector<const llvm::Loop*> loopsOf(llvm::Function& function, const Flow& flow);
/// The branch back to the header, which is given the place of the loop's statement.
llvm::Instruction& backEdgeOf(const llvm::Loop& loop);

}  // namespace warpsafe::lowering
