#pragma once

#include <llvm/IR/Module.h>

#include "kernel/source_map.h"

namespace warpsafe::lowering {

/// The shared variable that stands for what the driver reserves in each block.
inline constexpr llvm::StringLiteral kReservedShared = "reserved.shared";

/// Flattens every kernel, and drops all that no kernel needs. What is left besides kernels is recursive, called
/// through a pointer, or too large to inline. Failed assertions and traps stay, as calls to the runtime.
void prepare(llvm::Module& module, const SourceMap& sources);

}  // namespace warpsafe::lowering
