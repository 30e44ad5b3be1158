#include "lowering/targets.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "lowering/shared_layout.h"

namespace warpsafe::lowering {
namespace {

using namespace llvm;

std::optional<int64_t> offsetIn(const AllocaInst& local, const Value* pointer) {
  return pointer->getPointerOffsetFrom(&local, local.getDataLayout());
}

bool isLocal(const Value* object) {
  const auto* argument = dyn_cast<Argument>(object);
  return isa<AllocaInst>(object) || (argument && argument->hasByValAttr());
}

bool isDynamicShared(const Value* object) {
  return isSharedVariable(object) && cast<GlobalVariable>(object)->isDeclaration();
}

}  // namespace

const Targets::Stores& Targets::storesTo(const AllocaInst& local) {
  const auto [known, fresh] = stores_.try_emplace(&local);
  if (!fresh) return known->second;
  SmallVector<Store> found;
  for (SmallVector<const Value*> todo{&local}; !todo.empty();) {
    const Value* pointer = todo.pop_back_val();
    for (const User* user : pointer->users()) {
      const auto* store = dyn_cast<StoreInst>(user);
      const auto* copy = dyn_cast<MemTransferInst>(user);
      if (isa<GetElementPtrInst>(user)) {
        todo.push_back(user);
      } else if (store && store->getValueOperand() != pointer) {
        const Value* value = store->getValueOperand();
        const uint64_t bytes = local.getDataLayout().getTypeStoreSize(value->getType());
        if (bytes >= sizeof(void*))
          found.push_back({value, bytes == sizeof(void*) ? offsetIn(local, pointer) : std::nullopt});
      } else if (!isa<LoadInst, MemSetInst>(user) && (!copy || copy->getRawDest() == pointer)) {
        return known->second;
      }
    }
  }
  return known->second = std::move(found);
}

bool Targets::lookThrough(const Value* object, SmallVectorImpl<const Value*>& pointers) {
  const auto* load = dyn_cast<LoadInst>(object);
  const auto* local = load ? dyn_cast<AllocaInst>(getUnderlyingObject(load->getPointerOperand(), 0)) : nullptr;
  if (!local || !storesTo(*local)) return false;
  const std::optional<int64_t> offset = offsetIn(*local, load->getPointerOperand());
  for (const Store& store : *storesTo(*local)) {
    if ((offset && store.offset && offset != store.offset) || store.value->getType()->isFloatingPointTy()) continue;
    if (!store.value->getType()->isPointerTy()) return false;
    pointers.push_back(store.value);
  }
  return true;
}

Target Targets::of(const Value* pointer) {
  SmallPtrSet<const Value*, 8> seen;
  SmallVector<const Value*> objects;
  for (SmallVector<const Value*> todo{pointer}; !todo.empty();) {
    SmallVector<const Value*> found;
    getUnderlyingObjects(todo.pop_back_val(), found, nullptr, 0);
    for (const Value* object : found)
      if (seen.insert(object).second && !isa<UndefValue>(object) && !lookThrough(object, todo))
        objects.push_back(object);
  }
  if (objects.empty()) return {};
  const bool isOneVariable =
      (objects.size() == 1 && isSharedVariable(objects.front())) || all_of(objects, isDynamicShared);
  return {.isLocal = all_of(objects, isLocal),
          .isArgument = all_of(objects, IsaPred<Argument>),
          .variable = isOneVariable ? cast<GlobalVariable>(objects.front()) : nullptr,
          .base = objects.front()};
}

}  // namespace warpsafe::lowering
