#include "lowering/resumable.h"

#include <llvm/IR/IntrinsicInst.h>

namespace warpsafe::lowering {
namespace {

using namespace llvm;
using BlockSet = SmallPtrSet<const BasicBlock*, 16>;

bool isOnlyRead(const Value& pointer) {
  return all_of(pointer.users(), [&](const User* user) {
    if (const auto* copy = dyn_cast<MemTransferInst>(user)) return copy->getRawDest() != &pointer;
    return isa<LoadInst>(user) || (isa<GetElementPtrInst>(user) && isOnlyRead(*user));
  });
}

/// Hands out room in a struct.
struct Packer {
  uint64_t size = 0;
  Align alignment{8};

  uint64_t add(uint64_t bytes, Align wanted) {
    alignment = std::max(alignment, wanted);
    size = alignTo(size, wanted) + bytes;
    return size - bytes;
  }
};

BasicBlock* blockOfUse(const Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  const auto* phi = dyn_cast<PHINode>(user);
  return phi ? phi->getIncomingBlock(use) : user->getParent();
}

bool livesAcrossWait(const Instruction& value, const BlockSet& resumes) {
  BlockSet seen{value.getParent()};
  SmallVector<const BasicBlock*> todo(map_range(value.uses(), blockOfUse));
  while (!todo.empty()) {
    const BasicBlock* block = todo.pop_back_val();
    if (!seen.insert(block).second) continue;
    if (resumes.contains(block)) return true;
    append_range(todo, predecessors(block));
  }
  return false;
}

void spill(Instruction& value, Value* thread, Packer& frame) {
  const DataLayout& layout = value.getDataLayout();
  Type* type = value.getType();
  const uint64_t offset = frame.add(layout.getTypeAllocSize(type), layout.getABITypeAlign(type));
  Builder builder(value.getContext());
  SmallDenseMap<BasicBlock*, Value*> reloads;
  for (Use& use : make_early_inc_range(value.uses())) {
    BasicBlock* block = blockOfUse(use);
    if (block == value.getParent()) continue;
    Value*& reload = reloads[block];
    if (!reload) {
      builder.SetInsertPoint(block->getFirstInsertionPt());
      reload = builder.load(type, thread, offset);
    }
    use.set(reload);
  }
  builder.SetInsertPoint(*value.getInsertionPointAfterDef());
  builder.store(&value, thread, offset);
}

bool isArithmetic(const Instruction& each) {
  return isa<BinaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst>(each) && !each.isIntDivRem();
}

/// Moves what is the same for all threads of a block ahead of `setup`, and says whether `value` is such.
bool hoist(Value* value, Instruction* setup, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 8;
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getParent() == setup->getParent()) return true;
  const bool movable = isArithmetic(*instruction) || calleeName(*instruction).starts_with(kOfBlock);
  if (!movable || depth == kMaxDepth ||
      !all_of(instruction->operands(), [&](Value* each) { return hoist(each, setup, depth + 1); }))
    return false;
  instruction->moveBefore(setup->getIterator());
  return true;
}

/// Whether `value` is at hand without a load, wherever the thread is.
bool isAtHand(const Value* value, const BasicBlock* setup) {
  const StringRef name = calleeName(*value);
  if (name == kOfThread)
    return cast<ConstantInt>(cast<CallInst>(value)->getArgOperand(0))->equalsInt(offsetof(rt::Thread, rank));
  return !isa<Instruction>(value) || isa<AllocaInst>(value) || cast<Instruction>(value)->getParent() == setup ||
         name == kThread || name == kContext;
}

bool isCheap(const Value* value, const BasicBlock* setup, int& steps) {
  if (isAtHand(value, setup)) return true;
  const auto* instruction = cast<Instruction>(value);
  --steps;
  return isArithmetic(*instruction) && steps >= 0 &&
         all_of(instruction->operands(), [&](const Value* each) { return isCheap(each, setup, steps); });
}

Value* copyAt(Value* value, BasicBlock::iterator place, const BasicBlock* setup) {
  if (isAtHand(value, setup)) return value;
  Instruction* copy = cast<Instruction>(value)->clone();
  for (Use& operand : copy->operands()) operand.set(copyAt(operand, place, setup));
  copy->insertBefore(place);
  return copy;
}

/// Works out a cheap value anew in each block that uses it, and says whether `value` is one.
bool recompute(Instruction& value, const BasicBlock* setup) {
  constexpr int kMaxSteps = 4;
  if (int steps = kMaxSteps; !isCheap(&value, setup, steps)) return false;
  SmallDenseMap<BasicBlock*, Value*> copies;
  for (Use& use : make_early_inc_range(value.uses())) {
    BasicBlock* block = blockOfUse(use);
    if (block == value.getParent()) continue;
    Value*& copy = copies[block];
    if (!copy) copy = copyAt(&value, block->getFirstInsertionPt(), setup);
    use.set(copy);
  }
  return true;
}

void loadArguments(Function& kernel, Value* arguments, Builder& builder, rt::Kernel& described) {
  const DataLayout& layout = kernel.getDataLayout();
  Packer packed;
  for (Argument& argument : kernel.args()) {
    Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    const uint32_t bytes = layout.getTypeAllocSize(type);
    const uint32_t offset =
        packed.add(bytes, std::max(layout.getABITypeAlign(type),
                                   argument.hasByValAttr() ? argument.getParamAlign().valueOrOne() : Align()));
    described.parameters.push_back({offset, bytes});
    argument.replaceAllUsesWith(argument.hasByValAttr() ? builder.at(arguments, offset)
                                                        : builder.load(type, arguments, offset));
  }
}

}  // namespace

void copyChangedArguments(Function& kernel) {
  for (Argument& argument : kernel.args()) {
    if (!argument.hasByValAttr() || isOnlyRead(argument)) continue;
    Builder builder(&kernel.getEntryBlock().front());
    AllocaInst* copy = builder.CreateAlloca(argument.getParamByValType());
    copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
    argument.replaceAllUsesWith(copy);
    builder.CreateMemCpy(copy, copy->getAlign(), &argument, argument.getParamAlign(),
                         *copy->getAllocationSize(kernel.getDataLayout()));
  }
}

std::pair<Function*, Frame> makeResumable(Function& kernel, rt::Kernel& described) {
  const std::vector<CallInst*> waits = callsTo(kernel, kWait);
  const std::vector<CallInst*> leaves = callsTo(kernel, kLeave);
  const std::vector<AllocaInst*> locals =
      gather<AllocaInst>(kernel, [](AllocaInst& each) { return isa<Constant>(each.getArraySize()); });
  BlockSet resumes;
  for (CallInst* wait : waits) resumes.insert(wait->getParent()->splitBasicBlock(wait->getNextNode(), "resume"));
  std::vector<Instruction*> kept = gather(kernel, [&](const Instruction& each) {
    return !waits.empty() && !isa<AllocaInst>(each) && !calleeName(each).starts_with("warpsafe.") &&
           livesAcrossWait(each, resumes);
  });

  LLVMContext& llvm = kernel.getContext();
  Builder builder(llvm);
  Type* key = builder.getInt64Ty();
  Function* entry =
      Function::Create(FunctionType::get(key, {builder.getPtrTy(), builder.getPtrTy(), builder.getInt32Ty()}, false),
                       Function::InternalLinkage, "", kernel.getParent());
  entry->takeName(&kernel);
  // A warp's lanes resume at one place, which plain branches predict better than an indirect jump.
  entry->addFnAttr("no-jump-tables", "true");
  Value* context = entry->getArg(0);
  const auto addBlock = [&](const char* name) { return BasicBlock::Create(llvm, name, entry); };
  BasicBlock* setup = addBlock("setup");
  BasicBlock* dispatch = addBlock("dispatch");
  BasicBlock* start = &kernel.getEntryBlock();
  entry->splice(entry->end(), &kernel);
  BasicBlock* next = addBlock("next");
  BasicBlock* done = addBlock("done");

  builder.SetInsertPoint(setup);
  auto* arguments = cast<Instruction>(builder.load(builder.getPtrTy(), context, offsetof(rt::Context, arguments)));
  loadArguments(kernel, arguments, builder, described);
  kernel.eraseFromParent();
  Value* firstRank = builder.load(builder.getInt32Ty(), entry->getArg(1), offsetof(rt::Thread, rank));
  Instruction* blockSetup = builder.CreateBr(dispatch);

  builder.SetInsertPoint(dispatch);
  const auto carried = [&](Value* first) {
    PHINode* phi = builder.CreatePHI(first->getType(), 2);
    phi->addIncoming(first, setup);
    return phi;
  };
  PHINode* lanes = carried(entry->getArg(2));
  PHINode* bitsInAny = carried(builder.getInt64(0));
  PHINode* bitsInAll = carried(builder.getInt64(~0ULL));
  Value* lane = builder.CreateBinaryIntrinsic(Intrinsic::cttz, lanes, builder.getTrue());
  auto* rank = cast<Instruction>(builder.CreateAdd(firstRank, lane));
  auto* frameOffset = cast<Instruction>(builder.CreateMul(builder.bitsOf(lane), builder.getInt64(sizeof(rt::Thread))));
  Value* thread = builder.CreatePtrAdd(entry->getArg(1), frameOffset);

  SwitchInst* resume =
      builder.CreateSwitch(builder.load(builder.getInt32Ty(), thread, offsetof(rt::Thread, resume)), start);

  builder.SetInsertPoint(next);
  PHINode* stoppedAt = builder.CreatePHI(key, waits.size() + leaves.size());
  const auto carry = [&](PHINode* phi, Value* value) {
    phi->addIncoming(value, next);
    return value;
  };
  Value* agreed = builder.CreateICmpEQ(carry(bitsInAny, builder.CreateOr(bitsInAny, stoppedAt)),
                                       carry(bitsInAll, builder.CreateAnd(bitsInAll, stoppedAt)));
  Value* rest = carry(lanes, builder.CreateAnd(lanes, builder.CreateSub(lanes, builder.getInt32(1))));
  builder.CreateCondBr(builder.CreateIsNull(rest), done, dispatch);
  builder.SetInsertPoint(done);
  builder.CreateRet(builder.CreateSelect(agreed, stoppedAt, builder.getInt64(0)));

  Packer frame{.size = described.localsOffset};
  for (Instruction* value : kept) hoist(value, blockSetup);
  erase_if(kept, [&](Instruction* value) { return value->getParent() == setup || recompute(*value, setup); });
  for (Instruction* value : kept) spill(*value, thread, frame);
  builder.SetInsertPoint(resume);
  for (AllocaInst* local : locals) {
    if (waits.empty())
      local->moveBefore(setup->begin());
    else
      replace(*local,
              builder.at(thread, frame.add(*local->getAllocationSize(entry->getDataLayout()), local->getAlign())));
  }
  described.frameBytes = alignTo(frame.size, frame.alignment);
  frameOffset->setOperand(1, builder.getInt64(described.frameBytes));

  const auto stop = [&](CallInst* call, uint32_t point) {
    static_assert(offsetof(rt::Thread, resume) == 0 && offsetof(rt::Thread, site) == sizeof(uint32_t));
    BasicBlock* block = call->getParent();
    if (point != 0) {
      resume->addCase(builder.getInt32(point), block->getSingleSuccessor());
    } else {
      // Only a return follows, though the optimizer may have moved that to a block of its own.
      for (BasicBlock* after : successors(block)) after->removePredecessor(block);
    }
    block->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(block);
    builder.CreateStore(builder.CreateOr(builder.CreateShl(builder.bitsOf(call->getArgOperand(0)), 32), point), thread);
    builder.CreateBr(next);
    stoppedAt->addIncoming(call->getArgOperand(1), block);
    call->eraseFromParent();
  };
  for (const auto [index, wait] : enumerate(waits)) stop(wait, index + 1);
  for (CallInst* leave : leaves) stop(leave, 0);
  for (ReturnInst* unused : gather<ReturnInst>(*entry, [](ReturnInst& each) { return !each.getReturnValue(); })) {
    Builder(unused).CreateUnreachable();
    unused->eraseFromParent();
  }
  if (stoppedAt->getNumIncomingValues() == 0) replace(*stoppedAt, nullptr);
  return {entry, Frame(context, thread, rank, arguments)};
}

}  // namespace warpsafe::lowering
