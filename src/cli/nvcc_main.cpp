// warpsafe-nvcc: takes nvcc's command line, and builds the checked CPU program.
#include <llvm/Support/Path.h>

#include "cli/cmake_toolkit.h"
#include "cli/dependency_file.h"
#include "cli/nvcc_words.h"
#include "cli/output.h"
#include "cli/program_builder.h"

namespace warpsafe {
namespace {

using llvm::Error;
using llvm::StringRef;
using Words = std::vector<std::string>;

constexpr StringRef kUsage = R"usage(usage: warpsafe-nvcc [OPTION...] FILE...

Takes nvcc's command line, and builds a program for the CPU with every check on.
That program prints its findings on standard error, and then exits with a failure.

examples:
  make NVCC=warpsafe-nvcc test
  cmake -B build-cpu -C "$(warpsafe-nvcc --print-cmake-file)"
)usage";

struct Request {
  enum class Goal { Program, Objects, Library, DeviceLink } goal = Goal::Program;
  std::string output;
  std::string outputFolder;  ///< For the outputs that are not named.
  DependencyFile dependencies;
  bool relocatable = false;
  bool version = false;
  bool verbose = false;
  bool cmakeFile = false;

  std::string outputOr(const llvm::Twine& name) const {
    llvm::SmallString<128> path(outputFolder);
    llvm::sys::path::append(path, name);
    return output.empty() ? std::string(path) : output;
  }
};

std::vector<Option> optionsFor(Request& request, BuildOptions& build) {
  using Goal = Request::Goal;
  const auto goal = [&](StringRef name, StringRef help, Goal wanted) {
    return Option{name, "", help, [&request, name, wanted](StringRef) {
                    request.goal = wanted;
                    request.relocatable |= name == "-dc";
                    return true;
                  }};
  };
  const auto toLinker = [&](StringRef name, StringRef help) {
    return Option{name, "", help, [&build, name](StringRef) { return build.linkOptions.push_back(name.str()), true; }};
  };
  std::vector<Option> options{
      goal("-c", "compile each source to an object file", Goal::Objects),
      goal("-dc", "the same, with device code that other files can call", Goal::Objects),
      goal("-dw", "the same as -c", Goal::Objects),
      goal("-dlink", "link such device code into an object file, for another linker", Goal::DeviceLink),
      goal("-lib", "make a static library", Goal::Library),
      toLinker("-shared", "make a shared library"),
      toLinker("-pthread", "link with the thread library"),
      textOption("-o", "FILE", "the file to write", request.output),
      textOption("-odir", "DIR", "the folder of the files that -o does not name", request.outputFolder),
      switchOption("--print-cmake-file", "print the path of a file that makes CMake build for the CPU",
                   request.cmakeFile),
      switchOption("-v", "describe the toolkit, as build systems expect", request.verbose),
      switchOption("-V", "print the version", request.version)};
  llvm::append_range(options, request.dependencies.options());
  llvm::append_range(options, build.options());
  return options;
}

Error compileSources(const Request& request, const Words& sources, ProgramBuilder& builder) {
  const bool library = request.goal == Request::Goal::Library;
  if (!library && sources.size() > 1 && !request.output.empty())
    return llvm::createStringError("-o names one file, but there are several sources");
  llvm::Expected<std::vector<Compilation>> compiled = builder.compile(sources);
  if (!compiled) return compiled.takeError();
  Words members;
  for (const auto [source, each] : llvm::zip(sources, *compiled)) {
    if (Error error = request.dependencies.write(source, each.headers, request.output, request.outputFolder))
      return error;
    if (request.dependencies.isAll()) continue;
    // A source's two sides go into one member, since the host's side does not pull in the other.
    const bool isDone = library && each.objects.size() == 1;
    members.push_back(library ? each.objects.front() + (isDone ? "" : ".o")
                              : request.outputOr(llvm::sys::path::stem(source) + ".o"));
    if (!isDone)
      if (Error error = builder.combine(each.objects, members.back())) return error;
  }
  return library ? builder.archive(members, request.outputOr("a.a")) : Error::success();
}

Error build(const Request& request, const Words& inputs, BuildOptions options) {
  using enum Request::Goal;
  options.flags.relocatable |= request.relocatable;
  options.headerList = request.dependencies.list();
  options.onlyHeaders = request.dependencies.isAll();
  // When FindCUDA asks for the headers, it says so in place of -x cu.
  options.allCuda |= options.onlyHeaders && std::erase(options.flags.macros, "-D__CUDACC__") > 0;
  ProgramBuilder builder(std::move(options));
  if (request.goal == Objects || request.goal == Library || request.dependencies.isAll())
    return compileSources(request, inputs, builder);
  if (request.goal == DeviceLink) return builder.linkDeviceCode(inputs, request.outputOr("a_dlink.o"));

  const std::string output = request.outputOr("a.out");
  llvm::Expected<std::vector<Compilation>> compiled = builder.compile(inputs);
  if (!compiled) return compiled.takeError();
  Words objects;
  for (const auto [input, each] : llvm::zip(inputs, *compiled)) {
    llvm::append_range(objects, each.objects);
    if (ProgramBuilder::isSource(input))
      if (Error error = request.dependencies.write(input, each.headers, request.output, request.outputFolder))
        return error;
  }
  return builder.build(objects, output);
}

/// Build systems know nvcc by the words in brackets.
void printVersion(const Toolkit& toolkit) {
  const std::string release = std::to_string(toolkit.major) + "." + std::to_string(toolkit.minor);
  llvm::outs() << "warpsafe-nvcc " WARPSAFE_VERSION " (stands in for nvcc: NVIDIA (R) Cuda compiler driver)\n"
               << "Cuda compilation tools, release " << release << ", V" << release << ".0\n";
}

Error compileAsNvcc(const Words& given) {
  Request request;
  BuildOptions options;
  const std::vector<Option> known = optionsFor(request, options);
  llvm::Expected<Words> words = normalizeNvccWords(given, known);
  if (!words) return words.takeError();
  llvm::Expected<Arguments> arguments = parseArguments(*words, kUsage, known);
  if (!arguments || arguments->helped) return arguments.takeError();
  if (Error error = options.complete(*arguments)) return error;
  if (request.version) return printVersion(options.toolkit), Error::success();
  if (request.verbose || request.cmakeFile) {
    llvm::Expected<CmakeToolkit> toolkit = CmakeToolkit::create(options.toolkit);
    if (!toolkit) return toolkit.takeError();
    if (request.cmakeFile) return llvm::outs() << toolkit->settingsFile() << '\n', Error::success();
    toolkit->describe(llvm::errs());
  }
  if (arguments->paths.empty()) return llvm::createStringError("no input files; `warpsafe-nvcc --help` shows how");
  return build(request, arguments->paths, std::move(options));
}

}  // namespace
}  // namespace warpsafe

int main(int argc, char** argv) {
  llvm::Error error = warpsafe::compileAsNvcc({argv + 1, argv + argc});
  if (!error) return 0;
  warpsafe::printError(toString(std::move(error)));
  return 2;
}
