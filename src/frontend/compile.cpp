#include "frontend/compile.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/IR/DebugInfo.h>

#include "frontend/code_emitter.h"
#include "frontend/invocation.h"
#include "frontend/launch/launches.h"
#include "report/paths.h"

namespace warpsafe {
namespace {

class EmitAction : public clang::ASTFrontendAction {
 public:
  EmitAction(llvm::LLVMContext& context, CompiledCallback done) : context_(context), done_(done) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<CodeEmitter>(compiler, context_, done_);
  }

  llvm::LLVMContext& context_;
  CompiledCallback done_;
};

llvm::StringMap<std::string> userFilesOf(const llvm::Module& module, const UserSources& userSources) {
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  llvm::StringMap<std::string> files;
  const auto add = [&](const llvm::DIScope* scope) {
    const llvm::StringRef name = scope->getFilename();
    if (!name.empty() && !files.contains(name) && userSources.contains(name)) files[name] = absolutePath(name);
  };
  llvm::for_each(finder.subprograms(), add);
  llvm::for_each(finder.scopes(), add);
  return files;
}

}  // namespace

llvm::Error compile(const Unit& unit, llvm::LLVMContext& context, CompiledCallback done) {
  auto invocation = createInvocation(unit);
  if (!invocation) return invocation.takeError();
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  clang::CompilerInstance compiler(*invocation);
  compiler.setVirtualFileSystem(createFileSystem(unit));
  compiler.createDiagnostics(new clang::TextDiagnosticPrinter(stream, compiler.getDiagnosticOpts()));
  compiler.setVerboseOutputStream(llvm::nulls());
  EmitAction action(context, done);
  return compiler.ExecuteAction(action) ? llvm::Error::success() : llvm::createStringError(messages);
}

llvm::Expected<DeviceCode> compileDevice(const Unit& unit, CompiledCallback inspect) {
  DeviceCode code{.context = std::make_unique<llvm::LLVMContext>()};
  llvm::Error error = compile(unit, *code.context, [&](const Compiled& compiled) {
    llvm::Module& module = *compiled.generator.GetModule();
    code.userFiles = userFilesOf(module, compiled.userSources);
    code.launches = gatherLaunches(compiled);
    if (inspect) inspect(compiled);
    code.module = std::unique_ptr<llvm::Module>(compiled.generator.ReleaseModule());
  });
  if (error) return error;
  return code;
}

}  // namespace warpsafe
