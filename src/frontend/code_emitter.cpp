#include "frontend/code_emitter.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclFriend.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Serialization/ASTReader.h>
#include <llvm/IR/Module.h>

#include "frontend/slips/bad_assembly.h"

namespace warpsafe {

using namespace clang;

CodeEmitter::CodeEmitter(CompilerInstance& compiler, llvm::LLVMContext& context, ArrayRef<uint64_t> cachedDeclarations,
                         CompiledCallback done)
    : compiler_(compiler),
      cachedDeclarations_(cachedDeclarations),
      done_(done),
      userSources_(compiler),
      generator_(CreateLLVMCodeGen(compiler.getDiagnostics(), compiler.getFrontendOpts().Inputs.front().getFile(),
                                   compiler.getVirtualFileSystemPtr(), compiler.getHeaderSearchOpts(),
                                   compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(), context)) {}

void CodeEmitter::Initialize(ASTContext& ast) { generator_->Initialize(ast); }

/// Declarations go on arriving after the parse, as they are read from the header cache.
void CodeEmitter::whenParsed(std::function<void()> step) {
  if (phase_ == Phase::Parsing)
    heldBack_.push_back(std::move(step));
  else if (phase_ == Phase::Emitting)
    step();
}

/// Puts them first, where they would be if their headers had been read in place.
void CodeEmitter::readCachedDeclarations() {
  llvm::SetVector<Decl*> all;
  for (const uint64_t id : cachedDeclarations_) {
    ASTReader& reader = *compiler_.getASTReader();
    serialization::ModuleFile& header = reader.getModuleManager().getPrimaryModule();
    if (Decl* declaration = reader.GetLocalDecl(header, LocalDeclID::get(reader, header, id))) all.insert(declaration);
  }
  all.insert_range(declarations_);
  declarations_ = std::move(all);
}

/// They are initialized in the order of emitting, and the header cache gives those in a namespace last.
void CodeEmitter::emitCachedVariables() {
  llvm::sort(cachedVariables_, [&](const Decl* left, const Decl* right) {
    const auto depth = [&](const Decl* each) { return compiler_.getASTReader()->getOwningModuleFile(each)->Index; };
    if (depth(left) != depth(right)) return depth(left) > depth(right);  // The prelude lies under the includes.
    return compiler_.getSourceManager().isBeforeInTranslationUnit(left->getLocation(), right->getLocation());
  });
  for (Decl* variable : cachedVariables_) generator_->HandleTopLevelDecl(DeclGroupRef(variable));
}

void CodeEmitter::markReturns(Decl& declaration) {
  if (!marker_ || !userSources_.contains(declaration.getLocation())) return;
  if (auto* function = dyn_cast<FunctionDecl>(&declaration)) return marker_->mark(*function);
  if (auto* variable = dyn_cast<VarDecl>(&declaration))
    if (const CXXRecordDecl* record = variable->getType()->getAsCXXRecordDecl(); record && record->isLambda())
      return markReturns(*record->getLambdaCallOperator());
  if (isa<NamespaceDecl, LinkageSpecDecl>(declaration))
    for (Decl* member : cast<DeclContext>(declaration).decls()) markReturns(*member);
}

bool CodeEmitter::HandleTopLevelDecl(DeclGroupRef group) {
  if (phase_ == Phase::Parsing) declarations_.insert_range(group);
  if (phase_ == Phase::Parsing && !compiler_.getLangOpts().CUDAIsDevice && group.isSingleDecl() &&
      isa<VarDecl>(group.getSingleDecl()) && group.getSingleDecl()->isFromASTFile()) {
    cachedVariables_.push_back(group.getSingleDecl());
    return true;
  }
  whenParsed([this, group] {
    for (Decl* declaration : group) markReturns(*declaration);
    generator_->HandleTopLevelDecl(group);
  });
  return true;
}

void CodeEmitter::HandleInlineFunctionDefinition(FunctionDecl* function) {
  whenParsed([this, function] {
    markReturns(*function);
    generator_->HandleInlineFunctionDefinition(function);
  });
}

void CodeEmitter::HandleTagDeclDefinition(TagDecl* tag) {
  whenParsed([this, tag] { generator_->HandleTagDeclDefinition(tag); });
}

void CodeEmitter::HandleCXXStaticMemberVarInstantiation(VarDecl* variable) {
  whenParsed([this, variable] { generator_->HandleCXXStaticMemberVarInstantiation(variable); });
}

void CodeEmitter::HandleVTable(CXXRecordDecl* record) {
  whenParsed([this, record] { generator_->HandleVTable(record); });
}

void CodeEmitter::HandleTranslationUnit(ASTContext& ast) {
  if (compiler_.getDiagnostics().hasErrorOccurred()) return;
  readCachedDeclarations();
  if (ast.getLangOpts().CUDAIsDevice) marker_.emplace(ast);
  phase_ = Phase::Emitting;
  emitCachedVariables();
  for (const auto& step : heldBack_) step();
  generator_->HandleTranslationUnit(ast);
  phase_ = Phase::Done;
  marker_.reset();
  if (const llvm::Module* module = generator_->GetModule()) refuseBadAssembly(*module, ast);
  if (compiler_.getDiagnostics().hasErrorOccurred()) return;
  done_(
      {.ast = ast, .generator = *generator_, .userSources = userSources_, .declarations = declarations_.getArrayRef()});
}

}  // namespace warpsafe
