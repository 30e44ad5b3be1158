#pragma once

#include <memory>

#include "frontend/toolkit.h"

namespace clang {
class PPCallbacks;
class Preprocessor;
}  // namespace clang

namespace warpsafe {

enum class HostCompiler { Gcc, Clang };

/// Code that asks which compiler reads it must hear what nvcc would answer, or other code is checked than is built. But
/// the headers that belong to a compiler (the toolkit, CCCL, and the C and C++ libraries) must hear the truth, or they
/// would call built-ins that are not there. So the macros that answer come and go with the file being read.
///
/// `dependsOnHost` is set when a file asks something that Clang, as nvcc's host compiler, would answer otherwise.
std::unique_ptr<clang::PPCallbacks> passForNvcc(clang::Preprocessor& preprocessor, const Toolkit& toolkit,
                                                HostCompiler host, bool& dependsOnHost);

}  // namespace warpsafe
