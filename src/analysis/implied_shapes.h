#pragma once

#include "analysis/model/kernel_model.h"

namespace warpsafe {

/// The block that the kernel's CUB types are made for, if it has any. It must be asked before they are inlined.
std::optional<Shape> shapeOfCubTypes(const llvm::Function& kernel);

/// The shapes that the tiles, strides and launch bounds of a kernel imply, the likeliest first. There are several where
/// a tile may have padding or a halo, and none where the text says nothing. `model` is of the kernel's `openLaunch`.
std::vector<ImpliedShape> impliedShapes(const llvm::Function& kernel, const KernelModel& model);

}  // namespace warpsafe
