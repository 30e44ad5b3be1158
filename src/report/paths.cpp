#include "report/paths.h"

#include <filesystem>

namespace warpsafe {

std::string absolutePath(llvm::StringRef path) {
  std::error_code error;
  // Links are resolved, since `link/..` is not `.`, and so that a header reached by two names holds one set of sites.
  const auto resolved = std::filesystem::weakly_canonical(std::filesystem::absolute(path.str(), error), error);
  return error ? path.str() : resolved.string();
}

std::string displayPath(llvm::StringRef absolute) {
  static const std::string here = absolutePath(".") + "/";
  absolute.consume_front(here);
  return absolute.str();
}

}  // namespace warpsafe
