#pragma once

#include <llvm/IR/Function.h>

namespace warpsafe {

/// Promotes variables to values, folds constants and removes dead code and traps. Unlike an optimizer, it never
/// moves, merges or removes an access or a synchronizing call that can run.
void simplify(llvm::Function& function);

}  // namespace warpsafe
