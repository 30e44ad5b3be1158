#include "project/name_index.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include "report/paths.h"

namespace warpsafe {

using llvm::StringRef;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

static bool isPasted(StringRef name) { return name.contains(kPasted); }

void NameIndex::add(llvm::ArrayRef<std::string> sources) {
  size_t next = files_.size();
  for (const std::string& source : sources) sources_.push_back(fileAt(source));
  for (; next < files_.size(); ++next) findHeaders(files_[next]);
  findReaders();
  declarePastedNames();
}

unsigned NameIndex::fileAt(const std::string& path) {
  const auto [entry, added] = byPath_.try_emplace(path, files_.size());
  const unsigned index = entry->second;
  if (!added) return index;

  SourceNames names;
  if (const auto unsaved = overlay_.empty() ? overlay_.end() : overlay_.find(absolutePath(path));
      unsaved != overlay_.end()) {
    names = readSourceNames(unsaved->second);
  } else if (fs::is_regular_file(path)) {
    if (const auto text = llvm::MemoryBuffer::getFile(path)) names = readSourceNames((*text)->getBuffer());
  }
  for (const StringRef name : names.used.keys()) (isPasted(name) ? pastedUsers_ : users_)[name].push_back(index);
  for (const StringRef symbol : names.declared.keys())
    (isPasted(symbol) ? pastedDeclarers_ : declarers_)[symbol].push_back(index);
  for (const StringRef symbol : names.defined.keys()) {
    definers_[symbol].push_back(index);
    nameDefiners_[nameOfSymbol(symbol)].push_back(index);
  }
  byFileName_[path::filename(path)].push_back(index);
  files_.push_back({path, names.main, std::move(names.includes)});
  return index;
}

/// A header is not read for each source's own flags, so every match in any of the `-I` folders counts.
void NameIndex::findHeaders(File& file) {
  const auto addIfThere = [&](StringRef folder, StringRef name, auto& found) {
    llvm::SmallString<128> candidate(name);
    path::make_absolute(folder, candidate);
    path::remove_dots(candidate, /*remove_dot_dot=*/true);
    const bool isThere = byPath_.contains(candidate) || fs::is_regular_file(candidate);
    if (isThere) found.push_back(fileAt(candidate.str().str()));
    return isThere;
  };
  for (const std::string& name : file.includes) {
    if (addIfThere(path::parent_path(file.path), name, file.headers)) continue;
    const auto [entry, added] = inIncludeDirs_.try_emplace(name);
    if (added)
      for (const std::string& folder : includeDirs_) addIfThere(folder, name, entry->second);
    llvm::append_range(file.headers, entry->second);
    if (entry->second.empty()) file.missing.push_back(name);
  }
}

void NameIndex::findReaders() {
  for (File& file : files_) {
    file.readers = Sources(size());
    // The flags of a plain C++ file are not known, but a header that matters has been found by some other file.
    for (const std::string& name : file.missing)
      for (const unsigned header : byFileName_.lookup(path::filename(name)))
        if (StringRef(files_[header].path).ends_with("/" + name)) file.headers.push_back(header);
  }
  for (const auto [source, first] : llvm::enumerate(sources_)) {
    for (llvm::SmallVector<unsigned> pending{first}; !pending.empty();) {
      File& file = files_[pending.pop_back_val()];
      if (file.readers.test(source)) continue;
      file.readers.set(source);
      llvm::append_range(pending, file.headers);
    }
  }
}

void NameIndex::declarePastedNames() {
  for (const auto& [pattern, files] : pastedDeclarers_) {
    const StringRef fixed = pattern.trim(kPasted);
    for (const StringRef name : users_.keys())
      if (pattern.back() == kPasted ? name.starts_with(fixed) : name.ends_with(fixed))
        llvm::append_range(declarers_[name], files);
  }
}

NameIndex::Sources NameIndex::usersOf(StringRef name) const {
  Sources sources = readersOf(users_, name);
  for (size_t cut = 1; !pastedUsers_.empty() && cut < name.size(); ++cut) {
    sources |= readersOf(pastedUsers_, name.take_front(cut).str() + kPasted);
    sources |= readersOf(pastedUsers_, kPasted + name.drop_front(cut).str());
  }
  return sources;
}

NameIndex::Sources NameIndex::withMain(SourceNames::Main atLeast) const {
  Sources sources(size());
  for (const File& file : files_)
    if (file.main >= atLeast) sources |= file.readers;
  return sources;
}

NameIndex::Sources NameIndex::readersOf(const FilesByName& table, StringRef key) const {
  Sources sources(size());
  if (const auto found = table.find(key); found != table.end())
    for (const unsigned file : found->second) sources |= files_[file].readers;
  return sources;
}

}  // namespace warpsafe
