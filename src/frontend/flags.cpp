#include "frontend/flags.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include "frontend/architecture.h"
#include "frontend/flag_names.h"
#include "report/paths.h"

namespace warpsafe {
namespace {

using llvm::Error;
using llvm::StringRef;

/// Where a flag's value goes.
struct Target {
  CompileFlags& flags;
  StringRef directory;
  /// One of the host compiler's options that still waits for its value, which may come in the next item of the list.
  std::string pending;
};

template <std::vector<std::string> CompileFlags::* Paths>
Error addPath(StringRef value, Target& to) {
  (to.flags.*Paths).push_back(absolutePath(value.trim('"'), to.directory));
  return Error::success();
}

/// setuptools names an installed PyTorch with -I, but its headers are no more the user's than the toolkit's are.
Error addIncludeDir(StringRef value, Target& to) {
  return value.contains("-packages/torch/include") ? addPath<&CompileFlags::systemDirs>(value, to)
                                                   : addPath<&CompileFlags::includeDirs>(value, to);
}

/// nvcc looks in the working directory first, and then along the include path.
Error addForcedInclude(StringRef value, Target& to) {
  const std::string here = absolutePath(value, to.directory);
  to.flags.forcedIncludes.push_back(llvm::sys::fs::exists(here) ? here : value.str());
  return Error::success();
}

template <char Letter>
Error addMacro(StringRef value, Target& to) {
  to.flags.macros.push_back(std::string{'-', Letter} + value.str());
  return Error::success();
}

template <bool CompileFlags::* Switch>
Error turnOn(StringRef /*value*/, Target& to) {
  to.flags.*Switch = true;
  return Error::success();
}

Error setRelocatable(StringRef value, Target& to) {
  if (value != "true" && value != "false") return llvm::createStringError("expected true or false");
  to.flags.relocatable = value == "true";
  return Error::success();
}

Error setStandard(StringRef value, Target& to) {
  if (!llvm::is_contained({"c++11", "c++14", "c++17", "c++20", "c++23"}, value))
    return llvm::createStringError("expected c++11, c++14, c++17, c++20 or c++23");
  to.flags.standard = value;
  return Error::success();
}

Error addArchitecture(StringRef value, Target& to) {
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
    if (!llvm::is_contained(to.flags.architectures, name)) to.flags.architectures.push_back(name);
  defineArchitectureList(to.flags);
  return Error::success();
}

/// Only `arch=` decides what the source means; `code=` names what that is assembled for.
Error addGencode(StringRef value, Target& to) {
  for (StringRef part : llvm::split(value.trim('"'), ','))
    if (part.consume_front("arch=")) return addArchitecture(part, to);
  return llvm::createStringError("expected arch=compute_NN,code=...");
}

/// nvcc preprocesses device code with the host compiler too, so that compiler's macros and paths count.
Error addHostOptions(StringRef value, Target& to) {
  constexpr StringRef kNames[] = {"-D", "-U", "-I", "-isystem", "-include"};
  llvm::SmallVector<StringRef> parts;
  llvm::SplitString(value.trim('"'), parts);
  for (StringRef part : parts) {
    if (part.split('=').first == "-fopenmp") to.flags.macros.emplace_back("-D_OPENMP=201511");
    if (to.pending.empty()) {
      const auto* name = llvm::find_if(kNames, [&](StringRef each) { return part.consume_front(each); });
      if (name == std::end(kNames)) continue;
      to.pending = *name;
    }
    if (part.empty()) continue;
    if (Error error = takeCompileFlag({std::exchange(to.pending, ""), part.str()}, to.flags, to.directory).takeError())
      return error;
  }
  return Error::success();
}

template <const char* Definition>
Error define(StringRef /*value*/, Target& to) {
  return addMacro<'D'>(Definition, to);
}

Error setDefaultStream(StringRef value, Target& to) {
  return value == "per-thread" ? addMacro<'D'>("CUDA_API_PER_THREAD_DEFAULT_STREAM=1", to) : Error::success();
}

Error setHostCompiler(StringRef value, Target& to) {
  return llvm::sys::path::filename(value).contains("clang") ? addMacro<'D'>(kClangHostMacro, to) : Error::success();
}

Error setContraction(StringRef value, Target& to) {
  const bool isOff = value == "false" || value == "0";
  if (!isOff && value != "true" && value != "1") return llvm::createStringError("expected true or false");
  return isOff ? addMacro<'D'>("WARPSAFE_NO_FMAD", to) : addMacro<'U'>("WARPSAFE_NO_FMAD", to);
}

constexpr char kExtendedLambda[] = "__CUDACC_EXTENDED_LAMBDA__";
constexpr char kRelaxedConstexpr[] = "__CUDACC_RELAXED_CONSTEXPR__";
constexpr char kDebug[] = "__CUDACC_DEBUG__";
constexpr char kWholeProgram[] = "__CUDACC_EWP__";
constexpr char kOptimizedDebug[] = "WARPSAFE_DOPT";

/// What a flag says about the source. One that is not listed says nothing.
struct Meaning {
  StringRef shortName;
  Error (*apply)(StringRef value, Target& to);
};

constexpr Meaning kMeanings[] = {
    {"I", addIncludeDir},
    {"isystem", addPath<&CompileFlags::systemDirs>},
    {"include", addForcedInclude},
    {"D", addMacro<'D'>},
    {"U", addMacro<'U'>},
    {"std", setStandard},
    {"arch", addArchitecture},
    {"gencode", addGencode},
    {"rdc", setRelocatable},
    {"dc", turnOn<&CompileFlags::relocatable>},
    {"use_fast_math", turnOn<&CompileFlags::fastMath>},
    {"fmad", setContraction},
    {"extended-lambda", define<kExtendedLambda>},
    {"expt-extended-lambda", define<kExtendedLambda>},
    {"expt-relaxed-constexpr", define<kRelaxedConstexpr>},
    {"G", define<kDebug>},
    {"dopt", define<kOptimizedDebug>},
    {"ewp", define<kWholeProgram>},
    {"default-stream", setDefaultStream},
    {"ccbin", setHostCompiler},
    {"Xcompiler", addHostOptions},
};

}  // namespace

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

std::vector<std::string> CompileFlags::architecturesOrDefault() const {
  return architectures.empty() ? std::vector<std::string>{"sm_80"} : architectures;
}

std::string CompileFlags::standardOrDefault() const { return standard.empty() ? "c++17" : standard; }

void CompileFlags::extend(const CompileFlags& later) {
  for (const auto list :
       {&CompileFlags::macros, &CompileFlags::includeDirs, &CompileFlags::systemDirs, &CompileFlags::forcedIncludes})
    llvm::append_range(this->*list, later.*list);
  if (!later.architectures.empty()) architectures = later.architectures;
  defineArchitectureList(*this);
  if (!later.standard.empty()) standard = later.standard;
  relocatable |= later.relocatable;
  fastMath |= later.fastMath;
}

llvm::Expected<unsigned> takeCompileFlag(llvm::ArrayRef<std::string> words, CompileFlags& flags, StringRef directory) {
  const FlagMatch match = matchNvccFlag(words.front());
  if (!match.flag || match.flag->asksForOutput) return 0;
  const unsigned taken = match.words();
  if (words.size() < taken) return llvm::createStringError(words.front() + " needs a value");
  const auto* meaning = std::ranges::find(kMeanings, match.flag->shortName, &Meaning::shortName);
  if (meaning == std::end(kMeanings)) return taken;
  const StringRef value = taken == 2 ? StringRef(words[1]) : match.value.value_or("");
  const bool isList = match.flag->takes == NvccFlag::Takes::List;
  Target target{flags, directory};
  for (const std::string& item : isList ? splitList(value) : std::vector{value.str()})
    if (Error error = meaning->apply(item, target))
      return llvm::createStringError(llvm::join(words.take_front(taken), " ") + ": " + toString(std::move(error)));
  // As in `-Xcompiler -isystem -Xcompiler DIR`.
  if (const llvm::ArrayRef<std::string> rest = words.drop_front(taken); !target.pending.empty() && !rest.empty()) {
    const auto [next, given] = matchNvccFlag(rest.front());
    if (next != match.flag || (!given && rest.size() < 2)) return taken;
    for (const std::string& item : splitList(given ? *given : rest[1]))
      if (Error error = addHostOptions(item, target)) return error;
    return taken + (given ? 1 : 2);
  }
  return taken;
}

}  // namespace warpsafe
