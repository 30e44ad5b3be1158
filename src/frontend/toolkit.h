#pragma once

#include <llvm/Support/Error.h>

#include <string>

namespace warpsafe {

/// A CUDA toolkit, or NVIDIA's wheels unpacked to the same layout. Only its headers and libdevice are used.
struct Toolkit {
  std::string root;
  unsigned major = 0;
  unsigned minor = 0;

  std::string includeDir() const { return root + "/include"; }
  std::string libdevice() const { return root + "/nvvm/libdevice/libdevice.10.bc"; }
};

/// Takes `root` if given, else CUDA_HOME or CUDA_PATH, else the first of: the toolkit of the nvcc on PATH,
/// /usr/local/cuda, and the headers that the build downloaded.
llvm::Expected<Toolkit> findToolkit(llvm::StringRef root = "");

}  // namespace warpsafe
