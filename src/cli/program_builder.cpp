#include "cli/program_builder.h"

#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

#include <cmath>

#include "frontend/compile.h"
#include "frontend/worker.h"
#include "lowering/lower.h"
#include "lowering/relocatable.h"
#include "lowering/symbols.h"
#include "report/paths.h"

namespace warpsafe {
namespace {

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using Words = std::vector<std::string>;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// Runs one of LLVM's own programs, which prints its own messages.
Error runTool(StringRef name, Words arguments) {
  arguments.insert(arguments.begin(), (WARPSAFE_LLVM_TOOLS "/" + name).str());
  std::string problem;
  const int status =
      llvm::sys::ExecuteAndWait(arguments.front(), llvm::to_vector_of<StringRef>(arguments), {}, {}, 0, 0, &problem);
  if (status == 0) return Error::success();
  return llvm::createStringError(name + " failed" + (problem.empty() ? "" : ": " + problem));
}

Error writeFile(StringRef path, StringRef bytes) {
  return llvm::writeToOutput(path, [&](llvm::raw_ostream& out) { return out << bytes, Error::success(); });
}

/// The oldest from sm_80 on, or else the newest: later ones bring instructions that are not supported.
std::string chooseArchitecture(const CompileFlags& flags) {
  const auto distance = [](StringRef name) {
    const int number = std::stoi(name.drop_front(strlen("sm_")).str());
    return number >= 80 ? number : 1000 - number;
  };
  return std::ranges::min(flags.architecturesOrDefault(), {}, distance);
}

lowering::Options loweringOptions(const BuildOptions& options, unsigned architecture) {
  return {options.toolkit.libdevice(), architecture, options.timeoutMilliseconds, options.profile};
}

bool isCuda(StringRef file) { return path::extension(file) == ".cu"; }

/// Takes a list with commas or spaces, as nvcc does.
Option listOption(StringRef name, StringRef value, StringRef help, Words& target, const char* prefix) {
  return {name, value, help, [&target, prefix](StringRef list) {
            llvm::SmallVector<StringRef> items;
            llvm::SplitString(list.trim('"'), items, *prefix == '\0' ? ", " : ",");
            for (const StringRef item : items) target.push_back(prefix + item.str());
            return true;
          }};
}

}  // namespace

std::vector<Option> BuildOptions::options() {
  const auto takeTimeout = [this](StringRef text) {
    constexpr double kLongest = 1e6;
    double seconds = 0;
    if (text.getAsDouble(seconds) || !(seconds > 0 && seconds <= kLongest)) return false;
    timeoutMilliseconds = std::ceil(seconds * 1000);
    return true;
  };
  return {switchOption("--profile", "list loops and branches by the lanes that they leave idle", profile),
          {"--timeout", "SECONDS", "stop a kernel that runs longer than this, and say where it was", takeTimeout},
          {"-O", "LEVEL", "optimize host code, from 0 to 3; kernels always are",
           [this](StringRef text) {
             return !text.getAsInteger(10, optimization) && (optimization = std::min(optimization, 3U), true);
           }},
          listOption("-Xcompiler", "OPTIONS", "for the host's compiler", hostOptions, ""),
          listOption("-Xlinker", "OPTIONS", "for the linker", linkOptions, "-Wl,"),
          {"-x", "cu", "take every source as CUDA, whatever its name",
           [this](StringRef name) { return (allCuda = name == "cu") || name == "c++" || name == "c"; }},
          listOption("-L", "DIR", "look for libraries here", linkOptions, "-L"),
          {"-lineinfo", "", "has no effect", [](StringRef) { return true; }},
          listOption("-l", "LIBRARY", "link with this library", linkOptions, "-l")};
}

Error BuildOptions::complete(const Arguments& arguments) {
  flags = arguments.flags;
  jobs = arguments.jobs;
  cacheHeaders = !arguments.noCache;
  return findToolkit(arguments.cudaPath).moveInto(toolkit);
}

ProgramBuilder::~ProgramBuilder() {
  if (!scratch_.empty()) std::ignore = fs::remove_directories(scratch_);
}

Expected<std::string> ProgramBuilder::scratchPath(const llvm::Twine& name) {
  if (scratch_.empty())
    if (const std::error_code error = fs::createUniqueDirectory("warpsafe", scratch_))
      return llvm::createStringError("cannot make a temporary folder: " + error.message());
  return (scratch_ + "/" + name).str();
}

bool ProgramBuilder::isSource(StringRef file) { return !llvm::Regex(R"(\.(o|obj|a|so(\.[0-9]+)*)$)").match(file); }

Expected<std::string> ProgramBuilder::compileCuda(const std::string& file, bool device) const {
  Unit unit{.path = absolutePath(file),
            .flags = options_.flags,
            .toolkit = options_.toolkit,
            .architecture = chooseArchitecture(options_.flags),
            .side = device ? Side::Device : Side::Host,
            .cacheHeaders = options_.cacheHeaders};
  // Clang leaves what other files define undefined anyway, and its own scheme for them needs NVIDIA's linker.
  unit.flags.relocatable = false;
  for (const std::string& option : options_.hostOptions)
    if (Error error = takeCompileFlag({"-Xcompiler", option}, unit.flags).takeError()) return error;
  const std::string tag = llvm::utohexstr(llvm::xxh3_64bits(unit.path + llvm::join(unit.flags.macros, " ")));
  if (device) {
    Expected<DeviceCode> compiled = compileDevice(unit);
    if (!compiled) return compiled.takeError();
    DeviceCode& code = *new DeviceCode(std::move(*compiled));  // The worker is about to exit.
    llvm::BuryPointer(&code);
    const unsigned architecture = std::stoi(unit.architecture.substr(strlen("sm_")));
    lowering::tagDeviceSymbols(*code.module, tag, options_.flags.relocatable);
    return options_.flags.relocatable ? lowering::packDevice(code, architecture)
                                      : lowering::lowerDevice(code, loweringOptions(options_, architecture));
  }

  // Clang registers kernels only if there is a GPU binary to embed.
  unit.extraArguments = {"-g0",     "-fPIC",
                         "-fwrapv", "-O" + llvm::utostr(options_.optimization),
                         "-Xclang", "-fcuda-include-gpubinary",
                         "-Xclang", "/dev/null"};
  llvm::copy_if(options_.hostOptions, std::back_inserter(unit.extraArguments),
                [](StringRef option) { return option.starts_with("-m"); });
  auto& context = *new llvm::LLVMContext;
  llvm::BuryPointer(&context);
  llvm::Module* module = nullptr;
  if (Error error = warpsafe::compile(
          unit, context, [&](const Compiled& compiled) { module = compiled.generator.ReleaseModule().release(); }))
    return error;
  return lowering::lowerHost(*module, tag, options_.optimization);
}

Error ProgramBuilder::compileHostSource(const std::string& file, const std::string& object) const {
  const CompileFlags& flags = options_.flags;
  const bool isC = path::extension(file) == ".c";
  Words arguments{"-c",
                  absolutePath(file),
                  "-o",
                  object,
                  "-fPIC",
                  "-w",
                  "-O" + llvm::utostr(options_.optimization),
                  "-Wno-c++11-narrowing",
                  "-Wno-register"};
  if (!isC) arguments.push_back("-std=gnu" + flags.standard.substr(1));
  const auto addEach = [&](const char* name, llvm::ArrayRef<std::string> values) {
    for (const std::string& value : values) arguments.insert(arguments.end(), {name, value});
  };
  llvm::append_range(arguments, flags.macros);
  addEach("-I", flags.includeDirs);
  addEach("-isystem", flags.systemDirs);
  addEach("-idirafter", {options_.toolkit.includeDir(), options_.toolkit.includeDir() + "/cccl"});
  addEach("-include", flags.forcedIncludes);
  llvm::append_range(arguments, options_.hostOptions);
  return runTool(isC ? "clang" : "clang++", arguments);
}

Expected<std::vector<Words>> ProgramBuilder::compile(llvm::ArrayRef<std::string> inputs) {
  enum class Part { Device, Host, Plain };
  struct Task {
    size_t input;
    Part part;
    std::string object;
  };
  std::vector<Task> tasks;
  std::vector<Words> objects(inputs.size());
  for (const auto [index, input] : llvm::enumerate(inputs)) {
    if (!fs::is_regular_file(input))
      return llvm::createStringError("cannot read " + input + ": " +
                                     (fs::exists(input) ? "it is not a file" : "no such file"));
    if (!isSource(input)) {
      objects[index] = {absolutePath(input)};
      continue;
    }
    if (!options_.allCuda && !llvm::Regex(R"(\.(cu|c|cc|cpp|cxx|C)$)").match(input))
      return llvm::createStringError("cannot tell the language of " + input +
                                     " by its name; -x cu says that it is CUDA");
    for (const Part part :
         options_.allCuda || isCuda(input) ? std::vector{Part::Device, Part::Host} : std::vector{Part::Plain}) {
      Expected<std::string> object = scratchPath(llvm::Twine(tasks.size()) + "-" + path::stem(input) + ".o");
      if (!object) return object.takeError();
      tasks.push_back({index, part, *object});
      objects[index].push_back(*object);
    }
  }

  std::string failure;
  const auto work = [&](size_t index) -> WorkResult {
    const auto& [input, part, object] = tasks[index];
    Expected<std::string> bytes = part == Part::Plain ? "" : compileCuda(inputs[input], part == Part::Device);
    if (!bytes) return bytes;
    if (Error error = part == Part::Plain ? compileHostSource(inputs[input], object) : writeFile(object, *bytes))
      return error;
    return "";
  };
  runWorkers(tasks.size(), options_.jobs, work, [&](size_t index, WorkResult result) {
    const std::string reason = toString(result.takeError());
    if (failure.empty() && !reason.empty()) failure = "cannot build " + inputs[tasks[index].input] + ": " + reason;
  });
  if (!failure.empty()) return llvm::createStringError(failure);
  return objects;
}

Error ProgramBuilder::combine(llvm::ArrayRef<std::string> objects, StringRef output) {
  Words arguments{"-r", "-o", output.str()};
  llvm::append_range(arguments, objects);
  return runTool("ld.lld", arguments);
}

Error ProgramBuilder::archive(llvm::ArrayRef<std::string> objects, StringRef output) {
  std::ignore = fs::remove(output);
  Words arguments{"qcsL", absolutePath(output)};
  llvm::append_range(arguments, objects);
  return runTool("llvm-ar", arguments);
}

Words ProgramBuilder::staticLibraries() const {
  Words found;
  for (StringRef library : options_.linkOptions) {
    if (!library.consume_front("-l")) continue;
    for (StringRef folder : options_.linkOptions) {
      const std::string file = (folder.drop_front(2) + "/lib" + library + ".a").str();
      if (!folder.starts_with("-L") || !fs::exists(file)) continue;
      found.push_back(file);
      break;
    }
  }
  return found;
}

Expected<Words> ProgramBuilder::linkDeviceCode(llvm::ArrayRef<std::string> files) {
  std::string packed;
  Words all = staticLibraries();
  llvm::append_range(all, files);
  for (const std::string& file : all) {
    Expected<std::string> part = lowering::packedIn(file);
    if (!part) return part.takeError();
    packed += *part;
  }
  if (packed.empty()) return Words{};
  Expected<std::string> object = scratchPath("device.o");
  if (!object) return object.takeError();
  const auto work = [&](size_t) -> WorkResult {
    Expected<lowering::Relocatable> linked = lowering::linkPacked(packed);
    if (!linked) return linked.takeError();
    return lowering::lowerDevice(linked->code, loweringOptions(options_, linked->architecture));
  };
  Error error = Error::success();
  runWorkers(1, 1, work, [&](size_t, WorkResult bytes) {
    error = llvm::joinErrors(std::move(error), bytes ? writeFile(*object, *bytes) : bytes.takeError());
  });
  if (error) return error;
  return Words{*object};
}

Error ProgramBuilder::build(llvm::ArrayRef<std::string> inputs, StringRef output) {
  Expected<std::vector<Words>> compiled = compile(inputs);
  if (!compiled) return compiled.takeError();
  Words arguments;
  for (const Words& objects : *compiled) llvm::append_range(arguments, objects);
  Expected<Words> device = linkDeviceCode(arguments);
  if (!device) return device.takeError();
  arguments.insert(arguments.begin(), device->begin(), device->end());

  const std::string folder =
      path::parent_path(path::parent_path(fs::getMainExecutable(nullptr, nullptr))).str() + "/lib";
  arguments.insert(arguments.end(), {folder + "/libwarpsafe_runtime.so", "-Xlinker", "-rpath=" + folder, "-fuse-ld=lld",
                                     "-w", "-Wl,--error-limit=5", "-o", output.str()});
  llvm::append_range(arguments, options_.hostOptions);
  // A program that only names one of these still links; one that calls it is told which function is missing.
  const llvm::Regex needsGpu(
      "^-l(cuda$|cudart|cudadevrt|cublas|cudnn|cufft|curand|cusolver|cusparse|nccl|npp|nvrtc|nvjpeg)");
  llvm::copy_if(options_.linkOptions, std::back_inserter(arguments),
                [&](StringRef each) { return !needsGpu.match(each); });
  if (!llvm::errorToBool(runTool("clang++", arguments))) return Error::success();
  return llvm::createStringError(
      "cannot link the program (CUDA's driver API and its libraries, such as cuBLAS, are not supported on the CPU)");
}

}  // namespace warpsafe
