#include "project/project.h"

#include <llvm/Support/FileSystem.h>

#include "frontend/inputs.h"
#include "project/programs.h"
#include "report/paths.h"

namespace warpsafe {
namespace {

using Files = std::vector<std::string>;

class Planner {
 public:
  Planner(const Selection& selection, Project& project) : selection_(selection), project_(project) {}

  llvm::Error plan() {
    if (llvm::Error error = chooseDatabase().moveInto(database_)) return error;
    project_.database = database_.path;
    Files files = gatherFiles();
    for (const std::string& file : files)
      if (llvm::Error error = project_.config.excludes(file) ? llvm::Error::success() : project_.config.addNested(file))
        return error;
    surroundings_ = link(files);
    project_.excluded = std::erase_if(files, [&](const std::string& file) { return project_.config.excludes(file); });
    for (const auto [index, file] : llvm::enumerate(files))
      if (index % selection_.shards == selection_.shard)
        if (llvm::Error error = addUnits(file)) return error;
    return llvm::Error::success();
  }

 private:
  const std::string& namedBuild() const { return selection_.build.empty() ? project_.config.build : selection_.build; }

  llvm::Expected<Database> chooseDatabase() const {
    if (selection_.database) return *selection_.database;
    if (namedBuild().empty()) return findDatabase(project_.folder);
    llvm::Expected<Database> database = loadDatabase(namedBuild());
    if (database && database->filesUnder("/").empty())
      return llvm::createStringError(displayPath(database->path) + " compiles no CUDA file");
    return database;
  }

  /// With no path, a build that was found further up counts only under the working directory.
  Files builtFiles() const {
    const std::string here = absolutePath(".");
    const bool isNear = isWithin(database_.path, here) || !namedBuild().empty();
    return database_.filesUnder(isNear ? "/" : here);
  }

  llvm::Expected<Files> filesAt(const std::string& path) const {
    if (selection_.overlay.contains(absolutePath(path))) return Files{sourcePath(path)};
    if (!llvm::sys::fs::is_directory(path)) return sourcesAt(path);
    Files files = database_.filesUnder(absolutePath(path));
    if (files.empty() && namedBuild().empty()) return sourcesAt(path);
    if (files.empty()) return llvm::createStringError("the build compiles no CUDA file in this folder");
    for (const std::string& file :
         namedBuild().empty() ? llvm::expectedToOptional(sourcesAt(path)).value_or(Files()) : Files())
      if (file.ends_with(".cu")) files.push_back(file);
    std::ranges::sort(files);
    return files;
  }

  /// Each once, in the order given.
  Files gatherFiles() {
    Files files = selection_.paths.empty() ? builtFiles() : Files();
    for (const std::string& path : files.empty() && selection_.paths.empty() ? Files{"."} : selection_.paths) {
      if (llvm::Expected<Files> found = filesAt(path))
        llvm::append_range(files, *found);
      else
        project_.failures[absolutePath(path)] = toString(found.takeError());
    }
    std::set<std::string> seen;
    std::erase_if(files, [&](const auto& file) { return !seen.insert(file).second; });
    return files;
  }

  /// A file that is excluded, or left to another shard, is still part of its program.
  std::map<std::string, Surroundings> link(const Files& files) const {
    LinkInputs inputs{{files.begin(), files.end()}, database_.sources, {}, selection_.overlay};
    for (const std::string& path : selection_.paths.empty() ? Files{"."} : selection_.paths)
      if (database_.sources.empty() && llvm::sys::fs::is_directory(path))
        inputs.others.merge(sourcesIn(absolutePath(path), /*isDeep=*/true));
    const auto addFolders = [&](const CompileFlags& flags) {
      inputs.includeDirs.insert(flags.includeDirs.begin(), flags.includeDirs.end());
    };
    addFolders(selection_.flags);
    for (const auto& [file, command] : database_.commands) addFolders(command.flags);
    for (const std::string& file : files) addFolders(project_.config.at(file).flags);
    return findSurroundings(inputs);
  }

  /// A build made elsewhere may name a toolkit that this machine lacks.
  llvm::Expected<Toolkit> toolkitFor(const CompileCommand& command) {
    const std::string& root = selection_.cudaPath.empty() ? command.toolkit : selection_.cudaPath;
    if (const auto known = toolkits_.find(root); known != toolkits_.end()) return known->second;
    llvm::Expected<Toolkit> toolkit = findToolkit(root);
    if (!toolkit && root != selection_.cudaPath) {
      llvm::consumeError(toolkit.takeError());
      toolkit = findToolkit();
    }
    if (toolkit) toolkits_[root] = *toolkit;
    return toolkit;
  }

  llvm::Error addUnits(const std::string& file) {
    if (const auto failure = database_.failures.find(file); failure != database_.failures.end()) {
      project_.failures.insert(*failure);
      return llvm::Error::success();
    }
    const CompileCommand bare;
    std::vector<const CompileCommand*> commands = database_.commandsFor(file);
    if (commands.empty()) commands = {&bare};
    std::set<CompileFlags> seen;
    for (const CompileCommand* command : commands) {
      Unit unit{.path = file,
                .flags = command->flags,
                .cacheHeaders = selection_.caches,
                .overlay = selection_.overlay,
                .surroundings = surroundings_[file]};
      unit.flags.extend(project_.config.at(file).flags);
      unit.flags.extend(selection_.flags);
      if (llvm::Error error = toolkitFor(*command).moveInto(unit.toolkit)) return error;
      if (seen.insert(unit.flags).second) project_.units.push_back(std::move(unit));
    }
    return llvm::Error::success();
  }

  const Selection& selection_;
  Project& project_;
  Database database_;
  std::map<std::string, Toolkit> toolkits_;
  std::map<std::string, Surroundings> surroundings_;
};

}  // namespace

llvm::Expected<Project> openProject(const Selection& selection) {
  Project project{.folder = commonFolder(selection.paths), .isWhole = selection.paths.empty() && selection.shards == 1};
  if (llvm::Error error = findConfig(project.folder).moveInto(project.config)) return error;
  if (llvm::Error error = Planner(selection, project).plan()) return error;
  return project;
}

}  // namespace warpsafe
