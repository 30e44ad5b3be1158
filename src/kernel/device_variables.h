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

/// Declares that the integer at `offset` of a variable is a size, which the host settles ahead of a launch.
void markAsSize(llvm::GlobalVariable& variable, int64_t offset, llvm::IntegerType* type, llvm::StringRef name);

/// Replaces the loads of such sizes with the values that the launch gives by `kVariableMarker`, or else with new open
/// parameters. A variable that the instance itself may write stays memory. The control flow is left as it is, but
/// `instance.body` may become another function.
void bindDeviceVariables(Instance& instance);

}  // namespace warpsafe
