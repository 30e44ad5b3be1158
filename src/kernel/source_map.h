#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Instruction.h>

#include <optional>
#include <string>
#include <vector>

#include "report/finding.h"

namespace warpsafe {

/// Where inlined instructions stand in the user's source. Code from a toolkit or system header stands at the call
/// that leads into it.
class SourceMap {
 public:
  explicit SourceMap(const llvm::StringMap<std::string>& userFiles) : userFiles_(userFiles) {}

  bool isUserCode(const llvm::Function& function) const;
  /// The instruction's own place, then each call on the way to it, innermost first.
  std::vector<Location> chain(const llvm::Instruction& instruction) const;
  std::optional<Location> locate(const llvm::Instruction& instruction) const;

 private:
  const llvm::StringMap<std::string>& userFiles_;
};

}  // namespace warpsafe
