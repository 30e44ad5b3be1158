#include "frontend/compile_errors.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

#include "report/paths.h"

namespace warpsafe {
namespace {

using llvm::StringRef;
using llvm::sys::path::parent_path;

constexpr unsigned kShownErrors = 5;

/// Looks for `header` in the folders above `file`, and one level under each.
std::optional<std::string> folderHolding(StringRef header, StringRef file) {
  constexpr int kLevelsUp = 5;
  StringRef ancestor = parent_path(file);
  for (int level = 0; level < kLevelsUp && parent_path(ancestor).size() > 1;
       ++level, ancestor = parent_path(ancestor)) {
    std::set<std::string> folders = {ancestor.str()};
    std::error_code error;
    for (llvm::sys::fs::directory_iterator entry(ancestor, error), end; entry != end && !error; entry.increment(error))
      folders.insert(entry->path());
    for (const std::string& folder : folders)
      if (llvm::sys::fs::exists(folder + "/" + header)) return folder == absolutePath(".") ? "." : displayPath(folder);
  }
  return std::nullopt;
}

bool looksLikeMacro(StringRef name) { return name.size() > 1 && llvm::isUpper(name.front()) && name.upper() == name; }

std::string likelyFlag(unsigned id, StringRef message, const Unit& unit) {
  const StringRef name = message.split('\'').second.split('\'').first;
  const auto mentions = [&](std::initializer_list<StringRef> words) {
    return llvm::any_of(words, [&](StringRef word) { return message.contains(word); });
  };
  if (id == clang::diag::err_pp_file_not_found) {
    if (llvm::is_contained({"torch", "ATen", "c10"}, name.split('/').first))
      return "for a PyTorch extension, add --torch";
    if (const auto folder = folderHolding(name, unit.path)) return "add -I" + *folder;
    return "add -I with the folder that holds " + name.str();
  }
  if (id == clang::diag::err_alias_is_definition) return "a __shared__ variable may not have an initializer";
  if (id == clang::diag::err_pp_hash_error) return "the file may expect a macro (-D), or another -arch or -std";
  if (mentions(
          {"reference to __global__ function", "kernel launch from", "cudaLaunchDevice", "cudaGetParameterBuffer"}) &&
      !unit.flags.relocatable)
    return "a launch from device code needs -rdc=true";
  if (mentions({"needs target feature", "cluster", "__reduce_", "'wmma'", "tf32"}))
    return "this may need a later architecture than " + unit.architecture + ": name it with -arch";
  if (unit.flags.standardOrDefault() < "c++20" &&
      mentions({"'concept'", "'requires'", "'consteval'", "'constinit'", "'char8_t'", "in namespace 'std'", "C++20"}))
    return "this may need a later standard than " + unit.flags.standardOrDefault() + ": add -std=c++20";
  if (!mentions({"undeclared identifier", "unknown type name", "no template named"})) return "";
  if (looksLikeMacro(name)) return "if the build defines " + name.str() + ", add -D" + name.str() + "=...";
  if (!unit.path.ends_with(".cu")) return "if this header leans on another, name that one with -include";
  return "";
}

}  // namespace

void CompileErrors::HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) {
  DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
  if (getNumErrors() <= kShownErrors) printer_.HandleDiagnostic(level, diagnostic);
  observe_(diagnostic);
  if (level < clang::DiagnosticsEngine::Error || getNumErrors() > 1) return;
  if (diagnostic.hasSourceManager())
    if (const clang::PresumedLoc at = diagnostic.getSourceManager().getPresumedLoc(diagnostic.getLocation());
        at.isValid())
      first_ = {diagnostic.getID(), at.getFilename() + (":" + std::to_string(at.getLine()))};
  llvm::SmallString<128> message;
  diagnostic.FormatDiagnostic(message);
  hint_ = likelyFlag(diagnostic.getID(), message, unit_);
}

std::string CompileErrors::text() const {
  return "it does not compile\n" + messages_ +
         "help: " + (hint_.empty() ? "pass the -I, -D, -std and -arch flags that the build gives nvcc" : hint_);
}

}  // namespace warpsafe
