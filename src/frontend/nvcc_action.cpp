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
#include "frontend/slips/slips.h"
#include "frontend/slips/unused_templates.h"
#include "frontend/source_limits.h"

namespace warpsafe {
namespace {

using namespace clang;

/// nvcc takes these, and Clang goes on from them to the same meaning.
constexpr diag::kind kHarmless[] = {
    diag::err_found_in_dependent_base,  // A call without `this->`.
    diag::err_cuda_nonstatic_constdev,  // `__device__ __shared__` in a function.
    diag::err_template_param_shadow,
    diag::err_switch_into_protected_scope,  // A `case` after a variable that has an initializer.
};

/// nvcc passes over an unrolling hint that makes no sense where it stands, and Clang does not. No hint changes a
/// result.
class NoUnrollHints : public SemaConsumer {
  /// By now the parser has added its handlers. They are removed by name.
  void InitializeSema(Sema& sema) override {
    for (const char* name : {"unroll", "nounroll"}) {
      auto* ignore = new EmptyPragmaHandler(name);
      sema.getPreprocessor().RemovePragmaHandler(ignore);
      sema.getPreprocessor().AddPragmaHandler(ignore);
    }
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

  void note(const Diagnostic& message) {
    if (!tokens_ || !getCompilerInstance().hasSema()) return;
    const Sema& sema = getCompilerInstance().getSema();
    slips_.note(message, sema);
    if (!sema.getDiagnostics().getDiagnosticIDs()->isNote(message.getID())) unused_.noteError(message.getID(), sema);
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
      tokens_->add(token);
      lessons_.edits.apply(compiler.getPreprocessor(), token);
    });
    compiler.getFrontendOpts().SkipFunctionBodies = !lessons_.skipped.empty();
    tokens_.emplace(preprocessor, lessons_.edits);
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    consumers.push_back(limitParse(compiler));
    consumers.push_back(std::make_unique<NoUnrollHints>());
    consumers.push_back(unused_.consumer());
    consumers.push_back(makeConsumer_(compiler));
    return std::make_unique<MultiplexConsumer>(std::move(consumers));
  }

  void EndSourceFileAction() override {
    CompilerInstance& compiler = getCompilerInstance();
    if (!compiler.getDiagnostics().hasErrorOccurred()) return;
    compiler.getFrontendOpts().DisableFree = false;  // Another parse may follow.
    slips_.mend(*tokens_);
    hasLearnt_ = tokens_->hasNewEdits() || unused_.skipFaulty();
  }

  const Unit& unit_;
  TranslationUnitKind kind_;
  const ConsumerFactory& makeConsumer_;
  Lessons& lessons_;
  Slips slips_;
  UnusedTemplates unused_;
  std::optional<ParsedTokens> tokens_;
  bool hasLearnt_ = false;
  bool dependsOnHost_ = false;
};

struct Failure {
  std::string text;
  CompileErrors::First first;
  bool dependsOnHost = false;
};

/// Parses again for as long as the errors teach something. There are only so many places to learn about.
std::optional<Failure> parseAndMend(const CompilerInvocation& invocation, const FileSystemPtr& files, const Unit& unit,
                                    TranslationUnitKind kind, const ConsumerFactory& makeConsumer, HostCompiler host) {
  Failure failure;
  for (Lessons lessons{host};;) {
    NvccAction action(unit, kind, makeConsumer, lessons);
    const auto own = std::make_shared<CompilerInvocation>(invocation);
    CompileErrors errors(unit, own->getDiagnosticOpts(), [&](const Diagnostic& message) { action.note(message); });
    CompilerInstance compiler(own);
    compiler.setVirtualFileSystem(files);
    compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
    // An LLVM with assertions does not let an error be ignored.
    if (!LLVM_ENABLE_ABI_BREAKING_CHECKS)
      for (const diag::kind error : kHarmless)
        compiler.getDiagnostics().setSeverity(error, diag::Severity::Ignored, {});
    compiler.setVerboseOutputStream(llvm::nulls());
    if (compiler.ExecuteAction(action)) return std::nullopt;
    // Where a mend made another error of one, or a skipped body is needed, the earlier message is the user's.
    const CompileErrors::First& first = errors.first();
    const bool isOfMend = first.line.empty() || (first.line == failure.first.line && first.id != failure.first.id);
    if (failure.text.empty() || !isOfMend) failure = {errors.text(), first};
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
