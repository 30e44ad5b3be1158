#pragma once

#include <set>
#include <string>

namespace warpsafe {

/// What the other files of its program have to do with a file. A name has no namespace and no class. Constructors,
/// destructors and operators go by the name of their class, and other operators by `operator`.
struct Surroundings {
  std::set<std::string> used;     ///< What the file defines and they use.
  std::set<std::string> defined;  ///< What the file uses and they define.
};

}  // namespace warpsafe
