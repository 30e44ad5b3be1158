#include <clang/AST/Attr.h>
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/launch/evaluator.h"

namespace warpsafe::launch {

using namespace clang;

namespace {

/// A struct with no initializer still has a call of its default constructor for one.
bool hasWrittenInitializer(Variable variable) {
  const auto* construction = dyn_cast<CXXConstructExpr>(variable->getAnyInitializer());
  return !construction || construction->getNumArgs() > 0 || construction->getParenOrBraceRange().isValid();
}

}  // namespace

const APValue* constantValue(Variable variable) {
  const VarDecl* definition = nullptr;
  const Expr* init = variable->getAnyInitializer(definition);
  return init && !init->isValueDependent() && !isa<ParmVarDecl>(variable) ? definition->evaluateValue() : nullptr;
}

/// The value is not kept, since other code runs between this and any use. The functions that it points to escape.
void Evaluator::initializeGlobal(Variable variable) {
  initialize(memory_.allocateGlobal(Origin::Lost, /*isExposed=*/true), variable->getAnyInitializer());
}

/// Also serves for a local whose declaration was not evaluated: a constant, or one that a jump passed over.
Term Evaluator::addressOfGlobal(Variable variable) {
  variable = variable->getCanonicalDecl();
  if (Term known = globals_.lookup(variable)) return known;
  if (variable->getType()->isReferenceType()) return globals_[variable] = terms_.input(terms_.pointer(), Origin::Lost);

  const bool isFixed = variable->isConstexpr() || index_.keepsInitialValue(variable);
  if (isFixed && !sizes_.isWrittenByKernels(variable)) return addressOfFixed(variable);
  for (Function function : index_.tabledIn(variable)) noteEscape(function);
  const bool isExposed = !index_.isChangedOnlyByName(variable);
  Term address = memory_.allocateGlobal(Origin::Lost, isExposed);
  if (!isExposed) changedByName_.emplace_back(variable, address);
  if (isOnDevice(variable)) onDevice_.emplace_back(variable, address);
  return globals_[variable] = address;
}

Term Evaluator::addressOfFixed(Variable variable) {
  // What no code in sight gives a value is left open, though a device variable begins as zero.
  const bool isUnset = !variable->getAnyInitializer() || (isOnDevice(variable) && !hasWrittenInitializer(variable));
  const bool isOpen = isUnset && !index_.isLibrary(variable) && !index_.linkage.isDefinedElsewhere(variable) &&
                      (isOnDevice(variable) || !variable->getDefinition());
  Term address = memory_.allocate(isOpen ? Origin::Open : Origin::Lost);
  globals_[variable] = address;
  const llvm::SaveAndRestore always(flow_.here, flow_.start());
  if (const APValue* value = isUnset ? nullptr : constantValue(variable)) {
    storeConstant(address, *value, variable->getAnyInitializer()->getType(), variable->getLocation());
  }
  memory_.freeze(address);
  return address;
}

/// Code has run that is not evaluated: the body of `callee`, or any code if that is null.
void Evaluator::runUnseen(Function callee) {
  memory_.forgetExposed();
  for (const auto& [variable, address] : changedByName_) {
    if (index_.mayChange(callee, variable)) memory_.forget(address, kWhole);
  }
  forgetWhatKernelsWrite();
}

void Evaluator::forgetWhatKernelsWrite() {
  for (const auto& [variable, address] : onDevice_) {
    if (sizes_.isWrittenByKernels(variable)) memory_.forget(address, kWhole);
  }
  for (Term buffer : mapped_) {
    if (memory_.isExposed(buffer) && memory_.holdsValues(buffer)) memory_.forget(buffer, kWhole);
  }
}

/// A kernel may write, through a pointer that was not followed, any device variable whose address the host has taken.
void Evaluator::forgetAddressedVariables() {
  for (const auto& [variable, address] : onDevice_) {
    if (memory_.isExposed(address) && !variable->hasAttr<CUDAConstantAttr>()) memory_.forget(address, kWhole);
  }
}

Variable Evaluator::deviceVariableAt(Term address) {
  for (const Memory::Target& target : memory_.targets(address)) {
    for (const auto& [variable, start] : onDevice_) {
      if (target.base == start) return variable;
    }
  }
  return nullptr;
}

Term Evaluator::loadDeviceSize(const Slot& size) {
  Variable variable = sizes_.declarationOf(size);
  // A graph's kernel sees the variable as it is when the graph is launched.
  if (index_.usesGraphs && (!index_.keepsInitialValue(variable) || sizes_.isWrittenByKernels(variable))) {
    return terms_.input(size.type, Origin::Lost, {.text = size.name});
  }
  return memory_.load(terms_.offset(addressOfGlobal(variable), size.offset), size.type, {.text = size.name});
}

/// The runtime's functions that reach device variables. False for any other.
bool Evaluator::accessDeviceVariable(const Call& call, StringRef name) {
  const auto& arguments = call.arguments;
  const auto copy = [&](Term to, Term from, Term count) {
    const std::optional<int64_t> size = constantOf(count);
    size && *size >= 0 ? memory_.copy(to, from, *size) : memory_.forget(to, kWhole);
  };
  if (name.starts_with("cudaMemcpyToSymbol")) {
    copy(terms_.offset(arguments[0], arguments[3]), arguments[1], arguments[2]);
  } else if (name == "cudaGetSymbolAddress") {
    memory_.store(arguments[0], arguments[1]);
  } else if ((name == "cudaMemcpy" || name == "cudaMemcpyAsync") && deviceVariableAt(arguments[0])) {
    copy(arguments[0], arguments[1], arguments[2]);
  } else if (name == "cudaSetDevice" || name == "cudaDeviceReset") {
    for (Term address : llvm::make_second_range(onDevice_)) memory_.forget(address, kWhole);
  } else {
    return false;
  }
  return true;
}

}  // namespace warpsafe::launch
