#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace warpsafe {

/// Says what the linker's `messages` mean for a program that is built for the CPU.
std::optional<std::string> causesOfLinkFailure(llvm::StringRef messages);

}  // namespace warpsafe
