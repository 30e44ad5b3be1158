#include "cli/compile_part.h"

#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "cli/device_link.h"
#include "cli/tools.h"
#include "frontend/architecture.h"
#include "frontend/compile.h"
#include "frontend/fingerprints.h"
#include "frontend/invocation.h"
#include "frontend/user_sources.h"
#include "frontend/worker_limits.h"
#include "lowering/relocatable.h"
#include "lowering/symbols.h"
#include "report/paths.h"

namespace warpsafe {
namespace {

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using Words = std::vector<std::string>;

std::string openMpHeader() { return kBuiltinDir.str() + "/openmp_on_libgomp.h"; }

/// The oldest from sm_80 on, or else the newest: later ones bring instructions that are not supported.
std::string chooseArchitecture(const CompileFlags& flags) {
  const auto distance = [](StringRef name) {
    const unsigned number = numberOf(name);
    return number >= 80 ? number : 1000 - number;
  };
  return std::ranges::min(flags.architecturesOrDefault(), {}, distance);
}

Words headersOf(const Compiled& compiled, HeaderList list) {
  Words headers;
  for (const Fingerprints& inputs : *compiled.inputs)
    for (const std::string& path : llvm::make_first_range(inputs))
      if ((list == HeaderList::All || compiled.userSources.contains(path)) && llvm::sys::fs::is_regular_file(path))
        headers.push_back(path);
  return headers;
}

Expected<std::string> deviceSide(const BuildOptions& options, const Unit& unit, StringRef tag,
                                 CompiledCallback inspect) {
  Expected<DeviceCode> compiled = compileDevice(unit, inspect);
  if (!compiled) return compiled.takeError();
  DeviceCode& code = *new DeviceCode(std::move(*compiled));  // The worker is about to exit.
  llvm::BuryPointer(&code);
  if (options.onlyHeaders) return "";
  const unsigned architecture = numberOf(unit.architecture);
  // Every file names these alike.
  for (const Launch& launch : code.launches) launch.setup->setLinkage(llvm::GlobalValue::InternalLinkage);
  lowering::tagDeviceSymbols(*code.module, tag, options.flags.relocatable);
  return options.flags.relocatable ? lowering::packDevice(code, architecture)
                                   : lowering::lowerDevice(code, loweringOptions(options, architecture));
}

Expected<std::string> hostSide(const BuildOptions& options, Unit unit, StringRef tag, CompiledCallback inspect) {
  // Clang registers kernels only if there is a GPU binary to embed.
  unit.extraArguments = {"-g0",     "-fPIC",
                         "-fwrapv", "-O" + llvm::utostr(options.optimization),
                         "-Xclang", "-fcuda-include-gpubinary",
                         "-Xclang", "/dev/null"};
  llvm::copy_if(options.hostOptions, std::back_inserter(unit.extraArguments),
                [](StringRef option) { return option.starts_with("-m"); });
  if (options.usesOpenMp()) {
    unit.extraArguments.emplace_back("-fopenmp=libomp");
    unit.flags.forcedIncludes.push_back(openMpHeader());
  }
  auto& context = *new llvm::LLVMContext;
  llvm::BuryPointer(&context);
  llvm::Module* module = nullptr;
  const auto take = [&](const Compiled& compiled) {
    inspect(compiled);
    module = compiled.generator.ReleaseModule().release();
  };
  if (Error error = compile(unit, context, take)) return error;
  if (options.onlyHeaders) return "";
  if (options.flags.relocatable) requireDeviceLink(*module, tag);
  return lowering::lowerHost(*module, tag, options.optimization);
}

/// For Clang as a program of its own, which cannot see the built-in headers.
Expected<Words> openMpArguments(const Unit& unit, const std::string& object) {
  const std::string header = object + ".openmp.h";
  if (Error error = writeFile(header, (*createFileSystem(unit)->getBufferForFile(openMpHeader()))->getBuffer()))
    return error;
  return Words{"-fopenmp=libomp", "-include", header};
}

Expected<Words> compilePlain(const BuildOptions& options, const std::string& file, const std::string& object) {
  const CompileFlags& flags = options.flags;
  const bool isC = llvm::sys::path::extension(file) == ".c";
  Words arguments{
      options.onlyHeaders ? "-E" : "-c",         absolutePath(file),     "-o",           object, "-fPIC", "-w",
      "-O" + llvm::utostr(options.optimization), "-Wno-c++11-narrowing", "-Wno-register"};
  if (!isC) arguments.push_back("-std=gnu" + flags.standardOrDefault().substr(1));
  const auto addEach = [&](const char* name, llvm::ArrayRef<std::string> values) {
    for (const std::string& value : values) arguments.insert(arguments.end(), {name, value});
  };
  llvm::append_range(arguments, flags.macros);
  addEach("-I", flags.includeDirs);
  addEach("-isystem", flags.systemDirs);
  addEach("-isystem", {options.toolkit.includeDir() + "/cccl"});
  if (options.toolkit.root != "/usr") addEach("-isystem", {options.toolkit.includeDir()});
  addEach("-include", flags.forcedIncludes);
  llvm::append_range(arguments, options.hostOptions);
  const Unit unit{.path = absolutePath(file), .toolkit = options.toolkit, .side = Side::Host};
  if (const std::string gcc = llvm::expectedToOptional(gccHeaders(unit)).value_or(""); !gcc.empty())
    addEach("-idirafter", {gcc});
  if (options.usesOpenMp()) {
    Expected<Words> more = openMpArguments(unit, object);
    if (!more) return more.takeError();
    llvm::append_range(arguments, *more);
  }
  const std::string list = object + ".headers";
  if (options.headerList != HeaderList::None) addEach("-Xclang", {"-header-include-file", list});
  if (options.headerList == HeaderList::All) addEach("-Xclang", {"-sys-header-deps"});
  if (Error error = runTool(isC ? "clang" : "clang++", arguments)) return error;

  Words headers;
  if (const auto text = llvm::MemoryBuffer::getFile(list))
    for (llvm::line_iterator line(**text); !line.is_at_end(); ++line)
      if (!line->starts_with(object)) headers.emplace_back(*line);
  return headers;
}

}  // namespace

lowering::Options loweringOptions(const BuildOptions& options, unsigned architecture) {
  return {options.toolkit.libdevice(), architecture, options.timeoutMilliseconds, options.profile, limitsHold()};
}

Expected<Words> compilePart(const BuildOptions& options, const std::string& source, Part part,
                            const std::string& object) {
  if (part == Part::Plain) return compilePlain(options, source, object);
  const bool device = part == Part::Device;
  Unit unit{.path = absolutePath(source),
            .flags = options.flags,
            .toolkit = options.toolkit,
            .architecture = chooseArchitecture(options.flags),
            .side = device ? Side::Device : Side::Host,
            .cacheHeaders = options.cacheHeaders};
  // Clang leaves what other files define undefined anyway, and its own scheme for them needs NVIDIA's linker.
  // CUB and Thrust must not take the macro as leave to launch from device code.
  unit.flags.relocatable = false;
  if (options.flags.relocatable)
    unit.flags.macros.insert(unit.flags.macros.end(), {"-D__CUDACC_RDC__", "-DCUB_DISABLE_CDP"});
  if (Error error = takeCompileFlag({"-Xcompiler", llvm::join(options.hostOptions, " ")}, unit.flags).takeError())
    return error;
  const std::string tag = llvm::utohexstr(llvm::xxh3_64bits(unit.path + llvm::join(unit.flags.macros, " ")));

  Words headers;
  const auto inspect = [&](const Compiled& compiled) {
    if (options.headerList != HeaderList::None) headers = headersOf(compiled, options.headerList);
  };
  Expected<std::string> bytes =
      device ? deviceSide(options, unit, tag, inspect) : hostSide(options, unit, tag, inspect);
  if (!bytes) return bytes.takeError();
  if (Error error = writeFile(object, *bytes)) return error;
  return headers;
}

}  // namespace warpsafe
