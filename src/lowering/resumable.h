#pragma once

#include "lowering/frame.h"
#include "runtime/program.h"

namespace warpsafe::lowering {

/// Gives each thread its own copy of the struct arguments that the kernel may change.
void copyChangedArguments(llvm::Function& kernel);

/// Moves a kernel's body into a new `rt::Entry`, which loops over the lanes and goes on in each from where it last
/// waited. Locals, and values that live across a wait, move to the thread's frame. `kernel` is erased.
std::pair<llvm::Function*, Frame> makeResumable(llvm::Function& kernel, rt::Kernel& described);

}  // namespace warpsafe::lowering
