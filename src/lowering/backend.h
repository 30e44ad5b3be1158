#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace warpsafe::lowering {

/// Gives the module and its functions this machine as their target, with all its features.
void retargetToHost(llvm::Module& module);

/// `pipeline` is as `opt -passes` takes it.
void runPasses(llvm::Module& module, llvm::StringRef pipeline);

/// The bytes of a position-independent object file.
llvm::Expected<std::string> emitObject(llvm::Module& module, unsigned level);

}  // namespace warpsafe::lowering
