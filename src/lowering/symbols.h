#pragma once

#include <llvm/IR/Module.h>

#include "runtime/program.h"

/// How the two sides of a file find each other. Each kernel and device variable gets a symbol made of its name and the
/// file's `tag`, since static ones of different files may share a name.
namespace warpsafe::lowering {

/// Notes each one's symbol in the device module, where it survives linking with other files.
void tagDeviceSymbols(llvm::Module& module, llvm::StringRef tag, bool relocatable);
/// The symbol that was noted for a kernel.
std::string symbolOf(const llvm::Function& kernel);

/// Defines the variables' symbols, and for each kernel an `rt::KernelImage`.
void exportDeviceSymbols(llvm::Module& module, const rt::Program& program,
                         llvm::ArrayRef<std::pair<std::string, llvm::Function*>> entries);

/// Makes Clang's registration code pass each kernel's image, and each variable beside the host's stand-in for it. Only
/// a `__managed__` variable is its own stand-in.
void importDeviceSymbols(llvm::Module& host, llvm::StringRef tag);

}  // namespace warpsafe::lowering
