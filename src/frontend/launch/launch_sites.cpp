#include "frontend/launch/evaluator.h"

namespace warpsafe::launch {

using namespace clang;

void Evaluator::launchWithChevrons(const CUDAKernelCallExpr* expr) {
  Term kernel = evaluate(expr->getCallee());
  // On the device, two pointers come before the grid.
  const CallExpr* config = expr->getConfig();
  const auto shape = ArrayRef(config->getArgs(), config->getNumArgs()).drop_while([](const Expr* argument) {
    return !argument->getType()->isRecordType();
  });
  Term grid = evaluate(shape[0]);
  Term block = evaluate(shape[1]);
  Term sharedBytes = types_.convert(evaluate(shape[2]), shape[2]->getType(), ast_.UnsignedLongLongTy);
  SmallVector<Term> arguments;
  for (const Expr* argument : expr->arguments()) arguments.push_back(materialize(argument));
  record(kernel, expr->getCallee()->getType(), grid, block, sharedBytes,
         [&](unsigned index) { return index < arguments.size() ? arguments[index] : memory_.allocate(Origin::Lost); });
}

/// Handles the C functions. The templates over them, such as `cudaLaunchKernelEx`, are entered like the user's code.
bool Evaluator::launchThroughRuntime(const Call& call, StringRef name) {
  if (call.callee->hasBody()) return false;
  name.consume_back("_ptsz");
  const auto& arguments = call.arguments;
  const auto elementsOf = [&](Term array) {
    return [this, array](unsigned index) {
      return memory_.load(terms_.offset(array, index * terms_.sizeOf(terms_.pointer())), terms_.pointer());
    };
  };
  if (name == "cudaLaunchKernel" || name == "cudaLaunchCooperativeKernel") {
    record(arguments[0], {}, arguments[1], arguments[2], arguments[4], elementsOf(arguments[3]));
    return true;
  }

  // `cudaLaunchConfig_t` and `cudaKernelNodeParams` describe a launch alike.
  const bool isGraphNode = name.starts_with("cudaGraph") && name.contains("KernelNode") && !name.contains("Get");
  if (name != "cudaLaunchKernelExC" && !isGraphNode) return false;
  const QualType type = (isGraphNode ? call.exprs.back() : call.exprs.front())->getType()->getPointeeType();
  if (type.isNull() || !types_.fieldNamed(type, "gridDim")) return false;
  const auto field = [&](StringRef member) {
    return addressOfField(isGraphNode ? arguments.back() : arguments.front(), types_.fieldNamed(type, member));
  };
  if (isGraphNode) {
    Term sharedBytes = memory_.load(field("sharedMemBytes"), terms_.integer(32));
    record(memory_.load(field("func"), terms_.pointer()), {}, field("gridDim"), field("blockDim"),
           terms_.cast(llvm::Instruction::ZExt, sharedBytes, terms_.integer(64)),
           elementsOf(memory_.load(field("kernelParams"), terms_.pointer())));
    if (name.contains("Add")) memory_.forget(arguments[0], terms_.sizeOf(terms_.pointer()), Origin::Open);
  } else {
    record(arguments[1], {}, field("gridDim"), field("blockDim"),
           memory_.load(field("dynamicSmemBytes"), terms_.integer(64)), elementsOf(arguments[2]));
  }
  return true;
}

void Evaluator::record(Term kernel, QualType type, Term grid, Term block, Term sharedBytes,
                       llvm::function_ref<Term(unsigned)> argumentAddress) {
  forEachCallee(kernel, type, [&](Function target) {
    if (!target || !isKernel(target) || !target->getDefinition()) {
      // A kernel of another file may write through its arguments too.
      for (unsigned index = 0; target && index < target->getNumParams(); ++index) {
        memory_.forgetPointees(argumentAddress(index), kWhole);
      }
      return;
    }
    sightings_.entered.insert(target);
    Record launch = {lastNamed_.lookup(target), {}, flow_.facts()};
    for (const auto& [name, extent] : {std::pair("gridDim.", grid), std::pair("blockDim.", block)}) {
      for (const int axis : {0, 1, 2}) {
        launch.values.push_back(memory_.load(terms_.offset(extent, axis * sizeof(uint32_t)), terms_.integer(32),
                                             {.text = name + std::string(1, "xyz"[axis])}));
      }
    }
    launch.values.push_back(sharedBytes);
    std::vector<Term> buffers;
    for (const Slot& slot : types_.slotsOf(target)) {
      Term value =
          memory_.load(terms_.offset(argumentAddress(slot.parameter), slot.offset), slot.type, {.text = slot.name});
      launch.values.push_back(value);
      if (slot.type->isPointerTy()) buffers.push_back(value);
    }
    for (const Slot& size : sizes_.readBy(target)) launch.values.push_back(loadDeviceSize(size));
    // The kernel may write managed memory that the host reads later.
    for (Term buffer : buffers) {
      if (Variable variable = deviceVariableAt(buffer)) sizes_.takeAsData(variable);
      if (const Input* input = terms_.inputOf(buffer); input && input->origin == Origin::Lost)
        forgetAddressedVariables();
      if (!memory_.holdsValues(buffer)) continue;
      memory_.forgetPointees(buffer, kWhole);
      memory_.forget(buffer, kWhole);
    }
    records_.emplace_back(target, std::move(launch));
  });
  forgetWhatKernelsWrite();
}

}  // namespace warpsafe::launch
