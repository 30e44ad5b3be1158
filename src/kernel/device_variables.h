#pragma once

#include <llvm/ADT/SetVector.h>

#include "kernel/instance.h"

namespace warpsafe {

/// What device code may do to a variable, besides reading it.
enum class DeviceWrites {
  None,
  Stores,
  Data  ///< It updates the variable atomically, or lets its address get away. So the variable holds no size.
};

DeviceWrites deviceWritesTo(const llvm::GlobalVariable& variable);

/// The variables that `kernel` and the functions that it leads to name.
llvm::SetVector<llvm::GlobalVariable*> variablesNamedBy(llvm::Function& kernel);

/// A number in a device variable that a launch may give.
struct DeviceSize {
  int64_t offset = 0;
  llvm::Type* type = nullptr;
  llvm::StringRef name;
};

/// Declares that the host settles the variable ahead of a launch.
void markAsSettled(llvm::GlobalVariable& variable, llvm::StringRef name, llvm::ArrayRef<DeviceSize> sizes);

/// Replaces the loads of such sizes with the values that the launch gives by `kVariableMarker`, or else with new open
/// parameters. Any other integer at a fixed place in the variable is lost. A variable that the instance itself may
/// write stays memory. The control flow is left as it is, but `instance.body` may become another function.
void bindDeviceVariables(Instance& instance);

}  // namespace warpsafe
