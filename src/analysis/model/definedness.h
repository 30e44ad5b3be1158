#pragma once

#include <llvm/IR/Instruction.h>

#include "analysis/logic/term.h"

/// What an author takes for granted of every input, and so what a witness must keep to.
namespace warpsafe {

/// Whether some operands would make the instruction undefined in C++.
bool mayBeUndefined(const llvm::Instruction& instruction);
/// That it has no signed overflow, no shift by its width or more, and no division by zero.
Term isDefined(Terms& terms, const llvm::Instruction& instruction, llvm::ArrayRef<Term> operands);

/// Whether a subscript on constants is outside its row, as `tile[0][16]` is in `float tile[16][16]`.
bool leavesRow(const llvm::Instruction& instruction, llvm::ArrayRef<Term> operands);

}  // namespace warpsafe
