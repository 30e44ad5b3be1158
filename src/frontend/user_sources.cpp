#include "frontend/user_sources.h"

#include <clang/Frontend/CompilerInstance.h>

#include "report/paths.h"

namespace warpsafe {

bool isSystemHeader(llvm::StringRef path, const clang::HeaderSearchOptions& search) {
  return llvm::any_of(search.UserEntries, [&](const auto& entry) {
    return entry.Group >= clang::frontend::System && path.starts_with(entry.Path) &&
           path.drop_front(entry.Path.size()).starts_with("/");
  });
}

UserSources::UserSources(const clang::CompilerInstance& compiler)
    : sources_(compiler.getSourceManager()),
      mainFile_(compiler.getFrontendOpts().Inputs.front().getFile()),
      search_(compiler.getHeaderSearchOpts()) {}

bool UserSources::contains(llvm::StringRef path) const {
  return path == mainFile_ || (!path.starts_with("<") && !isSystemHeader(path, search_));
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
