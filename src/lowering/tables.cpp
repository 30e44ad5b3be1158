#include "lowering/tables.h"

#include "lowering/builder.h"

namespace warpsafe::lowering {

void refuse(llvm::Instruction& instruction, const llvm::Twine& feature, Tables& tables) {
  Builder builder(&instruction);
  builder.hook("warpsafeUnsupported", {builder.getInt32(tables.addSite(instruction, {.text = feature.str()}))});
  replace(instruction, nullptr);
}

}  // namespace warpsafe::lowering
