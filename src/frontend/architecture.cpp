#include "frontend/architecture.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace warpsafe {

using llvm::StringRef;

unsigned numberOf(StringRef architecture) { return std::stoi(architecture.drop_front(strlen("sm_")).str()); }

std::vector<std::string> architectureArguments(StringRef architecture, bool isDevice) {
  const std::string number = llvm::utostr(numberOf(architecture));
  const std::string version = number + "0";
  const bool isSpecific = architecture.ends_with("a"), isFamily = architecture.ends_with("f");
  // Clang knows no families. The instructions of one are among those of each of its members.
  std::vector<std::string> arguments = {"--cuda-gpu-arch=sm_" + number + (isSpecific || isFamily ? "a" : ""),
                                        "-D" + kArchitectureList.str() + "=" + version};
  if (!isDevice) return arguments;
  arguments.emplace_back("-DCUDA_DOUBLE_MATH_FUNCTIONS");
  if (isSpecific) arguments.push_back("-D__CUDA_ARCH_SPECIFIC__=" + version);
  if (isSpecific || isFamily) arguments.push_back("-D__CUDA_ARCH_FAMILY_SPECIFIC__=" + version);
  if (isFamily) arguments.push_back("-U__CUDA_ARCH_FEAT_SM" + number + "_ALL");
  return arguments;
}

void defineArchitectureList(CompileFlags& flags) {
  const std::string definition = "-D" + kArchitectureList.str() + "=";
  std::erase_if(flags.macros, [&](StringRef macro) { return macro.starts_with(definition); });
  std::set<unsigned> numbers;
  for (const std::string& architecture : flags.architectures) numbers.insert(numberOf(architecture));
  const auto versionOf = [](unsigned number) { return llvm::utostr(10 * number); };
  if (numbers.size() > 1) flags.macros.push_back(definition + llvm::join(llvm::map_range(numbers, versionOf), ","));
}

}  // namespace warpsafe
