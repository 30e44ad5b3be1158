#pragma once

#include "analysis/model/kernel_model.h"

namespace warpsafe {

/// The block that the kernel's CUB types are made for, if it has any. It must be asked before they are inlined.
std::optional<Shape> shapeOfCubTypes(const llvm::Function& kernel);

/// What the text of a kernel says about its block.
struct ShapeClues {
  /// Those that its tiles, strides and launch bounds imply, the likeliest first. There are several where a tile may
  /// have padding or a halo.
  std::vector<ImpliedShape> shapes;
  bool isRow = false;           ///< It has shared buffers, and only one dimension.
  bool hasRowsOfLanes = false;  ///< It has warp calls, and more dimensions than one.
  bool adaptsToBlock = false;   ///< It reads `blockDim`.
};

/// `model` is of the kernel's `openLaunch`.
ShapeClues shapeCluesIn(const llvm::Function& kernel, const KernelModel& model);

}  // namespace warpsafe
