#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>

#include <map>
#include <string>
#include <vector>

#include "report/report.h"

namespace clang {
class Decl;
}
namespace llvm {
class Module;
}

namespace warpsafe {

class UserSources;

/// A barrier or warp call as the source has it, whether or not it becomes code.
struct WrittenSite {
  Site site;
  std::vector<Location> functions;  ///< Those that enclose it; a lambda stands in another.
  std::string reason;               ///< What to say if no kernel reaches it.
};

/// Goes by the names of the calls, since in a template that is never instantiated there is nothing else to go by.
std::vector<WrittenSite> writtenSitesIn(llvm::ArrayRef<clang::Decl*> declarations, const UserSources& userSources);

/// Each site as `Unseen`, or as `Discarded` if a kernel of `module` reaches its function. Any verdict of the analysis
/// outranks both.
std::map<Site, Verdict> defaultVerdicts(llvm::ArrayRef<WrittenSite> sites, const llvm::Module& module,
                                        const llvm::StringMap<std::string>& userFiles);

}  // namespace warpsafe
