#pragma once

#include "kernel/device_code.h"

namespace warpsafe {

struct Compiled;

/// The `__shared__` variables that the user declares, by their names in the module.
llvm::StringMap<SharedVariable> sharedVariablesOf(const Compiled& code);

}  // namespace warpsafe
