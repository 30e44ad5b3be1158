#include "cli/program_builder.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include "cli/device_link.h"
#include "cli/link_errors.h"
#include "cli/tools.h"
#include "frontend/worker.h"
#include "lowering/relocatable.h"
#include "report/archive.h"
#include "report/paths.h"

namespace warpsafe {

namespace {

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using Words = std::vector<std::string>;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

bool isCuda(StringRef file) { return path::extension(file) == ".cu"; }

}  // namespace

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

Expected<std::vector<Compilation>> ProgramBuilder::compile(llvm::ArrayRef<std::string> inputs) {
  struct Task {
    size_t input;
    Part part;
    std::string object;
  };
  std::vector<Task> tasks;
  std::vector<Compilation> compiled(inputs.size());
  for (const auto [index, input] : llvm::enumerate(inputs)) {
    if (!fs::is_regular_file(input))
      return llvm::createStringError("cannot read " + input + ": " +
                                     (fs::exists(input) ? "it is not a file" : "no such file"));
    if (!isSource(input)) {
      compiled[index].objects = {absolutePath(input)};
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
      compiled[index].objects.push_back(*object);
    }
  }

  std::string failure;
  const auto work = [&](size_t index) -> WorkResult {
    const auto& [input, part, object] = tasks[index];
    Expected<std::vector<std::string>> headers = compilePart(options_, inputs[input], part, object);
    if (!headers) return headers.takeError();
    std::string bytes;
    archive::write(bytes, *headers);
    return bytes;
  };
  runWorkers(tasks.size(), options_.jobs, work, [&](size_t index, WorkResult result) {
    StringRef bytes = result ? StringRef(*result) : "";
    if (Words headers; archive::read(bytes, headers)) llvm::append_range(compiled[tasks[index].input].headers, headers);
    const std::string reason = toString(result.takeError());
    if (failure.empty() && !reason.empty()) failure = "cannot build " + inputs[tasks[index].input] + ": " + reason;
  });
  if (!failure.empty()) return llvm::createStringError(failure);
  return compiled;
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
      found.push_back(absolutePath(file));
      break;
    }
  }
  return found;
}

Expected<Words> ProgramBuilder::objectsFor(llvm::ArrayRef<std::string> inputs) {
  Expected<std::vector<Compilation>> compiled = compile(inputs);
  if (!compiled) return compiled.takeError();
  Words objects;
  for (const Compilation& each : *compiled) llvm::append_range(objects, each.objects);
  return objects;
}

Expected<Words> ProgramBuilder::deviceObjectsFor(const DeviceLink& link) {
  Expected<std::string> receipt = scratchPath("receipt.o");
  if (!receipt) return receipt.takeError();
  if (Error error = link.writeReceipt(*receipt)) return error;
  if (link.packed.empty()) return Words{*receipt};

  const std::string object = *receipt + ".device.o";
  const auto work = [&](size_t) -> WorkResult {
    Expected<lowering::Relocatable> linked = lowering::linkPacked(link.packed);
    if (!linked) return linked.takeError();
    return lowering::lowerDevice(linked->code, loweringOptions(options_, linked->architecture));
  };
  Error error = Error::success();
  runWorkers(1, 1, work, [&](size_t, WorkResult bytes) {
    error = llvm::joinErrors(std::move(error), bytes ? writeFile(object, *bytes) : bytes.takeError());
  });
  if (error) return error;
  return Words{object, *receipt};
}

Error ProgramBuilder::linkDeviceCode(llvm::ArrayRef<std::string> inputs, StringRef output) {
  Words files;
  if (Error error = objectsFor(inputs).moveInto(files)) return error;
  llvm::append_range(files, staticLibraries());
  Expected<DeviceLink> link = planDeviceLink(files, Relink::All);
  if (!link) return link.takeError();
  Expected<Words> objects = deviceObjectsFor(*link);
  return objects ? combine(*objects, output) : objects.takeError();
}

Error ProgramBuilder::build(llvm::ArrayRef<std::string> inputs, StringRef output) {
  Words arguments;
  if (Error error = objectsFor(inputs).moveInto(arguments)) return error;
  Words files = staticLibraries();
  llvm::append_range(files, arguments);
  Expected<DeviceLink> link = planDeviceLink(files, Relink::Unlinked);
  if (!link) return link.takeError();
  if (!link->packed.empty()) {
    Expected<Words> device = deviceObjectsFor(*link);
    if (!device) return device.takeError();
    arguments.insert(arguments.begin(), device->begin(), device->end());
  }

  arguments.insert(arguments.end(),
                   {runtimeLibrary(), "-fuse-ld=lld", "-w", "-Wl,--error-limit=5", "-o", output.str()});
  llvm::append_range(arguments, options_.hostOptions);
  if (options_.usesOpenMp()) arguments.emplace_back("-fopenmp=libgomp");
  const Words needGpu = gpuLibraries();
  llvm::copy_if(options_.linkOptions, std::back_inserter(arguments),
                [&](StringRef each) { return !each.consume_front("-l") || !llvm::is_contained(needGpu, each); });
  Expected<std::string> log = scratchPath("link.log");
  if (!log) return log.takeError();
  Error failure = runTool("clang++", arguments, *log);
  const auto written = llvm::MemoryBuffer::getFile(*log);
  const StringRef messages = written ? (*written)->getBuffer() : "";
  llvm::errs() << messages;
  if (!failure) return Error::success();
  const std::string status = toString(std::move(failure));
  return llvm::createStringError("cannot link the program: " + causesOfLinkFailure(messages).value_or(status));
}

}  // namespace warpsafe
