#include "frontend/compile.h"

#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/DebugInfo.h>

#include "frontend/cluster_shapes.h"
#include "frontend/code_emitter.h"
#include "frontend/header_cache.h"
#include "frontend/invocation.h"
#include "frontend/launch/launches.h"
#include "frontend/nvcc_action.h"
#include "frontend/shared_attribute.h"
#include "frontend/shared_variables.h"
#include "frontend/source_limits.h"
#include "frontend/worker_limits.h"
#include "frontend/written_sites.h"
#include "report/paths.h"

namespace warpsafe {
namespace {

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
  const StallWatch watch;
  auto invocation = createInvocation(unit);
  if (!invocation) return invocation.takeError();
  const auto parseFrom = [&](const ParseStart& start) {
    std::vector<Fingerprints> inputs = start.inputs;
    const FileSystemPtr files = recording(start.files, unit, start.inputs, inputs.emplace_back());
    const auto withInputs = [&](Compiled compiled) {
      compiled.inputs = &inputs;
      done(compiled);
    };
    return parseLikeNvcc(*start.invocation, files, unit, clang::TU_Complete, [&](auto& compiler) {
      return std::make_unique<CodeEmitter>(compiler, context, start.userDeclarations, withInputs);
    });
  };
  const ParseStart plain{*invocation, limitFiles(createFileSystem(unit))};
  const std::optional<ParseStart> prelude = unit.cacheHeaders ? precompilePrelude(unit, plain) : std::nullopt;
  if (!prelude) return parseFrom(plain);
  // An error is found again with the includes read in place, so that the messages name the user's own lines.
  if (const auto includes = precompileIncludes(unit, *prelude); includes && !llvm::errorToBool(parseFrom(*includes)))
    return llvm::Error::success();
  return parseFrom(*prelude);
}

llvm::Expected<DeviceCode> compileDevice(const Unit& unit, CompiledCallback inspect) {
  DeviceCode code{.context = std::make_unique<llvm::LLVMContext>()};
  llvm::Error error = compile(unit, *code.context, [&](const Compiled& compiled) {
    llvm::Module& module = *compiled.generator.GetModule();
    for (llvm::Function& function : module)
      function.removeFnAttr(llvm::Attribute::NoInline);  // Clang puts it on kernels.
    code.userFiles = userFilesOf(module, compiled.userSources);
    code.defaultVerdicts =
        defaultVerdicts(writtenSitesIn(compiled.declarations, compiled.userSources), module, code.userFiles);
    code.sharedVariables = sharedVariablesOf(compiled);
    if (!unit.flags.relocatable) defineSizedExterns(module);
    markClusterShapes(compiled);
    code.launches = gatherLaunches(compiled, unit.surroundings);

    if (inspect) inspect(compiled);
    code.module = std::unique_ptr<llvm::Module>(compiled.generator.ReleaseModule());
  });
  if (error) return error;
  return code;
}

}  // namespace warpsafe
