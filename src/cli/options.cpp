#include "cli/options.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/raw_ostream.h>

#include "cli/torch_flags.h"
#include "frontend/flag_names.h"
#include "frontend/options_files.h"
#include "report/spelling.h"

#include "frontend/worker_limits.h"

namespace warpsafe {
namespace {

using llvm::StringRef;

std::string spelling(const Option& option) {
  if (option.value.empty()) return option.name.str();
  return (option.name + (option.name.starts_with("--") ? "=" : " ") + option.value).str();
}

void printHelp(StringRef usage, llvm::ArrayRef<Option> options) {
  llvm::outs() << usage << "\noptions:\n";
  for (const Option& option : options)
    llvm::outs() << "  " << llvm::left_justify(spelling(option), 22) << option.help << '\n';
  llvm::outs()
      << "\nnvcc's flags, spelt as for nvcc:\n"
         "  -I DIR  -isystem DIR  -include FILE  -D NAME[=VALUE]  -U NAME  -std=c++NN  -rdc=true\n"
         "  -arch=sm_NN  -gencode arch=compute_NN,code=...   (default: sm_80)\n"
         "  Its other common flags, such as -O3, --use_fast_math and -Xcompiler, are taken too, and --options-file.\n";
}

/// What follows the option's name in `word`, if the word is that option.
std::optional<StringRef> restOf(StringRef word, const Option& option) {
  const bool isShort = !option.name.starts_with("--");
  // A flag of nvcc has a long name too, and is never another option with a value: -prec-div is not -p.
  if (const FlagMatch match = matchNvccFlag(word); match.flag && isShort) {
    if (match.flag->shortName != option.name.drop_front()) return std::nullopt;
    return word.take_back(match.value ? match.value->size() + word.drop_back(match.value->size()).ends_with("=") : 0);
  }
  if (!word.consume_front(option.name)) return std::nullopt;
  if (word.empty() || word.starts_with("=") || (isShort && !option.value.empty())) return word;
  return std::nullopt;
}

/// Returns how many words it took, like `takeCompileFlag`.
llvm::Expected<unsigned> takeOption(llvm::ArrayRef<std::string> words, const Option& option) {
  const std::optional<StringRef> rest = restOf(words.front(), option);
  if (!rest) return 0;
  StringRef value = *rest;
  const bool apart = value.empty() && !option.value.empty();
  value.consume_front("=");
  if (apart && words.size() > 1) value = words[1];
  if (value.empty() != option.value.empty() || !option.take(value))
    return llvm::createStringError("bad value '" + value + "' for " + spelling(option) + ": " + option.help);
  return apart ? 2 : 1;
}

llvm::Expected<unsigned> takeAnyOption(llvm::ArrayRef<std::string> words, llvm::ArrayRef<Option> options,
                                       CompileFlags& flags) {
  for (const Option& option : options)
    if (llvm::Expected<unsigned> taken = takeOption(words, option); !taken || *taken > 0) return taken;
  if (llvm::Expected<unsigned> taken = takeCompileFlag(words, flags); !taken || *taken > 0) return taken;

  const StringRef name = StringRef(words.front()).split('=').first;
  const auto names = llvm::map_to_vector(options, [](const Option& option) { return option.name; });
  if (likelyName(name, names)) return llvm::createStringError(unknownName("option", name, names));
  return llvm::createStringError("unknown option '" + name + "'; --help lists the options");
}

}  // namespace

Option switchOption(StringRef name, StringRef help, bool& target) {
  return {name, "", help, [&target](StringRef) { return target = true; }};
}

Option textOption(StringRef name, StringRef value, StringRef help, std::string& target) {
  return {name, value, help, [&target](StringRef text) {
            target = text;
            return true;
          }};
}

std::vector<Option> joinOptions(std::initializer_list<std::vector<Option>> groups) {
  std::vector<Option> all;
  for (const std::vector<Option>& group : groups) llvm::append_range(all, group);
  return all;
}

void takeKnownOptions(llvm::ArrayRef<std::string> words, llvm::ArrayRef<Option> options) {
  while (!words.empty()) {
    for (const Option& option : options) llvm::consumeError(takeOption(words, option).takeError());
    words = words.drop_front(std::clamp<size_t>(matchNvccFlag(words.front()).words(), 1, words.size()));
  }
}

llvm::Expected<Arguments> parseArguments(llvm::ArrayRef<std::string> words, StringRef usage,
                                         std::vector<Option> options) {
  Arguments arguments{.jobs = llvm::hardware_concurrency().compute_thread_count()};
  options.push_back({"-j", "N", "work on N files at once (default: one for each core)",
                     [&](StringRef text) { return !text.getAsInteger(10, arguments.jobs) && arguments.jobs > 0; }});
  options.push_back(textOption("--cuda-path", "DIR", "take CUDA's headers from this toolkit", arguments.cudaPath));
  bool torch = false;
  options.push_back(switchOption("--torch", "add the flags with which PyTorch builds an extension", torch));
  options.push_back(switchOption("--no-cache", "neither read nor write the cache", arguments.noCache));
  options.push_back({"--no-limits", "", "go on with a file that is past a limit on size, time or memory",
                     [](StringRef) { return liftLimits(), true; }});
  options.push_back(switchOption("--help", "print this help", arguments.helped));

  std::vector<std::string> expanded;
  if (llvm::Error error = expandOptionsFiles(words).moveInto(expanded)) return error;
  for (words = expanded; !words.empty() && words.front() != "--";) {
    unsigned taken = 1;
    if (words.front() == "-h")
      arguments.helped = true;
    else if (!words.front().starts_with('-'))
      arguments.paths.push_back(words.front());
    else if (llvm::Error error = takeAnyOption(words, options, arguments.flags).moveInto(taken))
      return error;
    words = words.drop_front(taken);
  }
  if (!words.empty()) arguments.afterDashes = words.drop_front();
  if (arguments.helped) printHelp(usage, options);
  if (torch)
    if (llvm::Error error = addTorchFlags(arguments.flags)) return error;
  return arguments;
}

}  // namespace warpsafe
