#pragma once

#include <clang/Basic/SourceLocation.h>

#include <vector>

#include "frontend/launch/terms.h"

namespace warpsafe::launch {

/// A record's values begin with the grid, the block and the bytes of shared memory.
inline constexpr size_t kBlockValues = 3;
inline constexpr size_t kShapeValues = 7;

/// One launch of a kernel, still as terms.
struct Record {
  clang::SourceLocation at;
  std::vector<Term> values;  ///< The shape, then a value for each of the kernel's `Slot`s.
  std::vector<Term> facts;
};

/// A scalar that a kernel is given: a parameter or a device variable, or a part of one.
struct Slot {
  unsigned parameter = 0;
  int64_t offset = 0;
  llvm::Type* type = nullptr;
  std::string name;
  bool isElement = false;                    ///< It lies in an array.
  llvm::GlobalVariable* variable = nullptr;  ///< In place of the parameter.

  /// A `bool` takes a byte.
  llvm::Type* typeInMemory() const { return type->isIntegerTy(1) ? llvm::Type::getInt8Ty(type->getContext()) : type; }
};

/// Reduces the launches of one kernel to a few, each with only the facts that bear on it.
std::vector<Record> condense(Terms& terms, std::vector<Record> records);

/// The analysis takes an open block for whole warps, which does not hold of sizes that the program picks. This second
/// launch, in which those are lost, keeps such a proof from standing. Nothing if the block has no such size.
std::optional<Record> withChosenBlockLost(Terms& terms, Record record);

/// Copies a record into a new function beside `kernel`, in the form that `Launch` describes.
llvm::Function* emitSetup(Terms& terms, const Record& record, llvm::ArrayRef<Slot> slots, llvm::Function& kernel,
                          llvm::function_ref<std::string(const clang::Expr*)> print);

}  // namespace warpsafe::launch
