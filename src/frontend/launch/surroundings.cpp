#include "frontend/launch/surroundings.h"

#include <map>

namespace warpsafe {

Surroundings& surroundingsOf(const std::string& path) {
  static std::map<std::string, Surroundings> byFile;
  return byFile[path];
}

}  // namespace warpsafe
