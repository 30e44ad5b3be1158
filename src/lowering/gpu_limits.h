#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace warpsafe::lowering {

/// Fails where nvcc would, on a flat module that has more static shared memory or constant memory than a GPU allows.
llvm::Error checkGpuLimits(llvm::Module& module, unsigned architecture);

}  // namespace warpsafe::lowering
