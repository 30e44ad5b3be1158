#pragma once

#include <map>
#include <string>
#include <vector>

#include "frontend/flags.h"
#include "frontend/launch/surroundings.h"
#include "frontend/toolkit.h"

namespace warpsafe {

enum class Side { Device, Host };

/// One compilation: a file, seen from one side, for one architecture.
struct Unit {
  std::string path;  ///< Absolute.
  CompileFlags flags;
  Toolkit toolkit;
  std::string architecture = "sm_80";
  Side side = Side::Device;
  bool cacheHeaders = true;
  /// Its own includes are precompiled only once they are asked for again, so that they do not flood the cache.
  bool isOneOfMany = false;
  /// For Clang's driver, after all the others.
  std::vector<std::string> extraArguments;
  /// Text that stands in for files, by absolute path: an unsaved buffer, or a trial repair.
  std::map<std::string, std::string> overlay;
  Surroundings surroundings;
};

}  // namespace warpsafe
