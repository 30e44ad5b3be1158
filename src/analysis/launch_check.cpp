#include "analysis/launch_check.h"

#include "analysis/model/kernel_model.h"

namespace warpsafe {
namespace {

std::string spellLaunch(const KernelModel& model, const Model& inputs) {
  const auto valueOf = [&](Term term) { return evaluate(model.terms, term, inputs); };
  const auto spell = [&](unsigned first) {
    Shape shape{};
    for (unsigned axis = 0; axis < 3; ++axis)
      shape[axis] = valueOf(*model.hostValue(model.instance.shapeCall->getArgOperand(first + axis)));
    return spellShape(shape);
  };
  const uint64_t bytes = valueOf(*model.hostValue(model.instance.sharedBytes()));
  return "<<<" + spell(0) + ", " + spell(3) + (bytes == 0 ? "" : ", " + std::to_string(bytes)) + ">>>";
}

}  // namespace

std::optional<Finding> checkThatItStarts(const Launch& launch, Solver& solver) {
  if (launch.at.file.empty()) return std::nullopt;
  std::vector<LaunchLimit> limits;
  const Instance host = instantiateHost(launch, limits);
  if (!host.sharedBytes()) return std::nullopt;
  const Flow flow(*host.body);
  KernelModel model(host, flow, solver);
  const Answer reached = solver.check(model.terms, {}, model.facts);
  if (!reached.isPossible()) return std::nullopt;

  // Each limit is added to those before it, so that a launch which can keep to any one but not to all is found too.
  std::vector<Term> kept;
  for (const LaunchLimit& limit : limits) {
    const auto* constant = llvm::dyn_cast<llvm::Constant>(limit.holds);
    const std::optional<Term> holds = constant ? model.semantics.constant(constant) : model.hostValue(limit.holds);
    if (!holds) continue;
    kept.push_back(*holds);
    if (holds->isTrue() || !solver.check(model.terms, kept, model.facts).isImpossible()) continue;
    const bool breaksAlone = solver.check(model.terms, *holds, model.facts).isImpossible();
    const bool isFixed = llvm::all_of(host.shapeCall->args(), llvm::IsaPred<llvm::Constant>);
    return Finding{
        .rule = Rule::BadLaunch,
        .message =
            "this launch can never start: " + limit.breach + (breaksAlone ? "" : ", unless it breaks another limit"),
        .primary = {launch.at, "the kernel does not run"},
        .witness = {(isFixed ? "the launch is " : "one such launch is ") + spellLaunch(model, reached.model)},
        .help = "keep the launch within that limit, and test `cudaGetLastError()` after it",
        .cause = launch.at};
  }
  return std::nullopt;
}

}  // namespace warpsafe
