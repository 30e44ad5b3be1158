#pragma once

#include "frontend/compile.h"

namespace warpsafe {

/// Gives each kernel with `__cluster_dims__` the attribute `nvvm.cluster_dim`, which Clang leaves out.
void markClusterShapes(const Compiled& compiled);

}  // namespace warpsafe
