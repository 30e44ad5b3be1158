#include "frontend/invocation.h"

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <llvm/ADT/StringExtras.h>

#include "frontend/architecture.h"
#include "frontend/late_macros.h"
#include "report/paths.h"

namespace warpsafe {
namespace {

/// These are errors to Clang by default, and at most warnings to nvcc.
constexpr const char* kTolerated[] = {
    "c++11-narrowing",
    "register",
    "reserved-user-defined-literal",
    "non-pod-varargs",
    "return-mismatch",
    "invalid-constexpr",
    "invalid-specialization",
    "missing-template-arg-list-after-template-kw",
    "address-of-temporary",
    "invalid-token-paste",
    "elaborated-enum-base",
    "dynamic-exception-spec",
};

/// The driver reaches the C++ library by way of GCC's folder.
std::string gccHeadersOf(const clang::HeaderSearchOptions& search) {
  for (const auto& entry : search.UserEntries) {
    const auto [gcc, rest] = llvm::StringRef(entry.Path).split("/../");
    if (rest.contains("/c++/")) return gcc.str() + "/include";
  }
  return "";
}

/// Builds name the toolkit's own folders too, by any of their links. Those must keep one name and one place.
std::vector<std::string> outsideToolkit(std::vector<std::string> folders, const Toolkit& toolkit) {
  std::erase(folders, absolutePath(toolkit.includeDir()));
  std::erase(folders, absolutePath(toolkit.includeDir() + "/cccl"));
  return folders;
}

}  // namespace

std::vector<std::string> driverArguments(const Unit& unit) {
  const CompileFlags& flags = unit.flags;
  // The driver is not told of the toolkit, since it takes neither the wheels' layout nor a version newer than itself.
  std::vector<std::string> arguments = {
      WARPSAFE_CLANG,
      "-x",
      "cuda",
      "-nocudainc",
      "-nocudalib",
      "--cuda-path=" + kBuiltinDir.str(),
      unit.side == Side::Device ? "--cuda-device-only" : "--cuda-host-only",
      "--cuda-feature=+ptx90",
      "-Xclang",
      "-target-sdk-version=12.9",
      "-fuse-cuid=none",
      "-std=gnu" + flags.standardOrDefault().substr(1),
      "-S",
      "-emit-llvm",
      "-w",
      "-ferror-limit=100",  // Many may be slips, which are best found in one parse.
      "-ftemplate-depth=2048",
      "-fbracket-depth=2048",
      "-fno-discard-value-names",
      "-gline-tables-only",
      "-gcolumn-info",
      "-ffile-compilation-dir=/",  // Or the cache would differ for each working directory.
      "-Xclang",
      "-disable-O0-optnone",
      "-DWARPSAFE_CUDA_MAJOR=" + llvm::utostr(unit.toolkit.major),
      "-DWARPSAFE_CUDA_MINOR=" + llvm::utostr(unit.toolkit.minor)};
  const auto addEach = [&](const char* name, llvm::ArrayRef<std::string> values) {
    for (const std::string& value : values) arguments.insert(arguments.end(), {name, value});
  };
  llvm::append_range(arguments, architectureArguments(unit.architecture, unit.side == Side::Device));
  for (const char* warning : kTolerated) arguments.push_back(std::string("-Wno-") + warning);
  if (flags.relocatable) arguments.insert(arguments.end(), {"-fgpu-rdc", "-D__CUDACC_RDC__"});
  if (flags.fastMath) arguments.emplace_back("-fgpu-approx-transcendentals");
  const SortedMacros macros = sortMacros(flags);
  llvm::append_range(arguments, macros.early);
  addEach("-I", outsideToolkit(flags.includeDirs, unit.toolkit));
  addEach("-isystem", outsideToolkit(flags.systemDirs, unit.toolkit));
  addEach("-isystem", {kBuiltinDir.str(), unit.toolkit.includeDir() + "/cccl"});
  // Debian's toolkit lives in /usr/include, which must stay behind the C++ library.
  addEach(unit.toolkit.root == "/usr" ? "-idirafter" : "-isystem", {unit.toolkit.includeDir()});
  addEach("-include", {kBuiltinDir.str() + "/nvcc_prelude.cuh"});
  if (!macros.headerPath.empty()) addEach("-include", {macros.headerPath});
  addEach("-include", flags.forcedIncludes);
  llvm::append_range(arguments, unit.extraArguments);
  return arguments;
}

llvm::Expected<std::shared_ptr<clang::CompilerInvocation>> createInvocation(const Unit& unit) {
  const std::vector<std::string> arguments = driverArguments(unit);
  std::vector<const char*> argv;
  argv.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) argv.push_back(argument.c_str());
  argv.push_back(unit.path.c_str());

  clang::TextDiagnosticBuffer messages;
  clang::DiagnosticOptions diagnosticOptions;
  clang::CreateInvocationOptions options;
  options.VFS = createFileSystem(unit);
  options.Diags = clang::CompilerInstance::createDiagnostics(*options.VFS, diagnosticOptions, &messages, false);
  std::shared_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(argv, options);
  if (messages.err_begin() != messages.err_end()) return llvm::createStringError(messages.err_begin()->second);
  if (!invocation) return llvm::createStringError("Clang's driver made no job of it");
  invocation->getCodeGenOpts().setInlining(clang::CodeGenOptions::NormalInlining);  // No `noinline` on everything.
  invocation->getCodeGenOpts().ClearASTBeforeBackend = false;
  clang::HeaderSearchOptions& search = invocation->getHeaderSearchOpts();
  if (const std::string gcc = gccHeadersOf(search); !gcc.empty())
    search.AddPath(gcc, clang::frontend::After, false, true);
  return invocation;
}

llvm::Expected<std::string> gccHeaders(const Unit& unit) {
  auto invocation = createInvocation(unit);
  if (!invocation) return invocation.takeError();
  return gccHeadersOf((*invocation)->getHeaderSearchOpts());
}

}  // namespace warpsafe
