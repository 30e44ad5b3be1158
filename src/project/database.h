#pragma once

#include <map>
#include <optional>
#include <set>

#include "project/compile_command.h"

namespace warpsafe {

/// The CUDA files of a build. One that is compiled in several ways has several commands.
struct Database {
  std::string path;
  std::multimap<std::string, CompileCommand> commands;
  std::map<std::string, std::string> failures;  ///< Why a file's command could not be read.
  std::set<std::string> sources;                ///< All the files of the build, whatever their language.

  /// The file's own commands. A header, or a file that the build leaves out, gets that of its nearest neighbour.
  std::vector<const CompileCommand*> commandsFor(const std::string& file) const;
  /// Those at or under `folder`, sorted.
  std::vector<std::string> filesUnder(llvm::StringRef folder) const;
};

/// `path` is a compile_commands.json, or the folder that holds it.
llvm::Expected<Database> loadDatabase(llvm::StringRef path);

/// The nearest with some CUDA in it: in `start` or a folder above it within one repository, or in a build folder of
/// theirs. With none, its path is empty.
llvm::Expected<Database> findDatabase(llvm::StringRef start);

}  // namespace warpsafe
