#pragma once

#include <llvm/Support/Error.h>

#include "lowering/builder.h"
#include "lowering/tables.h"

namespace warpsafe::lowering {

/// Gives division and conversions the results that they have on a GPU, where IR leaves them undefined.
void defineArithmetic(llvm::Function& function);

/// Links in what the module needs of NVIDIA's math library.
llvm::Error linkLibdevice(llvm::Module& module, llvm::StringRef path);

/// Replaces the NVVM intrinsics that remain with code for any target. What has none, and any call with no body, is
/// refused.
void makePortable(llvm::Function& function, Tables& tables);

}  // namespace warpsafe::lowering
