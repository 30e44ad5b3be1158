#pragma once

#include <map>
#include <set>
#include <string>

#include "frontend/launch/surroundings.h"

namespace warpsafe {

/// The files that may be linked with those of a call. They may make up any number of programs.
struct LinkInputs {
  std::set<std::string> called;  ///< The files of the call, in all its shards.
  std::set<std::string> others;  ///< The rest of the build, and the plain sources in the call's folders.
  std::set<std::string> includeDirs;
  const std::map<std::string, std::string>& overlay;
};

/// Sorts the files into programs, and tells each file of the call what the others of its programs want of it.
///
/// A program is a file with a `main` and, as for a linker, the files that define what it needs. Where none does, the
/// sources beside that file are tried.
std::map<std::string, Surroundings> findSurroundings(const LinkInputs& inputs);

/// The C, C++ and CUDA sources in a folder and, if `isDeep`, in the folders under it but hidden ones and CMake's own.
std::set<std::string> sourcesIn(const std::string& folder, bool isDeep);

}  // namespace warpsafe
