#include "project/database.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

#include "report/paths.h"

namespace warpsafe {
namespace {

using llvm::StringRef;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

constexpr StringRef kName = "/compile_commands.json";

std::set<std::string> entriesOf(StringRef folder) {
  std::set<std::string> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end && !error; entry.increment(error))
    entries.insert(entry->path());
  return entries;
}

/// Presets put one build in each folder under `build`.
std::vector<std::string> buildFoldersOf(StringRef folder) {
  std::vector<std::string> folders = {folder.str()};
  for (const std::string& entry : entriesOf(folder)) {
    if (!path::filename(entry).starts_with("build") && !path::filename(entry).starts_with("cmake-build")) continue;
    folders.push_back(entry);
    llvm::append_range(folders, entriesOf(entry));
  }
  return folders;
}

/// A source of the same name comes first, and then one that shares more folders.
std::pair<bool, ptrdiff_t> nearness(StringRef a, StringRef b) {
  const auto* differs = std::ranges::mismatch(a, b).in1;
  return {path::stem(a) == path::stem(b), std::count(a.begin(), differs, '/')};
}

}  // namespace

std::vector<const CompileCommand*> Database::commandsFor(const std::string& file) const {
  std::vector<const CompileCommand*> found;
  for (const auto& [name, command] : llvm::make_range(commands.equal_range(file))) found.push_back(&command);
  if (!found.empty() || commands.empty()) return found;
  return {
      &std::ranges::max_element(commands, {}, [&](const auto& each) { return nearness(each.first, file); })->second};
}

std::vector<std::string> Database::filesUnder(StringRef folder) const {
  std::set<std::string> files;
  for (const StringRef file :
       llvm::concat<const std::string>(llvm::make_first_range(commands), llvm::make_first_range(failures)))
    if (isWithin(file, folder)) files.emplace(file);
  return {files.begin(), files.end()};
}

llvm::Expected<Database> loadDatabase(StringRef path) {
  Database database{.path = sourcePath(fs::is_directory(path) ? (path + kName).str() : path.str())};
  const std::string name = displayPath(database.path);
  if (!fs::is_regular_file(database.path))
    return llvm::createStringError(
        "there is no " + name + "; CMake writes one under -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and `bear -- make` does");
  std::string problem;
  const auto json = clang::tooling::JSONCompilationDatabase::loadFromFile(database.path, problem,
                                                                          clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!json) return llvm::createStringError("cannot read " + name + ": " + problem);
  for (const clang::tooling::CompileCommand& entry : json->getAllCompileCommands()) {
    llvm::SmallString<128> source(entry.Filename);
    path::make_absolute(entry.Directory, source);
    database.sources.insert(sourcePath(source, path::parent_path(database.path)));
    // The rest need not have their flags read.
    const auto saysCuda = [](StringRef word) {
      return word.contains("nvcc") || word.ends_with("cu") || word.ends_with("cuda");
    };
    if (llvm::none_of(entry.CommandLine, saysCuda) && !saysCuda(entry.Filename)) continue;
    const std::string directory = absolutePath(entry.Directory, path::parent_path(database.path));
    const std::string file = sourcePath(entry.Filename, directory);
    llvm::Expected<CompileCommand> command = readCompileCommand(entry.CommandLine, directory);
    if (command && command->compilesAsCuda(file)) database.commands.emplace(file, std::move(*command));
    const std::string reason = toString(command.takeError());
    const auto isLanguage = [](StringRef word) { return llvm::is_contained({"cu", "cuda", "-x=cu", "-xcuda"}, word); };
    if (!reason.empty() && (file.ends_with(".cu") || llvm::any_of(entry.CommandLine, isLanguage)))
      database.failures[file] = reason;
  }
  return database;
}

llvm::Expected<Database> findDatabase(StringRef start) {
  for (StringRef folder = start; path::has_parent_path(folder); folder = path::parent_path(folder)) {
    for (const std::string& build : buildFoldersOf(folder)) {
      if (!fs::is_regular_file(build + kName)) continue;
      llvm::Expected<Database> database = loadDatabase(build);
      if (!database || !database->filesUnder(build == start ? "/" : folder).empty()) return database;
    }
    if (fs::exists(folder + "/.git")) break;
  }
  return Database();
}

}  // namespace warpsafe
