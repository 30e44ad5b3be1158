#include "frontend/header_cache.h"

#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "frontend/include_prefix.h"
#include "frontend/nvcc_action.h"
#include "frontend/user_sources.h"
#include "report/archive.h"
#include "report/fields.h"

namespace warpsafe {

/// What an entry holds besides the precompiled header.
struct Manifest {
  Fingerprints inputs;
  std::vector<uint64_t> userDeclarations;
};

WARPSAFE_FIELDS(Manifest, inputs, userDeclarations)

namespace {

using namespace clang;

/// Raise it when a change to the front end changes what an entry holds.
constexpr llvm::StringLiteral kFormat = "4";

class HeaderWriter : public PCHGenerator {
 public:
  HeaderWriter(CompilerInstance& compiler, std::shared_ptr<PCHBuffer> buffer, Manifest& manifest)
      : PCHGenerator(compiler.getPreprocessor(), compiler.getModuleCache(), "", "", std::move(buffer),
                     compiler.getCodeGenOpts(), {}, /*AllowASTWithErrors=*/false, /*IncludeTimestamps=*/false),
        compiler_(compiler),
        userSources_(compiler),
        manifest_(manifest) {}

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) {
      const auto* function = dyn_cast<FunctionDecl>(declaration);
      const bool holdsCode =
          function ? function->doesThisDeclarationHaveABody() : !isa<TypedefNameDecl, EnumDecl>(declaration);
      if (holdsCode && !declaration->isFromASTFile() && userSources_.contains(declaration->getLocation()))
        declarations_.push_back(declaration);
    }
    return true;
  }

  void HandleTranslationUnit(ASTContext& ast) override {
    // Every later parse would read all these functions, only to look for wrong-side calls that are not stored anyway.
    compiler_.getSema().DeclsToCheckForDeferredDiags.clear();
    PCHGenerator::HandleTranslationUnit(ast);
    if (!hasEmittedPCH()) return;
    for (const Decl* declaration : declarations_)
      manifest_.userDeclarations.push_back(getWriter().getDeclID(declaration).getRawValue());
  }

 private:
  CompilerInstance& compiler_;
  UserSources userSources_;
  Manifest& manifest_;
  std::vector<Decl*> declarations_;
};

std::optional<CacheEntry> loadIfFresh(StringRef key, llvm::vfs::FileSystem& files, Manifest& manifest) {
  std::optional<CacheEntry> entry = loadCacheEntry(Shelf::Headers, key);
  if (!entry) return std::nullopt;
  const auto unchanged = [&](const auto& input) { return isUnchanged(files, input.first, input.second); };
  if (archive::read(entry->manifest, manifest) && llvm::all_of(manifest.inputs, unchanged)) return entry;
  manifest = {};
  return std::nullopt;
}

/// Precompiles `text`, as the file `path`, under `build`. The result goes on from `start` with that header read.
std::optional<ParseStart> precompile(const Unit& unit, const ParseStart& start, const CompilerInvocation& settings,
                                     StringRef path, StringRef text,
                                     llvm::function_ref<void(PreprocessorOptions&)> skipWhatIsRead) {
  auto build = std::make_shared<CompilerInvocation>(settings);
  build->getFrontendOpts().Inputs = {FrontendInputFile(path, settings.getFrontendOpts().Inputs.front().getKind())};
  build->getFrontendOpts().OutputFile.clear();
  build->getCodeGenOpts().MainFileName.clear();
  build->getLangOpts().CompilingPCH = true;
  build->getLangOpts().PCHInstantiateTemplates = true;
  build->getPreprocessorOpts().WriteCommentListToPCH = false;
  const std::string key = llvm::join_items('\0', WARPSAFE_VERSION, kFormat, getClangFullVersion(), text,
                                           llvm::join(build->getCC1CommandLine(), StringRef("\0", 1)));
  ParseStart next = start;
  next.files = withFile(start.files, path, llvm::MemoryBuffer::getMemBufferCopy(text));

  Manifest manifest;
  std::optional<CacheEntry> entry = loadIfFresh(key, *next.files, manifest);
  if (!entry && unit.isOneOfMany && !start.entries.empty() && !loadCacheEntry(Shelf::Results, key)) {
    storeCacheEntry(Shelf::Results, key, "asked for");
    return std::nullopt;
  }
  if (!entry) {
    const auto buffer = std::make_shared<PCHBuffer>();
    const FileSystemPtr files = recording(next.files, unit, start.inputs, manifest.inputs);
    const auto writer = [&](CompilerInstance& it) { return std::make_unique<HeaderWriter>(it, buffer, manifest); };
    if (llvm::errorToBool(parseLikeNvcc(*build, files, unit, TU_Prefix, writer)) || !buffer->IsComplete)
      return std::nullopt;
    entry = storeCacheEntry(Shelf::Headers, key, llvm::toStringRef(buffer->Data), archive::bytesOf(manifest));
  }

  // Clang reads the header from memory, so it does not matter what other processes do to the cache meanwhile.
  const std::string name = (kBuiltinDir + "/" + kDerivedPrefix + llvm::utohexstr(entry->checksum) + ".pch").str();
  next.files = withFile(next.files, name, llvm::MemoryBuffer::getMemBuffer(entry->payload, name, false));
  next.entries.push_back(std::make_shared<CacheEntry>(std::move(*entry)));
  next.inputs.push_back(std::move(manifest.inputs));
  next.userDeclarations = std::move(manifest.userDeclarations);
  auto use = std::make_shared<CompilerInvocation>(*start.invocation);
  use->getPreprocessorOpts().ImplicitPCHInclude = name;
  use->getPreprocessorOpts().DisablePCHOrModuleValidation = DisableValidationForModuleKind::PCH;
  skipWhatIsRead(use->getPreprocessorOpts());
  next.invocation = use;
  return next;
}

}  // namespace

std::optional<ParseStart> precompilePrelude(const Unit& unit, const ParseStart& plain) {
  CompilerInvocation settings(*plain.invocation);
  std::erase_if(settings.getHeaderSearchOpts().UserEntries, [&](const HeaderSearchOptions::Entry& entry) {
    return entry.Group < frontend::System || (llvm::is_contained(unit.flags.systemDirs, entry.Path) &&
                                              !entry.Path.starts_with(unit.toolkit.includeDir()));
  });
  settings.getPreprocessorOpts().Includes.resize(1);  // The prelude comes ahead of the user's forced includes.
  return precompile(unit, plain, settings, (kBuiltinDir + "/" + kDerivedPrefix + "empty.cuh").str(), "",
                    [](PreprocessorOptions& options) {
                      options.Macros.clear();
                      options.Includes.erase(options.Includes.begin());
                    });
}

std::optional<ParseStart> precompileIncludes(const Unit& unit, const ParseStart& prelude) {
  const auto text = prelude.files->getBufferForFile(unit.path);
  if (!text) return std::nullopt;
  const IncludePrefix prefix = includePrefixOf((*text)->getBuffer());
  if (prefix.size == 0 && prelude.invocation->getPreprocessorOpts().Includes.empty()) return std::nullopt;
  const StringRef folder = prefix.usesFolder ? llvm::sys::path::parent_path(unit.path) : StringRef(kBuiltinDir);
  return precompile(unit, prelude, *prelude.invocation, (folder + "/" + kDerivedPrefix + "includes.cuh").str(),
                    prefix.directives, [&](PreprocessorOptions& options) {
                      options.Includes.clear();
                      options.PrecompiledPreambleBytes = {prefix.size, true};
                    });
}

}  // namespace warpsafe
