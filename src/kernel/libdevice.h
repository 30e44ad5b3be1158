#pragma once

#include <llvm/IR/Function.h>

namespace warpsafe {

/// Whether `function` is one of libdevice's, which touch no memory but what their arguments point to.
bool isLibdevice(const llvm::Function& function);

/// Replaces calls to the common bodiless functions of libdevice with the plain IR that they stand for.
void expandLibdevice(llvm::Function& function);

}  // namespace warpsafe
