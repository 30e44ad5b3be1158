#include "cli/nvcc_words.h"

#include <llvm/Support/Regex.h>

#include "frontend/flag_names.h"
#include "frontend/options_files.h"

namespace warpsafe {
namespace {

using llvm::StringRef;

/// How many words name an architecture before sm_70. Builds list those for old GPUs, which the CPU is not.
unsigned oldArchitecture(llvm::ArrayRef<std::string> words) {
  const llvm::Regex flag("^(-arch|-gencode|--gpu-architecture|--generate-code)=(arch=)?(sm|compute)_[2-6][0-9](,|$)");
  if (flag.match(words.front())) return 1;
  return words.size() > 1 && flag.match(words[0] + "=" + words[1]) ? 2 : 0;
}

bool isOneOf(StringRef word, llvm::ArrayRef<Option> options) {
  return llvm::any_of(options, [&](const Option& option) { return word == option.name; });
}

}  // namespace

llvm::Expected<std::vector<std::string>> normalizeNvccWords(llvm::ArrayRef<std::string> words,
                                                            llvm::ArrayRef<Option> options) {
  std::vector<std::string> expanded;
  if (llvm::Error error = expandOptionsFiles(words).moveInto(expanded)) return error;
  words = expanded;
  const llvm::Regex forwarding("^--?forward-unknown-(to-host-compiler|opts)$");
  const llvm::Regex hostLike("^-([Wfgprs]|-coverage$)");
  const llvm::Regex processorFeature("^-m(arch=|tune=|cpu=|no-|avx|sse|ssse|fma|f16c|bmi|popcnt|lzcnt|amx|cx16|aes)");
  const bool forwards = llvm::any_of(words, [&](StringRef word) { return forwarding.match(word); });

  std::vector<std::string> normal;
  while (!words.empty()) {
    const std::string& word = words.front();
    const FlagMatch match = matchNvccFlag(word);
    if (match.flag && match.flag->asksForOutput && match.flag->longName != "help" &&
        !isOneOf("-" + match.flag->shortName.str(), options))
      return llvm::createStringError(word + " is not supported: only objects, libraries and programs are built");
    if (const unsigned skipped = oldArchitecture(words)) {
      words = words.drop_front(skipped);
      continue;
    }
    const size_t known = std::min<size_t>(match.words(), words.size());
    const bool unknown = known == 0 && hostLike.match(word) && !isOneOf(word, options);
    if (forwards && (unknown || processorFeature.match(word))) {
      StringRef value = word;
      normal.emplace_back(value.consume_front("-Wl,") ? "-Xlinker" : "-Xcompiler");
      normal.emplace_back(value);
    } else {
      normal.push_back(word);
    }
    if (known == 2) normal.push_back(words[1]);
    words = words.drop_front(std::max<size_t>(known, 1));
  }
  return normal;
}

}  // namespace warpsafe
