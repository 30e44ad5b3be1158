#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/StringMap.h>

#include <deque>
#include <map>
#include <set>

#include "project/source_names.h"

namespace warpsafe {

/// Which sources use, declare and define each name, in their own text or in the user's headers that they include. A
/// set of sources is a bit for each, in the order in which they were added.
class NameIndex {
 public:
  using Sources = llvm::BitVector;

  NameIndex(std::set<std::string> includeDirs, const std::map<std::string, std::string>& overlay)
      : includeDirs_(std::move(includeDirs)), overlay_(overlay) {}

  /// Reads the sources and their headers. A file that cannot be read names nothing.
  void add(llvm::ArrayRef<std::string> sources);

  size_t size() const { return sources_.size(); }
  const std::string& pathOf(unsigned source) const { return files_[sources_[source]].path; }
  /// The source itself, and those that include it.
  const Sources& includersOf(unsigned source) const { return files_[sources_[source]].readers; }
  Sources withMain(SourceNames::Main atLeast) const;

  auto declaredSymbols() const { return declarers_.keys(); }
  Sources usersOf(llvm::StringRef name) const;
  Sources declarersOf(llvm::StringRef symbol) const { return readersOf(declarers_, symbol); }
  Sources definersOf(llvm::StringRef symbol) const { return readersOf(definers_, symbol); }
  /// Those that define any symbol of this name.
  Sources definersOfName(llvm::StringRef name) const { return readersOf(nameDefiners_, name); }

 private:
  using FilesByName = llvm::StringMap<llvm::SmallVector<unsigned, 1>>;

  struct File {
    std::string path;
    SourceNames::Main main = SourceNames::Main::None;
    std::vector<std::string> includes;
    std::vector<unsigned> headers;
    std::vector<std::string> missing;  ///< The includes that were not found.
    Sources readers;
  };

  unsigned fileAt(const std::string& path);
  void findHeaders(File& file);
  void findReaders();
  void declarePastedNames();
  Sources readersOf(const FilesByName& table, llvm::StringRef key) const;

  std::set<std::string> includeDirs_;
  const std::map<std::string, std::string>& overlay_;
  std::deque<File> files_;
  std::vector<unsigned> sources_;
  llvm::StringMap<unsigned> byPath_;
  FilesByName byFileName_, inIncludeDirs_;
  FilesByName pastedUsers_, pastedDeclarers_;
  FilesByName users_, declarers_, definers_, nameDefiners_;
};

}  // namespace warpsafe
