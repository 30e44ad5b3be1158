#include "frontend/user_sources.h"

#include <clang/Frontend/CompilerInstance.h>

#include "report/paths.h"

namespace warpsafe {

UserSources::UserSources(const clang::CompilerInstance& compiler)
    : sources_(compiler.getSourceManager()), mainFile_(compiler.getFrontendOpts().Inputs.front().getFile()) {
  for (const auto& entry : compiler.getHeaderSearchOpts().UserEntries)
    if (entry.Group >= clang::frontend::System) systemDirs_.push_back(entry.Path + "/");
}

bool UserSources::contains(llvm::StringRef path) const {
  if (path == mainFile_) return true;
  return !path.starts_with("<") &&
         llvm::none_of(systemDirs_, [&](const std::string& dir) { return path.starts_with(dir); });
}

bool UserSources::contains(clang::SourceLocation location) const {
  if (location.isInvalid()) return false;
  const auto file = sources_.getFileEntryRefForID(sources_.getFileID(sources_.getExpansionLoc(location)));
  return file && contains(file->getName());
}

Location UserSources::locate(clang::SourceLocation location) const {
  const clang::PresumedLoc place = sources_.getPresumedLoc(location);
  return {absolutePath(place.getFilename()), place.getLine(), place.getColumn()};
}

}  // namespace warpsafe
