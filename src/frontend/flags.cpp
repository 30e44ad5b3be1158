#include "frontend/flags.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

#include "report/paths.h"

namespace warpsafe {
namespace {

using llvm::Error;
using llvm::StringRef;

enum class Takes {
  Nothing,
  Value,
  List,  ///< Values with commas between them.
};

struct Flag {
  StringRef longName;
  StringRef shortName;
  Takes takes;
  Error (*apply)(StringRef value, CompileFlags& flags) = nullptr;
};

/// As nvcc does it: a comma in double quotes or after a backslash does not split.
std::vector<std::string> splitList(StringRef list) {
  std::vector<std::string> items(1);
  bool quoted = false;
  for (; !list.empty(); list = list.drop_front()) {
    if (list.starts_with("\\,")) {
      list = list.drop_front();
    } else if (list.front() == ',' && !quoted) {
      items.emplace_back();
      continue;
    }
    quoted ^= list.front() == '"';
    items.back() += list.front();
  }
  std::erase(items, "");
  return items;
}

template <std::vector<std::string> CompileFlags::* Paths>
Error addPath(StringRef value, CompileFlags& flags) {
  (flags.*Paths).push_back(absolutePath(value.trim('"')));
  return Error::success();
}

/// nvcc looks in the working directory first, and then along the include path.
Error addForcedInclude(StringRef value, CompileFlags& flags) {
  flags.forcedIncludes.push_back(llvm::sys::fs::exists(value) ? absolutePath(value) : value.str());
  return Error::success();
}

template <char Letter>
Error addMacro(StringRef value, CompileFlags& flags) {
  flags.macros.push_back(std::string{'-', Letter} + value.str());
  return Error::success();
}

template <bool CompileFlags::* Switch>
Error turnOn(StringRef /*value*/, CompileFlags& flags) {
  flags.*Switch = true;
  return Error::success();
}

Error setRelocatable(StringRef value, CompileFlags& flags) {
  if (value != "true" && value != "false") return llvm::createStringError("expected true or false");
  flags.relocatable = value == "true";
  return Error::success();
}

Error setStandard(StringRef value, CompileFlags& flags) {
  if (!llvm::is_contained({"c++11", "c++14", "c++17", "c++20", "c++23"}, value))
    return llvm::createStringError("expected c++11, c++14, c++17, c++20 or c++23");
  flags.standard = value;
  return Error::success();
}

Error addArchitecture(StringRef value, CompileFlags& flags) {
  std::vector<std::string> names;
  llvm::SmallVector<StringRef, 3> match;
  if (value == "native") {
    names = CompileFlags().architecturesOrDefault();
  } else if (value == "all-major") {
    names = {"sm_75", "sm_80", "sm_90", "sm_100", "sm_110", "sm_120"};
  } else if (value == "all") {
    names = {"sm_75", "sm_80",  "sm_86",  "sm_87",  "sm_88",  "sm_89",
             "sm_90", "sm_100", "sm_103", "sm_110", "sm_120", "sm_121"};
  } else if (llvm::Regex("^(sm|compute|lto)_(([7-9]|1[0-9])[0-9][af]?)$").match(value, &match)) {
    names = {"sm_" + match[2].str()};
  } else {
    return llvm::createStringError("expected an architecture from sm_70 on, such as sm_80 or compute_90a");
  }
  for (const std::string& name : names)
    if (!llvm::is_contained(flags.architectures, name)) flags.architectures.push_back(name);
  return Error::success();
}

/// Only `arch=` decides what the source means; `code=` names what that is assembled for.
Error addGencode(StringRef value, CompileFlags& flags) {
  for (StringRef part : llvm::split(value.trim('"'), ','))
    if (part.consume_front("arch=")) return addArchitecture(part, flags);
  return llvm::createStringError("expected arch=compute_NN,code=...");
}

/// nvcc preprocesses device code with the host compiler too, so that compiler's -D, -U and -I count.
Error addHostOptions(StringRef value, CompileFlags& flags) {
  llvm::SmallVector<StringRef> parts;
  llvm::SplitString(value.trim('"'), parts);
  for (const StringRef part : parts) {
    if (part.size() <= 2 || !llvm::is_contained({"-D", "-U", "-I"}, part.take_front(2))) continue;
    if (Error error = takeCompileFlag({part.str()}, flags).takeError()) return error;
  }
  return Error::success();
}

template <const char* Definition>
Error define(StringRef /*value*/, CompileFlags& flags) {
  return addMacro<'D'>(Definition, flags);
}

Error setDefaultStream(StringRef value, CompileFlags& flags) {
  return value == "per-thread" ? addMacro<'D'>("CUDA_API_PER_THREAD_DEFAULT_STREAM=1", flags) : Error::success();
}

constexpr char kExtendedLambda[] = "__CUDACC_EXTENDED_LAMBDA__";
constexpr char kRelaxedConstexpr[] = "__CUDACC_RELAXED_CONSTEXPR__";
constexpr char kDebug[] = "__CUDACC_DEBUG__";

using enum Takes;
constexpr Flag kFlags[] = {
    {"include-path", "I", List, addPath<&CompileFlags::includeDirs>},
    {"system-include", "isystem", List, addPath<&CompileFlags::systemDirs>},
    {"pre-include", "include", List, addForcedInclude},
    {"define-macro", "D", List, addMacro<'D'>},
    {"undefine-macro", "U", List, addMacro<'U'>},
    {"std", "std", Value, setStandard},
    {"gpu-architecture", "arch", Value, addArchitecture},
    {"generate-code", "gencode", Value, addGencode},
    {"relocatable-device-code", "rdc", Value, setRelocatable},
    {"device-c", "dc", Nothing, turnOn<&CompileFlags::relocatable>},
    {"use_fast_math", "use_fast_math", Nothing, turnOn<&CompileFlags::fastMath>},
    {"extended-lambda", "extended-lambda", Nothing, define<kExtendedLambda>},
    {"expt-extended-lambda", "expt-extended-lambda", Nothing, define<kExtendedLambda>},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", Nothing, define<kRelaxedConstexpr>},
    {"device-debug", "G", Nothing, define<kDebug>},
    {"default-stream", "default-stream", Value, setDefaultStream},
    {"compiler-options", "Xcompiler", List, addHostOptions},

    {"allow-unsupported-compiler", "allow-unsupported-compiler", Nothing},
    {"compile", "c", Nothing},
    {"debug", "g", Nothing},
    {"disable-warnings", "w", Nothing},
    {"display-error-number", "err-no", Nothing},
    {"dlink-time-opt", "dlto", Nothing},
    {"extra-device-vectorization", "extra-device-vectorization", Nothing},
    {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", Nothing},
    {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", Nothing},
    {"generate-line-info", "lineinfo", Nothing},
    {"keep", "keep", Nothing},
    {"m64", "m64", Nothing},
    {"no-compress", "no-compress", Nothing},
    {"resource-usage", "res-usage", Nothing},
    {"restrict", "restrict", Nothing},
    {"source-in-ptx", "src-in-ptx", Nothing},
    {"Wno-deprecated-declarations", "Wno-deprecated-declarations", Nothing},
    {"Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", Nothing},
    {"Wreorder", "Wreorder", Nothing},
    {"compiler-bindir", "ccbin", Value},
    {"compress-mode", "compress-mode", Value},
    {"cudadevrt", "cudadevrt", Value},
    {"cudafe-options", "Xcudafe", Value},
    {"cudart", "cudart", Value},
    {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", Value},
    {"diag-error", "diag-error", Value},
    {"diag-suppress", "diag-suppress", Value},
    {"diag-warn", "diag-warn", Value},
    {"dopt", "dopt", Value},
    {"fatbin-options", "Xfatbin", Value},
    {"fmad", "fmad", Value},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", Value},
    {"ftemplate-depth", "ftemplate-depth", Value},
    {"ftz", "ftz", Value},
    {"gpu-code", "code", Value},
    {"library", "l", Value},
    {"library-path", "L", Value},
    {"linker-options", "Xlinker", Value},
    {"machine", "m", Value},
    {"maxrregcount", "maxrregcount", Value},
    {"nvlink-options", "Xnvlink", Value},
    {"optimize", "O", Value},
    {"prec-div", "prec-div", Value},
    {"prec-sqrt", "prec-sqrt", Value},
    {"ptxas-options", "Xptxas", Value},
    {"split-compile", "split-compile", Value},
    {"static-global-template-stub", "static-global-template-stub", Value},
    {"threads", "t", Value},
    {"Werror", "Werror", Value},
    {"x", "x", Value},
};

struct Match {
  const Flag* flag = nullptr;
  std::optional<StringRef> value;
};

Match matchFlag(StringRef word) {
  const bool isLong = word.consume_front("--");
  if (!isLong && !word.consume_front("-")) return {};
  const auto [name, value] = word.split('=');
  for (const Flag& flag : kFlags)
    if (name == (isLong ? flag.longName : flag.shortName))
      return {&flag, name == word ? std::nullopt : std::optional(value)};
  if (isLong) return {};
  // A value may also follow a one-letter name directly. CMake writes -isystem that way too.
  for (const Flag& flag : kFlags)
    if (flag.takes != Nothing && (flag.shortName.size() == 1 || flag.shortName == "isystem") &&
        word.consume_front(flag.shortName))
      return {&flag, word};
  return {};
}

}  // namespace

std::vector<std::string> CompileFlags::architecturesOrDefault() const {
  return architectures.empty() ? std::vector<std::string>{"sm_80"} : architectures;
}

llvm::Expected<unsigned> takeCompileFlag(llvm::ArrayRef<std::string> words, CompileFlags& flags) {
  const auto [flag, attached] = matchFlag(words.front());
  if (!flag) return 0;
  const unsigned taken = flag->takes == Nothing || attached ? 1 : 2;
  if (words.size() < taken) return llvm::createStringError(words.front() + " needs a value");
  if (!flag->apply) return taken;
  const StringRef value = taken == 2 ? StringRef(words[1]) : attached.value_or("");
  for (const std::string& item : flag->takes == List ? splitList(value) : std::vector{value.str()})
    if (Error error = flag->apply(item, flags))
      return llvm::createStringError(llvm::join(words.take_front(taken), " ") + ": " + toString(std::move(error)));
  return taken;
}

}  // namespace warpsafe
