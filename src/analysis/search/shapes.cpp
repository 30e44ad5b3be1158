#include "analysis/search/shapes.h"

namespace warpsafe {

Term hasShape(KernelModel& model, const Shape& shape) {
  Term result = Term::truth(true);
  for (unsigned axis = 0; axis < 3; ++axis)
    result = model.terms.both(result, model.terms.binary(Op::Eq, model.blockSize(axis), shape[axis]));
  return result;
}

Shape shapeUnder(const KernelModel& model, const Model& inputs) {
  Shape shape{};
  for (unsigned axis = 0; axis < 3; ++axis) shape[axis] = evaluate(model.terms, model.blockSize(axis), inputs);
  return shape;
}

std::vector<Shape> possibleShapes(KernelModel& model, Solver& solver) {
  const auto isOpen = [&](unsigned axis) { return !model.blockSize(axis).isConstant(); };
  const size_t most = llvm::count_if(llvm::seq(3), isOpen) > 1 ? 12 : 40;
  if (const std::optional<Shape> shape = model.instance.constantBlock()) return {*shape};
  std::vector<Shape> shapes;
  for (Term isNew = Term::truth(true); shapes.size() <= most;) {
    const Answer answer = solver.check(model.terms, isNew, model.facts);
    if (answer.kind == Answer::Unknown) break;
    if (answer.isImpossible()) {
      std::ranges::sort(shapes, {}, [](const Shape& shape) { return std::pair(threadsIn(shape), shape); });
      return shapes;
    }
    shapes.push_back(shapeUnder(model, answer.model));
    isNew = model.terms.both(isNew, !hasShape(model, shapes.back()));
  }
  return {};
}

}  // namespace warpsafe
