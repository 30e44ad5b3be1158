#include "analysis/model/objects.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include "kernel/device_code.h"
#include "kernel/launch_limits.h"
#include "kernel/memory_op.h"
#include "kernel/sync_op.h"

namespace warpsafe {
namespace {

// Each object lies in the middle of its own window. Shared ones are low, since PTX cuts their addresses to 32 bits.
constexpr unsigned kWindowBits = 20;
constexpr unsigned kGlobalWindowBits = 40;
/// Each thread's copy of the local variables is keyed this far above the last one's, and above all other memory.
constexpr uint64_t kLocalBase = 1ULL << 62, kThreadStride = 1ULL << 40;

template <class Set>
bool include(Set& set, llvm::ArrayRef<unsigned> more) {
  const size_t before = set.size();
  for (const unsigned object : more)
    if (!llvm::is_contained(set, object)) set.push_back(object);
  return set.size() != before;
}

bool canHoldAddress(const llvm::Type* type) {
  return !type->isVoidTy() && !type->isFPOrFPVectorTy() && !(type->isIntegerTy() && type->getIntegerBitWidth() < 32);
}

}  // namespace

Objects::Objects(const Flow& flow) : objects_(1), contents_{{kGlobal}} {
  for (const llvm::BasicBlock* block : flow.blocks())
    for (const llvm::Instruction& instruction : *block)
      for (const llvm::Value* operand : instruction.operands()) discover(operand);
  for (const llvm::Instruction& instruction : *flow.blocks().front())
    if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      addObject(slot, Space::Local, slot->getAllocationSize(slot->getDataLayout()).value_or(llvm::TypeSize::getZero()),
                false);
  for (bool changed = true; changed;) {
    changed = false;
    for (const llvm::BasicBlock* block : flow.blocks())
      for (const llvm::Instruction& instruction : *block) changed |= propagate(instruction);
  }
}

void Objects::discover(const llvm::Value* value) {
  if (!llvm::isa<llvm::GlobalValue, llvm::ConstantExpr, llvm::Argument>(value) || targets_.contains(value)) return;
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value);
  if (variable && isSharedVariable(variable)) {
    const bool isDynamic = variable->isDeclaration();
    addObject(variable, Space::Shared,
              isDynamic ? kMaxSharedBytes
                        : variable->getDataLayout().getTypeAllocSize(variable->getValueType()).getFixedValue(),
              isDynamic);
  } else if (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(value)) {
    Set all;
    for (const llvm::Value* operand : expression->operands()) {
      discover(operand);
      include(all, targets(operand));
    }
    targets_[value] = all;
  } else if (value->getType()->isPointerTy()) {
    targets_[value] = {kGlobal};
    const uint64_t address = addresses_.try_emplace(value, globalAddress(addresses_.size())).first->second;
    if (variable && variable->hasInitializer()) tables_[address >> kGlobalWindowBits] = variable;
  }
}

void Objects::addObject(const llvm::Value* name, Space space, uint64_t size, bool isDynamic) {
  const unsigned index =
      llvm::find_if(objects_, [&](const Object& known) { return isDynamic && known.isDynamic; }) - objects_.begin();
  if (index == objects_.size()) {
    objects_.push_back({space, {}, (2 * uint64_t{index} + 1) << (kWindowBits - 1), size, isDynamic});
    contents_.emplace_back();
  }
  objects_[index].names.push_back(name);
  targets_[name] = {index};
  addresses_[name] = objects_[index].address;
}

bool Objects::propagate(const llvm::Instruction& instruction) {
  bool changed = false;
  Set found;
  const auto ops = memoryOpsOf(instruction);
  for (const MemoryOp& op : ops) {
    for (const unsigned object : targets(op.pointer)) {
      if (op.reads) include(found, contents_[object]);
      if (op.writes) changed |= include(contents_[object], op.stored ? targets(op.stored) : llvm::ArrayRef(found));
    }
  }
  if (!canHoldAddress(instruction.getType()) || llvm::isa<llvm::AllocaInst>(instruction)) return changed;
  if (llvm::isa<llvm::GetElementPtrInst>(instruction))
    include(found, targets(instruction.getOperand(0)));
  else if (ops.empty() && (!llvm::isa<llvm::CallBase>(instruction) || isPure(instruction) || syncOpOf(instruction) ||
                           instruction.getType()->isPointerTy()))
    for (const llvm::Value* operand : instruction.operands()) include(found, targets(operand));
  // An integer is taken for an address in global memory only once it is made a pointer.
  if (!instruction.getType()->isPointerTy())
    llvm::erase(found, kGlobal);
  else if (llvm::isa<llvm::IntToPtrInst, llvm::LoadInst, llvm::CallBase, llvm::ExtractValueInst>(instruction) &&
           instruction.getType()->getPointerAddressSpace() != llvm::NVPTXAS::ADDRESS_SPACE_SHARED)
    include(found, kGlobal);
  return (!found.empty() && include(targets_[&instruction], found)) || changed;
}

llvm::ArrayRef<unsigned> Objects::targets(const llvm::Value* value) const {
  const auto found = targets_.find(value);
  return found == targets_.end() ? llvm::ArrayRef<unsigned>() : found->second;
}

llvm::SmallVector<unsigned> Objects::reachableFrom(const llvm::Value* value) const {
  llvm::SmallVector<unsigned> reached(targets(value));
  for (size_t index = 0; index < reached.size(); ++index) include(reached, contents_[reached[index]]);
  return reached;
}

bool Objects::mayPointTo(const llvm::Value* value, Space space) const {
  return llvm::any_of(targets(value), [&](unsigned object) { return objects_[object].space == space; });
}

bool Objects::onlyPointsTo(const llvm::Value* value, Space space) const {
  return mayPointTo(value, space) &&
         llvm::all_of(targets(value), [&](unsigned object) { return objects_[object].space == space; });
}

uint64_t Objects::addressOf(const llvm::Value* name) const { return addresses_.lookup_or(name, globalAddress(0)); }

uint64_t Objects::globalAddress(uint64_t number) { return (2 * (number % (1 << 20)) + 3) << (kGlobalWindowBits - 1); }

const llvm::GlobalVariable* Objects::tableAt(uint64_t address) const {
  return tables_.lookup(address >> kGlobalWindowBits);
}

unsigned Objects::objectAt(uint64_t address) const {
  const uint64_t window = address >> kWindowBits;
  return window < objects_.size() ? window : kGlobal;
}

uint64_t Objects::keyOf(uint64_t address, unsigned thread) const {
  return objects_[objectAt(address)].space == Space::Local ? kLocalBase + thread * kThreadStride + address
                                                           : address % kLocalBase;
}

unsigned Objects::objectOfKey(uint64_t key) const { return objectAt(key < kLocalBase ? key : key % kThreadStride); }

}  // namespace warpsafe
