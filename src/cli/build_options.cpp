#include "cli/build_options.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

#include "project/compile_command.h"

namespace warpsafe {
namespace {

using llvm::Error;
using llvm::StringRef;
using Words = std::vector<std::string>;

/// Takes a list with commas or spaces, as nvcc does.
Option listOption(StringRef name, StringRef value, StringRef help, Words& target, const char* prefix) {
  return {name, value, help, [&target, prefix](StringRef list) {
            llvm::SmallVector<StringRef> items;
            llvm::SplitString(list, items, *prefix == '\0' ? ", " : ",");
            for (const StringRef item : items) target.push_back(prefix + item.trim('"').str());
            return true;
          }};
}

}  // namespace

std::vector<Option> BuildOptions::options() {
  const auto takeTimeout = [this](StringRef text) {
    constexpr double kLongest = 1e6;
    double seconds = 0;
    if (text.getAsDouble(seconds) || !(seconds > 0 && seconds <= kLongest)) return false;
    timeoutMilliseconds = std::ceil(seconds * 1000);
    return true;
  };
  return {switchOption("--profile", "list loops and branches by the lanes that they leave idle", profile),
          {"--timeout", "SECONDS", "stop a kernel that runs longer than this, and say where it was", takeTimeout},
          {"-O", "LEVEL", "optimize host code, from 0 to 3; kernels always are",
           [this](StringRef text) {
             return !text.getAsInteger(10, optimization) && (optimization = std::min(optimization, 3U), true);
           }},
          listOption("-Xcompiler", "OPTIONS", "for the host's compiler", hostOptions, ""),
          listOption("-Xlinker", "OPTIONS", "for the linker", linkOptions, "-Wl,"),
          {"-x", "cu", "take every source as CUDA, whatever its name",
           [this](StringRef name) { return (allCuda = name == "cu") || name == "c++" || name == "c"; }},
          listOption("-L", "DIR", "look for libraries here", linkOptions, "-L"),
          listOption("-l", "LIBRARY", "link with this library", linkOptions, "-l")};
}

bool BuildOptions::usesOpenMp() const {
  return llvm::any_of(hostOptions, [](StringRef option) { return option.split('=').first == "-fopenmp"; });
}

Error BuildOptions::complete(const Arguments& arguments) {
  flags = underEnvironment(arguments.flags);
  for (const StringRef variable : {kPrependVariable, kAppendVariable}) takeKnownOptions(wordsIn(variable), options());
  jobs = arguments.jobs;
  cacheHeaders = !arguments.noCache;
  if (Error error = findToolkit(arguments.cudaPath).moveInto(toolkit)) return error;
  // CMake names the toolkit's headers, which have their own place in the search.
  std::erase(flags.systemDirs, toolkit.includeDir());
  return Error::success();
}

}  // namespace warpsafe
