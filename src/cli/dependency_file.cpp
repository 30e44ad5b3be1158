#include "cli/dependency_file.h"

#include <clang/Basic/MakeSupport.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

#include "cli/tools.h"

namespace warpsafe {
namespace {

using llvm::StringRef;

std::string forMake(StringRef path) {
  llvm::SmallString<128> quoted;
  clang::quoteMakeTarget(path, quoted);
  return std::string(quoted);
}

std::string withExtension(StringRef path, StringRef extension) {
  llvm::SmallString<128> changed(path);
  llvm::sys::path::replace_extension(changed, extension);
  return std::string(changed);
}

}  // namespace

std::vector<Option> DependencyFile::options() {
  const auto mode = [this](StringRef name, StringRef help) {
    return Option{name, "", help, [this, name](StringRef) {
                    compiles_ = name.ends_with("D");
                    list_ = name.starts_with("-MM") ? HeaderList::User : HeaderList::All;
                    return true;
                  }};
  };
  return {mode("-M", "print each source's headers as a rule for make"),
          mode("-MM", "the same, without system headers"),
          mode("-MD", "write that rule beside the object file"),
          mode("-MMD", "the same, without system headers"),
          textOption("-MF", "FILE", "write the rule here", file_),
          textOption("-MT", "TARGET", "the rule's target", target_),
          switchOption("-MP", "add an empty rule for each header", phonyTargets_)};
}

llvm::Error DependencyFile::write(StringRef source, llvm::ArrayRef<std::string> headers, StringRef output,
                                  StringRef folder) const {
  if (list_ == HeaderList::None) return llvm::Error::success();
  std::set<std::string> paths;
  for (const std::string& header : headers)
    if (!llvm::sys::fs::equivalent(header, source)) paths.insert(forMake(header));
  // An object fits only the runtime that it was built for.
  if (list_ == HeaderList::All) paths.insert(forMake(runtimeLibrary()));

  const std::string inFolder = folder.empty() ? "" : folder.rtrim('/').str() + "/";
  const std::string object =
      compiles_ && !output.empty() ? output.str() : inFolder + withExtension(llvm::sys::path::filename(source), "o");
  std::string rules = (target_.empty() ? forMake(object) : inFolder + target_) + " : " + forMake(source);
  for (const std::string& path : paths) rules += " \\\n    " + path;
  rules += "\n";
  if (phonyTargets_)
    for (const std::string& path : paths) rules += "\n" + path + ":\n";

  if (!file_.empty()) return writeFile(file_, rules);
  if (compiles_) return writeFile(withExtension(object, "d"), rules);
  return writeFile(output.empty() ? "-" : output, rules);
}

}  // namespace warpsafe
