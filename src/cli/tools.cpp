#include "cli/tools.h"

#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include "frontend/toolkit.h"

#include "frontend/whole_file.h"

namespace warpsafe {

using llvm::Error;
using llvm::StringRef;

std::string toolPath(StringRef name) { return (WARPSAFE_LLVM_TOOLS "/" + name).str(); }

Error runTool(StringRef name, std::vector<std::string> arguments, std::optional<StringRef> log) {
  arguments.insert(arguments.begin(), toolPath(name));
  std::string problem;
  const int status = llvm::sys::ExecuteAndWait(arguments.front(), llvm::to_vector_of<StringRef>(arguments), {},
                                               {std::nullopt, std::nullopt, log}, 0, 0, &problem);
  if (status == 0) return Error::success();
  return llvm::createStringError(name + " failed" + (problem.empty() ? "" : ": " + problem));
}

std::string runtimeLibrary() { return installPrefix() + "/lib/libwarpsafe_runtime.so"; }

std::vector<std::string> gpuLibraries() {
  std::vector<std::string> names{"cuda", "cudadevrt", "culibos", "nvidia-ml", "nvToolsExt"};
  for (const std::string name :
       {"cudart",   "cublas", "cublasLt", "cudnn",     "cufft",  "cufftw", "curand", "cusolver",
        "cusparse", "nccl",   "nvjpeg",   "nvJitLink", "nvrtc",  "nppc",   "nppial", "nppicc",
        "nppidei",  "nppif",  "nppig",    "nppim",     "nppist", "nppisu", "nppitc", "npps"})
    names.insert(names.end(), {name, name + "_static"});
  return names;
}

Error writeFile(StringRef path, StringRef bytes) {
  if (path != "-" && path != "/dev/null") return writeWholeFile(path, bytes);
  return llvm::writeToOutput(path, [&](llvm::raw_ostream& out) { return out << bytes, Error::success(); });
}

}  // namespace warpsafe
