#include "frontend/launch/device_sizes.h"

#include <clang/AST/Attr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>

#include "kernel/device_variables.h"

namespace warpsafe::launch {

using namespace clang;

DeviceSizes::DeviceSizes(CodeGenerator& generator, const HostIndex& index, const HostTypes& types)
    : generator_(generator), types_(types) {
  for (llvm::GlobalVariable& global : generator.GetModule()->globals()) {
    const auto* variable = dyn_cast_or_null<VarDecl>(generator.GetDeclForMangledName(global.getName()));
    if (!variable || !isOnDevice(variable) || index.isLibrary(variable)) continue;
    variable = variable->getCanonicalDecl();
    variables_[&global] = variable;
    const DeviceWrites writes = deviceWritesTo(global);
    if (writes == DeviceWrites::Data) data_.insert(variable);
    const bool isShared = !variable->getDefinition() || index.linkage.usersOf(variable) != Outsiders::None;
    if (writes != DeviceWrites::None || (isShared && !variable->hasAttr<CUDAConstantAttr>())) written_.insert(variable);
  }
}

llvm::Function* DeviceSizes::compiled(Function kernel) const {
  if (!kernel->getDefinition()) return nullptr;
  llvm::Function* function = generator_.GetModule()->getFunction(
      generator_.GetMangledName({kernel->getDefinition(), KernelReferenceKind::Kernel}));
  return function && !function->isDeclaration() ? function : nullptr;
}

std::vector<Slot> DeviceSizes::sizesIn(llvm::GlobalVariable* global) const {
  const VarDecl* variable = variables_.lookup(global);
  if (!variable || data_.contains(variable)) return {};
  std::vector<Slot> sizes = types_.numbersIn(variable->getMostRecentDecl());
  for (Slot& size : sizes) size.variable = global;
  return sizes;
}

ArrayRef<Slot> DeviceSizes::readBy(Function kernel) {
  const auto [entry, added] = readBy_.try_emplace(kernel);
  if (llvm::Function* function = added && !variables_.empty() ? compiled(kernel) : nullptr) {
    for (llvm::GlobalVariable* global : variablesNamedBy(*function)) llvm::append_range(entry->second, sizesIn(global));
  }
  return entry->second;
}

void DeviceSizes::mark() const {
  for (const auto& [global, variable] : variables_) {
    if (data_.contains(variable)) continue;
    const std::vector<Slot> slots = sizesIn(global);
    std::vector<DeviceSize> sizes;
    sizes.reserve(slots.size());
    for (const Slot& slot : slots) sizes.push_back({slot.offset, slot.typeInMemory(), slot.name});
    markAsSettled(*global, nameOf(variable), sizes);
  }
}

}  // namespace warpsafe::launch
