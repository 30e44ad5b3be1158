#include "frontend/nvcc_action.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>

#include "frontend/compile_errors.h"
#include "frontend/compiler_identity.h"
#include "frontend/shared_attribute.h"
#include "frontend/slips.h"
#include "frontend/source_limits.h"
#include "frontend/unused_templates.h"

namespace warpsafe {
namespace {

using namespace clang;

/// nvcc takes these, and Clang goes on from them to the same meaning.
constexpr diag::kind kHarmless[] = {
    diag::err_found_in_dependent_base,  // A call without `this->`.
    diag::err_cuda_nonstatic_constdev,  // `__device__ __shared__` in a function.
};

/// nvcc passes over an unrolling hint that makes no sense where it stands, and Clang does not. No hint changes a
/// result.
class NoUnrollHints : public SemaConsumer {
  /// By now the parser has added its handlers. They are removed by name.
  void InitializeSema(Sema& sema) override {
    auto* ignore = new EmptyPragmaHandler("unroll");
    sema.getPreprocessor().RemovePragmaHandler(ignore);
    sema.getPreprocessor().AddPragmaHandler(ignore);
  }
};

/// What each parse of a file learns for the next.
struct Lessons {
  HostCompiler host;
  TokenEdits edits;
  SkippedBodies skipped;
};

/// One try at a file.
class NvccAction : public ASTFrontendAction {
 public:
  NvccAction(const Unit& unit, TranslationUnitKind kind, const ConsumerFactory& makeConsumer, Lessons& lessons)
      : unit_(unit), kind_(kind), makeConsumer_(makeConsumer), lessons_(lessons), unused_(lessons.skipped) {}

  void noteError(const Diagnostic& error) {
    if (!isParsing_ || !getCompilerInstance().hasSema()) return;
    const Sema& sema = getCompilerInstance().getSema();
    slips_.noteError(error, sema);
    unused_.noteError(sema);
  }

  bool hasLearnt() const { return hasLearnt_; }
  bool dependsOnHost() const { return dependsOnHost_; }

 private:
  TranslationUnitKind getTranslationUnitKind() override { return kind_; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
    Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(passForNvcc(preprocessor, unit_.toolkit, lessons_.host, dependsOnHost_));
    preprocessor.setTokenWatcher([this, &compiler](const Token& token) {
      limitTokens(compiler, token);
      slips_.noteToken(token);
      lessons_.edits.apply(compiler.getPreprocessor(), token);
    });
    compiler.getFrontendOpts().SkipFunctionBodies = !lessons_.skipped.empty();
    isParsing_ = true;
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    consumers.push_back(limitParse(compiler));
    consumers.push_back(std::make_unique<NoUnrollHints>());
    consumers.push_back(unused_.consumer());
    consumers.push_back(makeConsumer_(compiler));
    return std::make_unique<MultiplexConsumer>(std::move(consumers));
  }

  void EndSourceFileAction() override {
    isParsing_ = false;
    CompilerInstance& compiler = getCompilerInstance();
    if (!compiler.getDiagnostics().hasErrorOccurred()) return;
    compiler.getFrontendOpts().DisableFree = false;  // Another parse may follow.
    // An error in a header that is checked alone more likely shows that something must come before it.
    const bool maySkip = unit_.path.ends_with(".cu") || unit_.path.ends_with(".cpp");
    hasLearnt_ = slips_.mend(compiler.getPreprocessor(), lessons_.edits) || (maySkip && unused_.skipFaulty());
  }

  const Unit& unit_;
  TranslationUnitKind kind_;
  const ConsumerFactory& makeConsumer_;
  Lessons& lessons_;
  Slips slips_;
  UnusedTemplates unused_;
  bool isParsing_ = false;
  bool hasLearnt_ = false;
  bool dependsOnHost_ = false;
};

struct Failure {
  std::string text;
  CompileErrors::Line line;
  bool dependsOnHost = false;
};

/// Parses again for as long as the errors teach something. There are only so many places to learn about.
std::optional<Failure> parseAndMend(const CompilerInvocation& invocation, const FileSystemPtr& files, const Unit& unit,
                                    TranslationUnitKind kind, const ConsumerFactory& makeConsumer, HostCompiler host) {
  Failure failure;
  for (Lessons lessons{host};;) {
    NvccAction action(unit, kind, makeConsumer, lessons);
    const auto own = std::make_shared<CompilerInvocation>(invocation);
    CompileErrors errors(unit, own->getDiagnosticOpts(), [&](const Diagnostic& error) { action.noteError(error); });
    CompilerInstance compiler(own);
    compiler.setVirtualFileSystem(files);
    compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
    // An LLVM with assertions does not let an error be ignored.
    if (!LLVM_ENABLE_ABI_BREAKING_CHECKS)
      for (const diag::kind error : kHarmless)
        compiler.getDiagnostics().setSeverity(error, diag::Severity::Ignored, {});
    compiler.setVerboseOutputStream(llvm::nulls());
    if (compiler.ExecuteAction(action)) return std::nullopt;
    // Where a mend did not help, or a skipped body is needed, the earlier message is about what the user wrote.
    const bool hasMovedOn = errors.firstLine() != failure.line && errors.firstLine() != CompileErrors::Line();
    if (failure.text.empty() || hasMovedOn) failure = {errors.text(), errors.firstLine()};
    failure.dependsOnHost = action.dependsOnHost();
    if (!action.hasLearnt()) return failure;
  }
}

}  // namespace

llvm::Error parseLikeNvcc(const CompilerInvocation& invocation, const FileSystemPtr& files, const Unit& unit,
                          TranslationUnitKind kind, const ConsumerFactory& makeConsumer) {
  registerSharedAttribute();
  const auto parseFor = [&](HostCompiler host) {
    return parseAndMend(invocation, files, unit, kind, makeConsumer, host);
  };
  const bool namesClang = llvm::is_contained(unit.flags.macros, "-D" + kClangHostMacro.str());
  const std::optional<Failure> failure = parseFor(namesClang ? HostCompiler::Clang : HostCompiler::Gcc);
  // What is written for GCC alone may be past Clang. nvcc takes that host too, and then compiles the other arm.
  if (!failure || (failure->dependsOnHost && !parseFor(HostCompiler::Clang))) return llvm::Error::success();
  return llvm::createStringError(failure->text);
}

}  // namespace warpsafe
