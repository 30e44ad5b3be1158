#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instruction.h>

namespace warpsafe::lowering {

/// By the operand that holds an access's address.
using Alignments = llvm::DenseMap<const llvm::Use*, uint32_t>;

/// The alignment without which each access faults on a GPU, which is the width of the instruction that nvcc makes of
/// it. A `float4` has been split into four loads here, but is one there.
Alignments findAlignments(llvm::ArrayRef<llvm::Instruction*> instructions);

}  // namespace warpsafe::lowering
