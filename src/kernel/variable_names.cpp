#include "kernel/variable_names.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace warpsafe {

// A name stands between two of these, since LLVM appends to names as it inlines and promotes.
constexpr char kQuote = '`';

void markVariables(llvm::Function& function) {
  llvm::StringSet<> seen;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (!slot || !(slot->getAllocatedType()->isIntegerTy() || slot->getAllocatedType()->isFloatingPointTy())) continue;
    llvm::StringRef name = slot->getName();
    name.consume_back(".addr");
    // LLVM numbers the second `i` of a function, and that cannot be told from a variable named `i2`.
    const bool mayBeNumbered = seen.contains(name.rtrim("0123456789"));
    seen.insert(name);
    if (!name.empty() && name != "retval" && name.find_first_of(".-") == llvm::StringRef::npos && !mayBeNumbered)
      slot->setName(kQuote + name.str() + kQuote);
  }
}

void nameStoredValues(llvm::Function& function) {
  for (llvm::Instruction& instruction : instructions(function)) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    if (!store || !llvm::isa<llvm::AllocaInst>(store->getPointerOperand())) continue;
    auto* value = llvm::dyn_cast<llvm::Instruction>(store->getValueOperand());
    if (value && !variableName(*store->getPointerOperand()).empty())
      value->setName(store->getPointerOperand()->getName());
  }
}

llvm::StringRef variableName(const llvm::Value& value) {
  const llvm::StringRef name = value.getName();
  if (llvm::isa<llvm::Argument>(value)) return name;
  return name.starts_with(kQuote) ? name.drop_front().split(kQuote).first : "";
}

}  // namespace warpsafe
