#include "project/compile_command.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Regex.h>

#include "frontend/flag_names.h"
#include "frontend/options_files.h"
#include "report/paths.h"

namespace warpsafe {
namespace {

using llvm::StringRef;
namespace path = llvm::sys::path;

bool isNvcc(StringRef word) {
  static const llvm::Regex name(R"((^|/)([a-z]+-)?nvcc(_wrapper)?$)");
  return !word.starts_with('-') && name.match(word);
}

bool isClang(StringRef word) {
  static const llvm::Regex name(R"((^|/)([a-z0-9_]+-)*clang(\+\+)?(-[0-9.]+)?$)");
  return !word.starts_with('-') && name.match(word);
}

CompileCommand readNvccArguments(llvm::ArrayRef<std::string> words, StringRef directory) {
  CompileCommand command;
  while (!words.empty()) {
    const StringRef word = words.front();
    const FlagMatch match = matchNvccFlag(word);
    const size_t own = std::clamp<size_t>(word == "-MQ" ? 2 : match.words(), 1, words.size());
    if (match.flag && match.flag->shortName == "x") command.language = match.value.value_or(words[own - 1]);
    // Such a word is for the host's preprocessor, where nvcc hands on what it does not know.
    if (StringRef rest = word; rest.consume_front("-Wp,") || word == "-fopenmp")
      llvm::consumeError(takeCompileFlag({"-Xcompiler", rest.str()}, command.flags, directory).takeError());
    if (!word.starts_with('-')) command.inputs.push_back(word.str());
    const size_t taken = llvm::expectedToOptional(takeCompileFlag(words, command.flags, directory)).value_or(0);
    words = words.drop_front(std::max(taken, own));
  }
  return command;
}

}  // namespace

bool CompileCommand::compilesAsCuda(StringRef file) const {
  return language.empty() ? file.ends_with(".cu") : language == "cu" || language == "cuda";
}

std::vector<std::string> wordsIn(StringRef variable) {
  const std::vector<std::string> words = splitWords(llvm::sys::Process::GetEnv(variable).value_or(""));
  return llvm::expectedToOptional(expandOptionsFiles(words)).value_or(words);
}

CompileFlags underEnvironment(const CompileFlags& flags) {
  CompileFlags all = readNvccArguments(wordsIn(kPrependVariable), ".").flags;
  for (CompileFlags later : {flags, readNvccArguments(wordsIn(kAppendVariable), ".").flags}) {
    // On one command line, architectures add up.
    std::erase_if(later.architectures, [&](StringRef each) { return llvm::is_contained(all.architectures, each); });
    later.architectures.insert(later.architectures.begin(), all.architectures.begin(), all.architectures.end());
    all.extend(later);
  }
  return all;
}

llvm::Expected<CompileCommand> readCompileCommand(llvm::ArrayRef<std::string> words, StringRef directory,
                                                  llvm::vfs::FileSystem& files) {
  if (words.empty()) return llvm::createStringError("the compile command is empty");
  const auto* compiler = llvm::find_if(words, [](StringRef word) { return isNvcc(word) || isClang(word); });
  // A script of the project's own most likely passes its words on to nvcc. The Clang after -ccbin is only nvcc's host.
  if (compiler == words.end() || (compiler != words.begin() && StringRef(compiler[-1]).contains("-ccbin")))
    compiler = words.begin();
  auto arguments = expandOptionsFiles({compiler + 1, words.end()}, directory, files);
  if (!arguments) return arguments.takeError();
  if (isClang(*compiler)) return readClangArguments(*arguments, directory);

  CompileCommand command = readNvccArguments(*arguments, directory);
  if (compiler->ends_with("nvcc_wrapper")) command.language = "cu";  // Kokkos's, which takes every source as CUDA.
  if (isNvcc(*compiler) && path::has_parent_path(*compiler))
    command.toolkit = path::parent_path(path::parent_path(absolutePath(*compiler, directory)));
  return command;
}

}  // namespace warpsafe
