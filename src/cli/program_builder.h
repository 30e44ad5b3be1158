#pragma once

#include <llvm/ADT/SmallString.h>

#include "cli/options.h"
#include "frontend/toolkit.h"

namespace warpsafe {

struct BuildOptions {
  CompileFlags flags;
  Toolkit toolkit;
  unsigned jobs = 1;
  unsigned optimization = 0;  ///< Of host code.
  unsigned timeoutMilliseconds = 0;
  bool profile = false;
  bool cacheHeaders = true;
  bool allCuda = false;                  ///< Every source is CUDA, whatever its name.
  std::vector<std::string> hostOptions;  ///< For the host's compiler.
  std::vector<std::string> linkOptions;

  /// --profile and --timeout, and those of nvcc's flags that steer the host's compiler and linker.
  std::vector<Option> options();
  /// Takes over what all commands have, and finds the toolkit.
  llvm::Error complete(const Arguments& arguments);
};

/// Builds CUDA and C++ files into a checked program for the CPU. Its own files last as long as it does.
class ProgramBuilder {
 public:
  explicit ProgramBuilder(BuildOptions options) : options_(std::move(options)) {}
  ProgramBuilder(const ProgramBuilder&) = delete;
  ~ProgramBuilder();

  static bool isSource(llvm::StringRef file);
  /// For each input, the files that go to the linker: a source's objects, or any other file itself.
  llvm::Expected<std::vector<std::vector<std::string>>> compile(llvm::ArrayRef<std::string> inputs);
  llvm::Error combine(llvm::ArrayRef<std::string> objects, llvm::StringRef output);
  llvm::Error archive(llvm::ArrayRef<std::string> objects, llvm::StringRef output);
  /// Compiles and links.
  llvm::Error build(llvm::ArrayRef<std::string> inputs, llvm::StringRef output);

  llvm::Expected<std::string> scratchPath(const llvm::Twine& name);

 private:
  llvm::Expected<std::string> compileCuda(const std::string& path, bool device) const;
  llvm::Error compileHostSource(const std::string& path, const std::string& object) const;
  llvm::Expected<std::vector<std::string>> linkDeviceCode(llvm::ArrayRef<std::string> files);
  std::vector<std::string> staticLibraries() const;

  BuildOptions options_;
  llvm::SmallString<64> scratch_;
};

}  // namespace warpsafe
