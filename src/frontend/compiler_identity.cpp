#include "frontend/compiler_identity.h"

#include <clang/Lex/ExternalPreprocessorSource.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Path.h>

#include "frontend/file_system.h"
#include "report/paths.h"

namespace warpsafe {
namespace {

using namespace clang;
namespace path = llvm::sys::path;

/// nvcc has these with no host compiler.
constexpr StringRef kOfClangCuda[] = {"__CUDA__", "__NVPTX__", "__PTX__"};
constexpr StringRef kOfClang[] = {"__clang__",         "__clang_major__", "__clang_minor__", "__clang_patchlevel__",
                                  "__clang_version__", "__llvm__"};
constexpr StringRef kGccVersion[] = {"__GNUC__", "__GNUG__"};

/// The prelude hides it until cuda.h is included.
constexpr StringRef kVersion = "CUDA_VERSION";

/// A project may bring its own copy of CCCL. Each of its folders is known by its name and by a file in it.
constexpr std::pair<StringRef, StringRef> kCcclFolders[] = {
    {"cub", "version.cuh"}, {"thrust", "version.h"}, {"cuda", "std/version"}, {"nv", "target"}};

/// Other libraries have folders of their own in /usr/include.
bool isOfCLibrary(StringRef folder) {
  if (!folder.consume_front("/usr/include")) return false;
  const StringRef below = folder.ltrim('/').split('/').first;
  return below.contains("-linux-") ||
         llvm::is_contained({"", "arpa", "asm", "asm-generic", "bits", "gnu", "linux", "net", "netinet", "sys"}, below);
}

class CompilerIdentity : public PPCallbacks {
 public:
  CompilerIdentity(Preprocessor& preprocessor, const Toolkit& toolkit, HostCompiler host, bool& dependsOnHost)
      : preprocessor_(preprocessor), toolkit_(toolkit.includeDir()), host_(host), dependsOnHost_(dependsOnHost) {}

  void LexedFileChanged(FileID id, LexedFileChangeReason /*reason*/, SrcMgr::CharacteristicKind /*kind*/,
                        FileID /*previous*/, SourceLocation /*from*/) override {
    const SourceManager& sources = preprocessor_.getSourceManager();
    const auto file = sources.getFileEntryRefForID(id);
    // The main file is entered ahead of the predefined macros, and again after them.
    hasPredefines_ |= !file;
    if (!file || !hasPredefines_) return;
    const bool isNvcc = id == sources.getMainFileID() || !belongsToCompiler(path::parent_path(file->getName()));
    if (isNvcc == std::exchange(isNvcc_, isNvcc)) return;
    const SourceLocation at = sources.getLocForStartOfFile(id);
    if (answers_.empty()) prepareAnswers(at);
    for (const Answer& answer : answers_) define(answer.name, isNvcc ? answer.ofNvcc : answer.ofClang, at);
    // CCCL counts on Clang to have read cuda.h.
    IdentifierInfo* version = identifier(kVersion);
    if (std::exchange(lendsVersion_, !isNvcc && !preprocessor_.isMacroDefined(version))) define(version, nullptr, at);
    if (lendsVersion_) define(version, firstDefinitionOf(version), at);
  }

  void InclusionDirective(SourceLocation hash, const Token& /*include*/, StringRef /*name*/, bool /*isAngled*/,
                          CharSourceRange /*range*/, OptionalFileEntryRef file, StringRef /*searchPath*/,
                          StringRef /*relativePath*/, const Module* /*module*/, bool /*imported*/,
                          SrcMgr::CharacteristicKind /*kind*/) override {
    if (!file || !file->getName().starts_with(toolkit_) || path::filename(file->getName()) != "cuda.h") return;
    lendsVersion_ = false;
    define(identifier(kVersion), firstDefinitionOf(identifier(kVersion)), hash);
  }

  void Defined(const Token& name, const MacroDefinition& /*macro*/, SourceRange /*range*/) override { noteAsked(name); }
  void Ifdef(SourceLocation /*at*/, const Token& name, const MacroDefinition& /*macro*/) override { noteAsked(name); }
  void Ifndef(SourceLocation /*at*/, const Token& name, const MacroDefinition& /*macro*/) override { noteAsked(name); }
  void MacroExpands(const Token& name, const MacroDefinition& /*macro*/, SourceRange /*range*/,
                    const MacroArgs* /*arguments*/) override {
    noteAsked(name);
  }

 private:
  /// A null definition is none.
  struct Answer {
    IdentifierInfo* name;
    MacroInfo* ofClang;
    MacroInfo* ofNvcc;
  };

  void noteAsked(const Token& token) {
    if (host_ != HostCompiler::Gcc || !isNvcc_.value_or(false)) return;
    const StringRef name = token.getIdentifierInfo()->getName();
    dependsOnHost_ |= name == "__clang__" || name == "__GNUC__";
  }

  void prepareAnswers(SourceLocation at) {
    const auto add = [&](llvm::ArrayRef<StringRef> names, MacroInfo* ofNvcc) {
      for (const StringRef name : names)
        answers_.push_back({identifier(name), firstDefinitionOf(identifier(name)), ofNvcc});
    };
    answers_.push_back({identifier("__NVCC__"), nullptr, macroOf(tok::numeric_constant, "1", at)});
    add(kOfClangCuda, nullptr);
    if (host_ == HostCompiler::Gcc) {
      add(kOfClang, nullptr);
      // The C++ library comes with a GCC, and has its version.
      add(kGccVersion, macroOf(tok::raw_identifier, "_GLIBCXX_RELEASE", at));
      return;
    }
    // A precompiled header may have left GCC's answers.
    for (const StringRef name : llvm::concat<const StringRef>(kOfClang, kGccVersion))
      add(name, firstDefinitionOf(identifier(name)));
  }

  IdentifierInfo* identifier(StringRef name) const {
    IdentifierInfo* info = preprocessor_.getIdentifierInfo(name);
    if (info->isOutOfDate()) preprocessor_.getExternalSource()->updateOutOfDateIdentifier(*info);
    return info;
  }

  MacroInfo* firstDefinitionOf(const IdentifierInfo* name) const {
    MacroInfo* first = nullptr;
    for (MacroDirective* each = preprocessor_.getLocalMacroDirectiveHistory(name); each; each = each->getPrevious())
      if (auto* definition = dyn_cast<DefMacroDirective>(each)) first = definition->getInfo();
    return first;
  }

  MacroInfo* macroOf(tok::TokenKind kind, StringRef text, SourceLocation at) const {
    Token token;
    token.startToken();
    token.setKind(kind);
    preprocessor_.CreateString(text, token);
    if (kind == tok::raw_identifier) preprocessor_.LookUpIdentifierInfo(token);
    MacroInfo* macro = preprocessor_.AllocateMacroInfo(at);
    macro->setTokens(token, preprocessor_.getPreprocessorAllocator());
    macro->setDefinitionEndLoc(token.getLocation());
    return macro;
  }

  void define(IdentifierInfo* name, MacroInfo* macro, SourceLocation at) const {
    if (macro == preprocessor_.getMacroInfo(name)) return;
    if (macro)
      preprocessor_.appendDefMacroDirective(name, macro, at);
    else
      preprocessor_.appendMacroDirective(name, new (preprocessor_.getPreprocessorAllocator()) UndefMacroDirective(at));
  }

  bool belongsToCompiler(StringRef folder) {
    const auto [known, fresh] = folders_.try_emplace(folder);
    if (!fresh) return known->second;
    const StringRef clangs = preprocessor_.getHeaderSearchInfo().getHeaderSearchOpts().ResourceDir;
    const auto isIn = [&](StringRef root) { return isWithin(folder, root); };
    return known->second = isIn(toolkit_) || isIn(kBuiltinDir) || isIn(clangs) || folder.contains("/include/c++/") ||
                           folder.contains("/lib/gcc/") || isOfCLibrary(folder) || isInCccl(folder);
  }

  bool isInCccl(StringRef folder) const {
    llvm::vfs::FileSystem& files = preprocessor_.getFileManager().getVirtualFileSystem();
    for (; !folder.empty(); folder = path::parent_path(folder))
      for (const auto& [name, mark] : kCcclFolders)
        if (path::filename(folder) == name && files.exists(folder + "/" + mark)) return true;
    return false;
  }

  Preprocessor& preprocessor_;
  std::string toolkit_;
  HostCompiler host_;
  bool& dependsOnHost_;
  std::vector<Answer> answers_;
  llvm::StringMap<bool> folders_;
  bool hasPredefines_ = false;
  bool lendsVersion_ = false;
  std::optional<bool> isNvcc_;  ///< Whose answers stand.
};

}  // namespace

std::unique_ptr<PPCallbacks> passForNvcc(Preprocessor& preprocessor, const Toolkit& toolkit, HostCompiler host,
                                         bool& dependsOnHost) {
  return std::make_unique<CompilerIdentity>(preprocessor, toolkit, host, dependsOnHost);
}

}  // namespace warpsafe
