#pragma once

#include "frontend/flags.h"

/// What a name like `sm_90a` or `sm_100f` means to the source.
namespace warpsafe {

inline constexpr llvm::StringLiteral kArchitectureList = "__CUDA_ARCH_LIST__";

/// 90 for `sm_90a`.
unsigned numberOf(llvm::StringRef architecture);

/// The arguments that give Clang the instructions and the macros that nvcc has for this architecture alone.
std::vector<std::string> architectureArguments(llvm::StringRef architecture, bool isDevice);

/// Where several architectures are named, the source sees them all in a macro. As one of `flags.macros`, it stays when
/// only some of them are compiled, and is a part of every cache's key.
void defineArchitectureList(CompileFlags& flags);

}  // namespace warpsafe
