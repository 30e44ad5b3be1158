#pragma once

#include <llvm/IR/Function.h>

namespace warpsafe {

/// Marks the allocas of the user's scalar variables, in a function as Clang wrote it.
void markVariables(llvm::Function& function);

/// Hands each marked variable's name to the values stored in it, so that the name outlives SROA.
void nameStoredValues(llvm::Function& function);

/// The user's name for a value, or nothing.
llvm::StringRef variableName(const llvm::Value& value);

}  // namespace warpsafe
