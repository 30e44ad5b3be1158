#pragma once

#include <vector>

#include "analysis/model/kernel_model.h"

namespace warpsafe {

/// Every shape that the block can have, smallest first; or none, if there are too many to go through.
std::vector<Shape> possibleShapes(KernelModel& model, Solver& solver);

Term hasShape(KernelModel& model, const Shape& shape);
Shape shapeUnder(const KernelModel& model, const Model& inputs);

}  // namespace warpsafe
