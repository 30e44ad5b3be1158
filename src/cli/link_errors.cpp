#include "cli/link_errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <vector>

namespace warpsafe {
namespace {

using llvm::StringRef;

struct Cause {
  StringRef error;
  StringRef meaning;  ///< `\1` is the error's first group.
};

/// The first that fits counts.
constexpr Cause kCauses[] = {
    {"^undefined symbol: main$", "no file defines `main`"},
    {"^undefined symbol: (cuda[A-Z].*)", "`\\1` of CUDA's runtime is not supported on the CPU"},
    {"^undefined symbol: cu[A-Z].*", "CUDA's driver API is not supported on the CPU"},
    {"^undefined symbol: (cublas|cudnn|cufft|curand|cusolver|cusparse|cutensor|cupti|nccl|npp|nvjpeg|nvJitLink|nvml|"
     "nvrtc|nvshmem).*",
     "NVIDIA's library \\1 is not supported on the CPU"},
    {"^undefined symbol: (__kmpc_.*)", "it uses a construct of OpenMP that is not supported (\\1)"},
    {"^undefined symbol: (omp_|GOMP_).*", "it uses OpenMP, so it needs -Xcompiler -fopenmp or -lgomp"},
    {"^undefined symbol: (.*)", "no file or library that is named defines `\\1`"},
    {"^duplicate symbol: (.*)", "`\\1` is defined twice"},
    {"^unable to find library -lgomp$", "GCC's OpenMP library, libgomp, is not installed"},
    {"^unable to find library (.*)", "there is no library for \\1; -L names a folder to look in"},
    {"^(cannot open .*)", "\\1"},
};

}  // namespace

std::optional<std::string> causesOfLinkFailure(StringRef messages) {
  std::vector<std::string> causes;
  for (const StringRef line : llvm::split(messages, '\n')) {
    const StringRef error = line.split(": error: ").second;
    const Cause* cause =
        llvm::find_if(kCauses, [&](const Cause& each) { return llvm::Regex(each.error).match(error); });
    if (cause == std::end(kCauses)) continue;
    std::string meaning = llvm::Regex(cause->error).sub(cause->meaning, error);
    if (!llvm::is_contained(causes, meaning)) causes.push_back(std::move(meaning));
  }
  return causes.empty() ? std::nullopt : std::optional(llvm::join(causes, "; "));
}

}  // namespace warpsafe
