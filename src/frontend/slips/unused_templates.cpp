#include "frontend/slips/unused_templates.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Sema/Sema.h>

namespace warpsafe {
namespace {

using namespace clang;

Place placeOf(const Decl& declaration) {
  return warpsafe::placeOf(declaration.getLocation(), declaration.getASTContext().getSourceManager());
}

bool isOfSyntaxOrLookup(unsigned id) {
  constexpr unsigned kUndeclared[] = {diag::err_undeclared_var_use, diag::err_undeclared_var_use_suggest,
                                      diag::err_unknown_typename,   diag::err_unknown_typename_suggest,
                                      diag::err_no_template,        diag::err_no_template_suggest};
  return id < diag::DIAG_START_AST || llvm::is_contained(kUndeclared, id);
}

}  // namespace

class UnusedTemplates::Consumer : public ASTConsumer {
 public:
  explicit Consumer(UnusedTemplates& owner) : owner_(owner) {}

  bool shouldSkipFunctionBody(Decl* function) override { return owner_.skipped_.contains(placeOf(*function)); }

  void HandleCXXImplicitFunctionInstantiation(FunctionDecl* instance) override {
    if (const FunctionDecl* pattern = owner_.faulty_.empty() ? nullptr : instance->getTemplateInstantiationPattern())
      owner_.needed_.insert(placeOf(*pattern));
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (const Decl* declaration : group) {
      const auto* instance = dyn_cast<FunctionDecl>(declaration);
      if (!instance || !instance->hasSkippedBody() || !instance->isTemplateInstantiation()) continue;
      DiagnosticsEngine& diagnostics = instance->getASTContext().getDiagnostics();
      const unsigned id = diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0 is used, and does not compile");
      diagnostics.Report(id) << instance;
    }
    return true;
  }

 private:
  UnusedTemplates& owner_;
};

std::unique_ptr<ASTConsumer> UnusedTemplates::consumer() { return std::make_unique<Consumer>(*this); }

void UnusedTemplates::noteError(unsigned id, const Sema& sema) {
  const FunctionDecl* outermost = nullptr;
  for (const DeclContext* context = sema.CurContext; context; context = context->getLexicalParent())
    if (const auto* function = dyn_cast<FunctionDecl>(context)) outermost = function;
  if (!outermost || !outermost->isDependentContext() || sema.inTemplateInstantiation()) return;
  (isOfSyntaxOrLookup(id) ? needed_ : faulty_).insert(placeOf(*outermost));
}

bool UnusedTemplates::skipFaulty() {
  const size_t before = skipped_.size();
  std::ranges::set_difference(faulty_, needed_, std::inserter(skipped_, skipped_.end()));
  return skipped_.size() > before;
}

}  // namespace warpsafe
