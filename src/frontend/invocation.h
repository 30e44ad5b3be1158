#pragma once

#include <memory>

#include "frontend/file_system.h"
#include "frontend/unit.h"

namespace clang {
class CompilerInvocation;
}

namespace warpsafe {

/// The arguments that make Clang's driver read `unit` as nvcc would, without the file itself.
std::vector<std::string> driverArguments(const Unit& unit);

llvm::Expected<std::shared_ptr<clang::CompilerInvocation>> createInvocation(const Unit& unit);

/// The folder of GCC's own headers, such as omp.h, which nvcc finds and Clang does not. Empty if there is none.
llvm::Expected<std::string> gccHeaders(const Unit& unit);

}  // namespace warpsafe
