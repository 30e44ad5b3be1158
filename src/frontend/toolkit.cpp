#include "frontend/toolkit.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <optional>

namespace warpsafe {
namespace {

using llvm::StringRef;
using llvm::sys::path::parent_path;

std::string realPath(StringRef path) {
  llvm::SmallString<128> real;
  return llvm::sys::fs::real_path(path, real) ? path.str() : std::string(real);
}

std::optional<Toolkit> toolkitAt(StringRef root) {
  Toolkit toolkit{.root = realPath(root)};
  const auto header = llvm::MemoryBuffer::getFile(toolkit.includeDir() + "/cuda_runtime_api.h");
  if (!header) return std::nullopt;
  StringRef number = (*header)->getBuffer().split("#define CUDART_VERSION").second.ltrim();
  unsigned version = 0;
  if (number.consumeInteger(10, version)) return std::nullopt;
  toolkit.major = version / 1000;
  toolkit.minor = version % 1000 / 10;
  return toolkit;
}

llvm::Expected<Toolkit> namedToolkit(StringRef root, StringRef namedBy) {
  if (std::optional<Toolkit> toolkit = toolkitAt(root)) return *toolkit;
  return llvm::createStringError(namedBy + " is '" + root + "', which has no include/cuda_runtime_api.h");
}

}  // namespace

llvm::Expected<Toolkit> findToolkit(StringRef root) {
  if (!root.empty()) return namedToolkit(root, "--cuda-path");
  for (const StringRef variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const auto value = llvm::sys::Process::GetEnv(variable); value && !value->empty())
      return namedToolkit(*value, variable);

  std::vector<std::string> candidates;
  if (const auto nvcc = llvm::sys::findProgramByName("nvcc"))
    candidates.emplace_back(parent_path(parent_path(realPath(*nvcc))));
  candidates.emplace_back("/usr/local/cuda");
  const std::string self = llvm::sys::fs::getMainExecutable("", nullptr);
  candidates.push_back(parent_path(parent_path(self)).str() + "/cuda");
  for (const std::string& candidate : candidates)
    if (std::optional<Toolkit> toolkit = toolkitAt(candidate)) return *toolkit;
  return llvm::createStringError(
      "found no CUDA headers: name a toolkit with --cuda-path or CUDA_HOME, or run `make` to download them");
}

}  // namespace warpsafe
