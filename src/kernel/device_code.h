#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include <memory>
#include <string>
#include <vector>

#include "report/report.h"

namespace warpsafe {

/// Each `return` in the user's code that is not its function's last statement is compiled as
/// `if (__warpsafe_returns()) return;`. The call is always true. Its false edge, which no thread takes, leads to where
/// the thread would have gone on, and so tells a `return` from an `if` or a `break` with the same control flow.
inline constexpr llvm::StringLiteral kReturnMarker = "__warpsafe_returns";

/// `void (i32 gridX, i32 gridY, i32 gridZ, i32 blockX, i32 blockY, i32 blockZ, i64 sharedBytes)`
inline constexpr llvm::StringLiteral kShapeMarker = "warpsafe.shape";

/// `void (ptr variable, i64 offset, T value)`: the host has put this size in a device variable.
inline constexpr llvm::StringLiteral kVariableMarker = "warpsafe.variable";

/// Marks a parameter of a launch's setup that the program does settle, but in a way that could not be followed.
inline constexpr llvm::StringLiteral kLostAttribute = "warpsafe.lost";

inline bool isKernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::PTX_Kernel && !function.isDeclaration();
}

inline bool isSharedVariable(const llvm::Value* value) {
  return llvm::isa<llvm::GlobalVariable>(value) &&
         value->getType()->getPointerAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_SHARED;
}

/// What the host code says about one launch, as a function of one basic block. Its parameters are the integers,
/// floats and pointers that the source leaves open, named as the user wrote them. It states the host's guards with
/// `llvm.assume`, calls `kVariableMarker` for each size in a device variable and `kShapeMarker` once, and ends by
/// calling the kernel. A struct argument is an alloca.
struct Launch {
  llvm::Function* kernel = nullptr;
  llvm::Function* setup = nullptr;
  Location at;
};

struct SharedVariable {
  std::string name;
  std::vector<Location> declarations;  ///< An `extern` one may have several.
};

/// The device side of one file for one architecture: unoptimized IR with value names, lines and columns.
struct DeviceCode {
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
  std::vector<Launch> launches;
  /// For each of the user's files, its name in the debug info and its path in a `Location`.
  llvm::StringMap<std::string> userFiles;
  /// The sites that the source spells out, each `Unseen` or `Discarded` until the analysis says more.
  std::map<Site, Verdict> defaultVerdicts;
  /// The user's own, by their names in the module.
  llvm::StringMap<SharedVariable> sharedVariables;
};

}  // namespace warpsafe
