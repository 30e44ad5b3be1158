#pragma once

#include <llvm/ADT/StringRef.h>

namespace clang {
class ASTContext;
}
namespace llvm {
class Module;
}

/// Clang reads the text of every `asm` as it parses, and nvcc only that of those which it emits.
namespace warpsafe {

/// Stands in for a text that Clang refuses.
inline constexpr llvm::StringLiteral kBadAssembly = "warpsafe.bad_assembly";

/// Reports an error for each of those that was emitted after all.
void refuseBadAssembly(const llvm::Module& module, clang::ASTContext& ast);

}  // namespace warpsafe
