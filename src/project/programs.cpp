#include "project/programs.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "project/name_index.h"

namespace warpsafe {
namespace {

using llvm::StringRef;
using Sources = NameIndex::Sources;
using Main = SourceNames::Main;

Sources operator&(Sources left, const Sources& right) { return std::move(left &= right); }

/// A symbol that some source uses and does not define.
struct Import {
  StringRef name;
  Sources importers;
  Sources definers;
  /// Those that may define it: where no definition was recognized, any that has its name, as a macro may make one.
  Sources suppliers;
};

class Linker {
 public:
  /// The sources from the `certain`th on are no part of the call or the build, and count only where they are needed.
  Linker(const NameIndex& index, size_t certain)
      : index_(index), alwaysMain_(index.withMain(Main::Always)), importsOf_(index.size()), linked_(index.size()) {
    findImports();
    programsOf_.assign(index.size(), Sources(index.size()));
    for (const Sources mains = index.withMain(Main::UnderCondition); const unsigned main : mains.set_bits()) {
      const Sources program = link(main);
      for (const unsigned source : program.set_bits()) programsOf_[source] |= program;
      linked_ |= program;
    }
    isCertain_ = Sources(certain, true);
    isCertain_.resize(index.size());
  }

  /// Whether the source is part of a program, and needs something that no source has.
  bool lacksDefinitions(unsigned source) const {
    return linked_.test(source) &&
           llvm::any_of(importsOf_[source], [&](const Import* each) { return each->definers.none(); });
  }

  Surroundings surroundingsOf(unsigned source) const {
    Surroundings found;
    for (const Import& import : imports_) {
      const auto usesIt = [&](unsigned other) { return mayBeLinked(source, other, import); };
      if (import.suppliers.test(source) && llvm::any_of(import.importers.set_bits(), usesIt))
        found.used.emplace(import.name);
    }
    for (const Import* import : importsOf_[source]) {
      const auto definesIt = [&](unsigned other) { return mayBeLinked(other, source, *import); };
      if (llvm::any_of(import->definers.set_bits(), definesIt)) found.defined.emplace(import->name);
    }
    return found;
  }

 private:
  void findImports() {
    llvm::StringMap<Sources> usersByName;
    for (const StringRef symbol : index_.declaredSymbols()) {
      const StringRef name = nameOfSymbol(symbol);
      const auto [users, added] = usersByName.try_emplace(name);
      if (added) users->second = index_.usersOf(name);
      const Sources declarers = index_.declarersOf(symbol);
      Import import{name, declarers & users->second, index_.definersOf(symbol)};
      import.suppliers = import.definers;
      if (import.definers.none()) {
        import.suppliers = index_.definersOfName(name);
        // A name with nothing to tell it by most likely means the one that the source itself defines.
        if (name == symbol) import.importers.reset(import.suppliers);
        import.suppliers |= users->second;
        import.suppliers |= declarers;
      }
      import.importers.reset(import.definers);
      if (import.importers.none()) continue;
      const Import& kept = imports_.emplace_back(std::move(import));
      for (const unsigned source : kept.importers.set_bits()) importsOf_[source].push_back(&kept);
    }
  }

  /// Where separate programs define the same symbol, each takes the definition whose path is most like its own.
  Sources link(unsigned main) const {
    const auto likeness = [&](unsigned source) {
      const std::string& path = index_.pathOf(main);
      return std::ranges::mismatch(path, index_.pathOf(source)).in1 - path.begin();
    };
    Sources program(index_.size());
    program.set(main);
    llvm::DenseSet<const Import*> done;
    for (llvm::SmallVector<unsigned> pending{main}; !pending.empty();) {
      for (const Import* import : importsOf_[pending.pop_back_val()]) {
        if (import->definers.test(main) || !done.insert(import).second) continue;
        Sources definers = import->definers;
        definers.reset(alwaysMain_);
        ptrdiff_t best = 0;
        for (const unsigned definer : definers.set_bits()) best = std::max(best, likeness(definer));
        for (const unsigned definer : definers.set_bits()) {
          if (likeness(definer) < best || program.test(definer)) continue;
          program.set(definer);
          pending.push_back(definer);
        }
      }
    }
    return program;
  }

  /// Whether `importer` may get the symbol from `supplier`.
  bool mayBeLinked(unsigned supplier, unsigned importer, const Import& import) const {
    // A file that includes another has its own copy of all that is in it.
    if (index_.includersOf(supplier).test(importer) || index_.includersOf(importer).test(supplier)) return false;
    if (alwaysMain_.test(supplier) && alwaysMain_.test(importer)) return false;
    if (programsOf_[importer].test(supplier)) return true;
    // No `main` needs a file that only registers itself, say. It goes with any program that has what it lacks.
    return isCertain_.test(supplier) && isCertain_.test(importer) && !programsOf_[importer].anyCommon(import.definers);
  }

  const NameIndex& index_;
  Sources alwaysMain_;
  Sources isCertain_;
  std::deque<Import> imports_;
  std::vector<std::vector<const Import*>> importsOf_;
  std::vector<Sources> programsOf_;  ///< For each source, all that are in some program with it.
  Sources linked_;                   ///< Those that are in some program.
};

}  // namespace

std::set<std::string> sourcesIn(const std::string& folder, bool isDeep) {
  std::set<std::string> sources;
  std::error_code error;
  for (llvm::sys::fs::recursive_directory_iterator entry(folder, error, /*follow_symlinks=*/false), end;
       entry != end && !error; entry.increment(error)) {
    const StringRef name = llvm::sys::path::filename(entry->path());
    if (!isDeep || name.starts_with(".") || name == "CMakeFiles") entry.no_push();
    if (llvm::is_contained({".cu", ".cpp", ".cc", ".cxx", ".c"}, llvm::sys::path::extension(name)))
      sources.insert(entry->path());
  }
  return sources;
}

std::map<std::string, Surroundings> findSurroundings(const LinkInputs& inputs) {
  std::vector<std::string> sources(inputs.called.begin(), inputs.called.end());
  llvm::copy_if(inputs.others, std::back_inserter(sources),
                [&](const auto& path) { return !inputs.called.contains(path); });
  NameIndex index(inputs.includeDirs, inputs.overlay);
  index.add(sources);
  std::optional<Linker> linker(std::in_place, index, sources.size());

  std::set<std::string> folders;
  for (unsigned source = 0; source < inputs.called.size(); ++source)
    if (linker->lacksDefinitions(source)) folders.emplace(llvm::sys::path::parent_path(sources[source]));
  std::vector<std::string> beside;
  for (const std::string& folder : folders)
    for (const std::string& path : sourcesIn(folder, /*isDeep=*/false))
      if (!inputs.called.contains(path) && !inputs.others.contains(path)) beside.push_back(path);
  if (!beside.empty()) {
    index.add(beside);
    linker.emplace(index, sources.size());
  }

  std::map<std::string, Surroundings> found;
  for (unsigned source = 0; source < inputs.called.size(); ++source)
    found[sources[source]] = linker->surroundingsOf(source);
  return found;
}

}  // namespace warpsafe
