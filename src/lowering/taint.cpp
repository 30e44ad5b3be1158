#include "lowering/taint.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "kernel/memory_op.h"

namespace warpsafe::lowering {
namespace {

using namespace llvm;

/// Larger arrays and copies are not followed: what they hold passes for sound.
constexpr uint64_t kMaxLocalBytes = 4096;
constexpr uint64_t kMaxAccessBytes = 128;

Value* baseOf(Value* pointer) { return getUnderlyingObject(pointer, 0); }

bool isPrintBuffer(Value* pointer) {
  const auto* variable = dyn_cast<AllocaInst>(baseOf(pointer));
  const auto* type = variable ? dyn_cast<StructType>(variable->getAllocatedType()) : nullptr;
  return type && type->hasName() && type->getName().starts_with("printf_args");
}

bool passesOn(const Instruction& instruction) {
  return !instruction.getType()->isVoidTy() && !isa<AllocaInst>(instruction) &&
         (isa<PHINode>(instruction) || isPure(instruction));
}

bool isZero(const Value* origin) { return isa<Constant>(origin); }

Value* either(Builder& builder, Value* a, Value* b) {
  return isZero(a) || a == b ? b : (isZero(b) ? a : builder.CreateBinaryIntrinsic(Intrinsic::umax, a, b));
}

}  // namespace

Taint::Taint(Function& function, Tables& tables) : function_(function), tables_(tables) {
  for (Instruction& each : instructions(function)) {
    const auto* call = dyn_cast<CallInst>(&each);
    if (auto* variable = dyn_cast<AllocaInst>(&each)) {
      findLocal(*variable);
    } else if (auto* store = dyn_cast<StoreInst>(&each); store && isPrintBuffer(store->getPointerOperand())) {
      addUse(store->getValueOperand(), each);
    } else if (each.isTerminator() || (call && !isa<IntrinsicInst>(call) && !call->isInlineAsm() && !isPure(each) &&
                                       call->getCalledFunction() && !call->getCalledFunction()->isDeclaration())) {
      for (Value* operand : each.operands()) addUse(operand, each);
    }
  }
}

void Taint::addUse(Value* value, Instruction& user, Value* destination) {
  if (isa<Instruction>(value)) uses_.push_back({value, &user, destination});
}

/// An array is followed only if every access to it is in sight.
void Taint::findLocal(AllocaInst& variable) {
  const std::optional<TypeSize> bytes = variable.getAllocationSize(function_.getDataLayout());
  if (!bytes || *bytes > kMaxLocalBytes) return;
  Local local;
  for (SmallVector<Instruction*> todo{&variable}; !todo.empty();) {
    Instruction* pointer = todo.pop_back_val();
    for (User* user : pointer->users()) {
      auto* each = cast<Instruction>(user);
      if (isa<GetElementPtrInst>(each)) {
        todo.push_back(each);
        continue;
      }
      if (!isa<LoadInst, StoreInst, MemIntrinsic>(each)) return;
      for (const MemoryOp& op : memoryOpsOf(*each)) {
        if (op.stored == pointer || op.length) return;
        if (op.pointer != pointer) continue;
        const Align alignment =
            isa<MemIntrinsic>(each)
                ? cast<MemIntrinsic>(each)->getParamAlign(each->getOperand(0) != pointer).valueOrOne()
                : getLoadStoreAlignment(each);
        local.grain = std::min(local.grain, commonAlignment(alignment, op.size).value());
      }
      local.accesses.push_back(each);
    }
  }
  locals_[&variable] = std::move(local);
}

void Taint::spread() {
  SmallVector<Instruction*> todo;
  const auto mark = [&](Instruction* each) {
    if (followed_.insert(each).second) todo.push_back(each);
  };
  const auto markLocal = [&](Value* pointer) {
    const auto found = locals_.find(baseOf(pointer));
    if (found == locals_.end() || found->second.origins) return;
    auto* variable = cast<AllocaInst>(baseOf(pointer));
    Builder builder(variable->getNextNode());
    const uint64_t count = divideCeil(*variable->getAllocationSize(function_.getDataLayout()), found->second.grain);
    found->second.origins = builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), count));
    builder.CreateMemSet(found->second.origins, builder.getInt8(0), count * sizeof(rt::Origin), Align(8));
    for_each(found->second.accesses, mark);
  };
  for (Value* source : make_first_range(origins_)) mark(cast<Instruction>(source));
  for (Instruction* copy : make_first_range(copied_)) mark(copy);
  while (!todo.empty()) {
    Instruction* each = todo.pop_back_val();
    if (auto* copy = dyn_cast<MemTransferInst>(each)) markLocal(copy->getRawDest());
    for (User* user : each->users()) {
      auto* store = dyn_cast<StoreInst>(user);
      if (store && store->getValueOperand() == each) markLocal(store->getPointerOperand());
      if (const auto [result, origin] = echoes_.lookup(store); store && result) {
        origins_[result] = origin;
        mark(cast<Instruction>(result));
      }
      if (passesOn(*cast<Instruction>(user))) mark(cast<Instruction>(user));
    }
  }
}

Value* Taint::originOf(Value* value) const {
  Value* origin = origins_.lookup(value);
  return origin ? origin : ConstantInt::get(Type::getInt64Ty(function_.getContext()), 0);
}

Value* Taint::derive(Instruction& instruction, Builder& builder) const {
  const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
  if (isa<SelectInst>(instruction) && !operand(0)->getType()->isVectorTy())
    return either(builder, originOf(operand(0)),
                  builder.CreateSelect(operand(0), originOf(operand(1)), originOf(operand(2))));
  // A sound zero hides the other operand of `&` or `*`.
  if (is_contained({Instruction::And, Instruction::Mul}, instruction.getOpcode()) &&
      instruction.getType()->isIntegerTy()) {
    const auto masked = [&](unsigned index) {
      Value* mask = operand(1 - index);
      if (isZero(originOf(operand(index)))) return originOf(operand(index));
      Value* hides = builder.CreateAnd(builder.CreateIsNull(mask), builder.CreateIsNull(originOf(mask)));
      return builder.CreateSelect(hides, builder.getInt64(0), originOf(operand(index)));
    };
    return either(builder, masked(0), masked(1));
  }
  // A value that is put together from parts is judged as a struct is: by whether any part is sound.
  const bool joins = is_contained({Instruction::InsertValue, Instruction::InsertElement}, instruction.getOpcode()) ||
                     (instruction.getOpcode() == Instruction::Or && instruction.getName().contains(".insert"));
  if (joins && !isa<Constant>(operand(0)))
    return builder.CreateBinaryIntrinsic(Intrinsic::umin, originOf(operand(0)), originOf(operand(1)));
  Value* origin = builder.getInt64(0);
  for (Value* each : instruction.operands()) origin = either(builder, origin, originOf(each));
  return origin;
}

SmallVector<Value*> Taint::slotsAt(Value* pointer, uint64_t bytes, Builder& builder) const {
  const auto found = locals_.find(baseOf(pointer));
  if (found == locals_.end() || !found->second.origins) return {};
  Value* offset = builder.getInt64(0);
  for (auto* step = dyn_cast<GetElementPtrInst>(pointer); step;
       step = dyn_cast<GetElementPtrInst>(step->getPointerOperand()))
    offset = builder.CreateAdd(emitGEPOffset(&builder, function_.getDataLayout(), step), offset);
  const uint64_t grain = found->second.grain;
  Value* first =
      builder.CreateGEP(builder.getInt64Ty(), found->second.origins, builder.CreateLShr(offset, Log2_64(grain)));
  if (bytes > kMaxAccessBytes) return {first};
  return to_vector(
      map_range(seq(bytes / grain), [&](uint64_t index) { return builder.at(first, index * sizeof(rt::Origin)); }));
}

void Taint::follow(Instruction& instruction) {
  Builder builder(&instruction);
  if (origins_.contains(&instruction)) return;
  if (passesOn(instruction)) {
    Value* origin = derive(instruction, builder);
    origins_[&instruction] = origin;
    return;
  }
  Value* origin = copied_.lookup(&instruction);
  for (const MemoryOp& op : memoryOpsOf(instruction)) {
    auto* pointer = const_cast<Value*>(op.pointer);
    const SmallVector<Value*> slots = slotsAt(pointer, op.size, builder);
    if (op.size > kMaxAccessBytes && !slots.empty()) {
      const uint64_t bytes = op.size / locals_.at(baseOf(pointer)).grain * sizeof(rt::Origin);
      if (op.writes) builder.CreateMemSet(slots.front(), builder.getInt8(0), bytes, Align(8));
    } else if (op.reads) {
      for (Value* slot : slots) {
        Value* part = builder.CreateLoad(builder.getInt64Ty(), slot);
        origin = origin ? builder.CreateBinaryIntrinsic(Intrinsic::umin, origin, part) : part;
      }
    } else {
      if (!origin) origin = op.stored ? originOf(const_cast<Value*>(op.stored)) : builder.getInt64(0);
      for (Value* slot : slots) builder.CreateStore(origin, slot);
      if (!op.stored && !isa<AllocaInst>(baseOf(pointer))) emitUse(origin, instruction, pointer);
    }
  }
  if (origin && isa<LoadInst>(instruction)) origins_[&instruction] = origin;
}

void Taint::emitUse(Value* origin, Instruction& user, Value* destination) {
  if (isZero(origin)) return;
  Builder builder(&user);
  Value* where = destination ? builder.generic(destination) : Constant::getNullValue(builder.getPtrTy());
  Value* bytes = builder.getInt64(0);
  if (destination) {
    const MemoryOp store = memoryOpsOf(user).back();
    bytes = store.length ? builder.bitsOf(const_cast<Value*>(store.length)) : builder.getInt64(store.size);
  }
  builder.hook(kUse, {origin, builder.getInt32(tables_.addSite(user)), where, bytes})
      ->setOnlyAccessesInaccessibleMemory();
}

void Taint::instrument() {
  spread();
  std::vector<PHINode*> phis = gather<PHINode>(function_, [&](PHINode& phi) { return followed_.contains(&phi); });
  for (PHINode* phi : phis)
    origins_[phi] = Builder(phi).CreatePHI(Type::getInt64Ty(phi->getContext()), phi->getNumOperands());
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_))
    for (Instruction& each : make_early_inc_range(*block))
      if (followed_.contains(&each)) follow(each);
  for (PHINode* phi : phis)
    for (const auto [value, from] : zip(phi->incoming_values(), phi->blocks()))
      cast<PHINode>(origins_[phi])->addIncoming(originOf(value), from);
  for (const auto& [value, store] : carried_) store->setOperand(0, originOf(value));
  for (const Use& use : uses_) emitUse(originOf(use.value), *use.user, use.destination);
}

}  // namespace warpsafe::lowering
