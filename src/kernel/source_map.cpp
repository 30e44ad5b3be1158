#include "kernel/source_map.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

namespace warpsafe {

bool SourceMap::isUserCode(const llvm::Function& function) const {
  const llvm::DISubprogram* subprogram = function.getSubprogram();
  return subprogram && userFiles_.contains(subprogram->getFilename());
}

std::vector<Location> SourceMap::chain(const llvm::Instruction& instruction) const {
  std::vector<Location> places;
  for (const llvm::DILocation* at = instruction.getDebugLoc(); at; at = at->getInlinedAt()) {
    const auto file = userFiles_.find(at->getFilename());
    if (file != userFiles_.end() && at->getLine() != 0)
      places.push_back({file->second, at->getLine(), at->getColumn()});
  }
  return places;
}

std::optional<Location> SourceMap::locate(const llvm::Instruction& instruction) const {
  std::vector<Location> places = chain(instruction);
  if (places.empty()) return std::nullopt;
  return std::move(places.front());
}

}  // namespace warpsafe
