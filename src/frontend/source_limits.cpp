#include "frontend/source_limits.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTMutationListener.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Scope.h>
#include <clang/Sema/Sema.h>

#include "frontend/worker_limits.h"
#include "report/paths.h"

namespace warpsafe {
namespace {

using namespace clang;

constexpr uint64_t kMaxMebibytes = 32;
constexpr size_t kTextSample = 1024, kStrayNulls = 8;
constexpr unsigned kMaxIncludes = 100'000;
constexpr unsigned kMaxExpansions = 10'000'000;
constexpr unsigned kMaxTokens = 8'000'000;
constexpr unsigned kMaxInstances = 100'000;
constexpr unsigned kMaxNesting = 1000;

class LimitedFileSystem : public llvm::vfs::ProxyFileSystem {
 public:
  using ProxyFileSystem::ProxyFileSystem;

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine& path) override {
    if (const auto found = status(path)) {
      if (found->isOther() && path.str() != "/dev/null")
        exceed("it includes " + path + ", which is a device or a pipe and may never end");
      if (found->getSize() > kMaxMebibytes << 20)
        exceed(displayPath(path.str()) + " is larger than " + Twine(kMaxMebibytes) + " MiB");
    }
    return ProxyFileSystem::openFileForRead(path);
  }
};

[[noreturn]] void exceedAt(const SourceManager& sources, SourceLocation at, const Twine& limit) {
  const PresumedLoc place = sources.getPresumedLoc(at);
  if (place.isInvalid()) exceed(limit);
  exceed(displayPath(place.getFilename()) + ":" + Twine(place.getLine()) + ": " + limit);
}

class PreprocessorLimits : public PPCallbacks {
 public:
  explicit PreprocessorLimits(const SourceManager& sources) : sources_(sources) {}

  void LexedFileChanged(FileID id, LexedFileChangeReason reason, SrcMgr::CharacteristicKind /*kind*/,
                        FileID /*previous*/, SourceLocation from) override {
    if (reason != LexedFileChangeReason::EnterFile) return;
    if (++includes_ > kMaxIncludes)
      exceedAt(sources_, from, "files are included more than " + Twine(kMaxIncludes) + " times");
    if (sources_.getBufferData(id).take_front(kTextSample).count('\0') > kStrayNulls)
      exceedAt(sources_, sources_.getLocForStartOfFile(id),
               "null bytes show that this is a binary file, or else UTF-16 and not UTF-8");
  }

  void MacroExpands(const Token& name, const MacroDefinition& /*macro*/, SourceRange /*range*/,
                    const MacroArgs* /*arguments*/) override {
    if (++expansions_ > kMaxExpansions)
      exceedAt(sources_, name.getLocation(), "macros are expanded more than " + Twine(kMaxExpansions) + " times");
  }

 private:
  const SourceManager& sources_;
  unsigned includes_ = 0;
  unsigned expansions_ = 0;
};

class TemplateLimits : public ASTConsumer, ASTMutationListener {
  ASTMutationListener* GetASTMutationListener() override { return this; }
  void AddedCXXTemplateSpecialization(const ClassTemplateDecl* of, const ClassTemplateSpecializationDecl*) override {
    count(of);
  }
  void AddedCXXTemplateSpecialization(const VarTemplateDecl* of, const VarTemplateSpecializationDecl*) override {
    count(of);
  }
  void AddedCXXTemplateSpecialization(const FunctionTemplateDecl* of, const FunctionDecl*) override { count(of); }

  void count(const TemplateDecl* pattern) {
    if (++instances_[pattern] > kMaxInstances)
      exceedAt(
          pattern->getASTContext().getSourceManager(), pattern->getLocation(),
          "the template `" + pattern->getNameAsString() + "` has more than " + Twine(kMaxInstances) + " instances");
  }

  llvm::DenseMap<const TemplateDecl*, unsigned> instances_;
};

}  // namespace

FileSystemPtr limitFiles(FileSystemPtr base) {
  return limitsHold() ? llvm::makeIntrusiveRefCnt<LimitedFileSystem>(std::move(base)) : base;
}

std::unique_ptr<ASTConsumer> limitParse(CompilerInstance& compiler) {
  if (!limitsHold()) return std::make_unique<ASTConsumer>();
  Preprocessor& preprocessor = compiler.getPreprocessor();
  preprocessor.addPPCallbacks(std::make_unique<PreprocessorLimits>(compiler.getSourceManager()));
  return std::make_unique<TemplateLimits>();
}

void limitTokens(CompilerInstance& compiler, const Token& token) {
  if (!limitsHold()) return;
  const auto past = [&](const Twine& limit) { exceedAt(compiler.getSourceManager(), token.getLocation(), limit); };
  if (compiler.getPreprocessor().getTokenCount() > kMaxTokens)
    past("the file comes to more than " + Twine(kMaxTokens) + " tokens");
  // A branch or a loop opens two scopes.
  if (const Scope* scope = compiler.getSema().getCurScope(); scope && scope->getDepth() > 2 * kMaxNesting)
    past("statements are nested more than " + Twine(kMaxNesting) + " deep");
}

}  // namespace warpsafe
