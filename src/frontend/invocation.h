#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <memory>

#include "frontend/unit.h"

namespace clang {
class CompilerInvocation;
}

namespace warpsafe {

using FileSystemPtr = llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>;

/// Where the headers of src/frontend/include appear. No such folder is on disk.
inline constexpr llvm::StringLiteral kBuiltinDir = "/warpsafe-builtin";

/// The arguments that make Clang's driver read `unit` as nvcc would, without the file itself.
std::vector<std::string> driverArguments(const Unit& unit);

llvm::Expected<std::shared_ptr<clang::CompilerInvocation>> createInvocation(const Unit& unit);

/// The disk, under the built-in headers and the unit's overlay.
FileSystemPtr createFileSystem(const Unit& unit);

/// `base`, with `text` in place of the file at `path`.
FileSystemPtr withFile(FileSystemPtr base, llvm::StringRef path, std::unique_ptr<llvm::MemoryBuffer> text);

}  // namespace warpsafe
