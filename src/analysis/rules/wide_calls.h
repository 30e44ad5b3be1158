#pragma once

#include "analysis/rules/narrator.h"
#include "analysis/search/roll_call.h"

namespace warpsafe {

/// For calls that only some blocks of a grid make, or only some threads of a warpgroup. The first is told in full.
Finding absence(const Narrator& narrator, llvm::ArrayRef<Absence> absences);

/// For the shuffles and votes of one kernel that have no mask.
Finding masklessCalls(const Narrator& narrator, llvm::ArrayRef<const llvm::Instruction*> calls);

}  // namespace warpsafe
