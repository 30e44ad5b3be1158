#pragma once

#include "cli/options.h"
#include "frontend/toolkit.h"

namespace warpsafe {

enum class HeaderList { None, User, All };

/// How to build a program for the CPU.
struct BuildOptions {
  CompileFlags flags;
  Toolkit toolkit;
  unsigned jobs = 1;
  unsigned optimization = 0;  ///< Of host code.
  unsigned timeoutMilliseconds = 0;
  bool profile = false;
  bool cacheHeaders = true;
  HeaderList headerList = HeaderList::None;
  bool onlyHeaders = false;              ///< No object is wanted.
  bool allCuda = false;                  ///< Every source is CUDA, whatever its name.
  std::vector<std::string> hostOptions;  ///< For the host's compiler.
  std::vector<std::string> linkOptions;

  /// --profile and --timeout, and those of nvcc's flags that steer the host's compiler and linker.
  std::vector<Option> options();
  bool usesOpenMp() const;
  /// Takes over what all commands have, adds what nvcc takes from the environment, and finds the toolkit.
  llvm::Error complete(const Arguments& arguments);
};

}  // namespace warpsafe
