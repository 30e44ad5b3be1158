// warpsafe-nvcc: takes nvcc's command line, and builds the checked CPU program.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Path.h>

#include "cli/output.h"
#include "cli/program_builder.h"

namespace warpsafe {
namespace {

using llvm::Error;
using llvm::StringRef;
using Words = std::vector<std::string>;

constexpr StringRef kUsage = R"(usage: warpsafe-nvcc [OPTION...] FILE...

Takes nvcc's command line, and builds a program for the CPU with every check on.
That program prints its findings on standard error, and then exits with a failure.

example:
  make NVCC=warpsafe-nvcc test
)";

struct Request {
  enum class Goal { Program, Objects, Library, DeviceLink } goal = Goal::Program;
  std::string output;
  bool relocatable = false;
  bool version = false;
};

/// Each of nvcc's flags has a long name too.
std::string shorten(const std::string& word) {
  const auto [name, value] = StringRef(word).split('=');
  const StringRef brief = llvm::StringSwitch<StringRef>(name)
                              .Case("--compile", "-c")
                              .Case("--device-c", "-dc")
                              .Cases({"--device-w", "-dw"}, "-c")
                              .Case("--device-link", "-dlink")
                              .Case("--lib", "-lib")
                              .Case("--shared", "-shared")
                              .Case("--output-file", "-o")
                              .Case("--optimize", "-O")
                              .Case("--compiler-options", "-Xcompiler")
                              .Case("--linker-options", "-Xlinker")
                              .Case("--library", "-l")
                              .Case("--library-path", "-L")
                              .Case("--x", "-x")
                              .Case("--version", "-V")
                              .Default("");
  if (brief.empty()) return word;
  return (brief + (name == word ? "" : "=") + value).str();
}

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
      goal("-dlink", "write an empty object file; device code is linked with the program", Goal::DeviceLink),
      goal("-lib", "make a static library", Goal::Library),
      toLinker("-shared", "make a shared library"),
      toLinker("-pthread", "link with the thread library"),
      textOption("-o", "FILE", "the file to write", request.output),
      switchOption("-V", "print the version", request.version)};
  llvm::append_range(options, build.options());
  return options;
}

Error build(const Request& request, const Arguments& arguments, ProgramBuilder& builder) {
  using enum Request::Goal;
  const auto outputOr = [&](const llvm::Twine& name) { return request.output.empty() ? name.str() : request.output; };
  if (request.goal == Program) return builder.build(arguments.paths, outputOr("a.out"));
  if (request.goal == DeviceLink) {
    llvm::Expected<std::string> empty = builder.scratchPath("empty.a");
    if (!empty) return empty.takeError();
    if (Error error = builder.archive({}, *empty)) return error;
    return builder.combine({"-m", "elf_x86_64", *empty}, outputOr("a_dlink.o"));
  }
  if (request.goal == Objects && arguments.paths.size() > 1 && !request.output.empty())
    return llvm::createStringError("-o names one object file, but there are several sources");
  llvm::Expected<std::vector<Words>> compiled = builder.compile(arguments.paths);
  if (!compiled) return compiled.takeError();
  Words members;
  for (const auto [source, objects] : llvm::zip(arguments.paths, *compiled)) {
    // A source's two sides go into one member, since the host's side does not pull in the other.
    const bool isDone = request.goal == Library && objects.size() == 1;
    members.push_back(request.goal == Objects ? outputOr(llvm::sys::path::stem(source) + ".o")
                                              : objects.front() + (isDone ? "" : ".o"));
    if (!isDone)
      if (Error error = builder.combine(objects, members.back())) return error;
  }
  return request.goal == Library ? builder.archive(members, outputOr("a.a")) : Error::success();
}

Error compileAsNvcc(Words words) {
  std::ranges::transform(words, words.begin(), shorten);
  Request request;
  BuildOptions options;
  llvm::Expected<Arguments> arguments = parseArguments(words, kUsage, optionsFor(request, options));
  if (!arguments || arguments->helped) return arguments.takeError();
  if (Error error = options.complete(*arguments)) return error;
  if (request.version) {
    const std::string release = std::to_string(options.toolkit.major) + "." + std::to_string(options.toolkit.minor);
    llvm::outs() << "warpsafe-nvcc " WARPSAFE_VERSION "\nCuda compilation tools, release " << release << ", V"
                 << release << ".0\n";
    return Error::success();
  }
  if (arguments->paths.empty()) return llvm::createStringError("no input files; `warpsafe-nvcc --help` shows how");

  options.flags.relocatable |= request.relocatable;

  ProgramBuilder builder(std::move(options));
  return build(request, *arguments, builder);
}

}  // namespace
}  // namespace warpsafe

int main(int argc, char** argv) {
  llvm::Error error = warpsafe::compileAsNvcc({argv + 1, argv + argc});
  if (!error) return 0;
  warpsafe::printError(toString(std::move(error)));
  return 2;
}
