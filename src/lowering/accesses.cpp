#include "lowering/accesses.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "kernel/libdevice.h"
#include "kernel/memory_op.h"
#include "lowering/alignment.h"
#include "lowering/shared_layout.h"
#include "lowering/targets.h"

namespace warpsafe::lowering {
namespace {

using namespace llvm;
using rt::Role;

bool isFence(const Instruction& each) {
  return isa<FenceInst>(each) || calleeName(each).starts_with("llvm.nvvm.membar.");
}

bool isWithinGlobal(const Value* pointer, const Value* bytes, const DataLayout& layout) {
  int64_t offset = 0;
  const auto* variable = dyn_cast<GlobalVariable>(GetPointerBaseWithConstantOffset(pointer, offset, layout));
  return variable && !isSharedVariable(variable) && isa<ConstantInt>(bytes) && offset >= 0 &&
         offset + cast<ConstantInt>(bytes)->getZExtValue() <= layout.getTypeAllocSize(variable->getValueType());
}

uint32_t grainOf(const Use& pointer, const Value* bytes) {
  const auto* call = dyn_cast<CallInst>(pointer.getUser());
  const auto* size = dyn_cast<ConstantInt>(bytes);
  const Align alignment =
      isa_and_present<MemIntrinsic>(call) ? call->getParamAlign(pointer.getOperandNo()).valueOrOne() : Align(rt::kWord);
  return size ? std::min<uint32_t>(commonAlignment(alignment, size->getZExtValue()).value(), rt::kWord) : 1;
}

/// The size of the floating-point numbers in a value, or zero. A `__half` is stored as an integer, so this looks at
/// where the value came from too.
uint32_t floatBytesOf(const Value* stored) {
  SmallSetVector<const Value*, 8> sources;
  if (stored) sources.insert(stored);
  for (size_t index = 0; index < sources.size(); ++index) {
    const Type* type = sources[index]->getType()->getScalarType();
    // The runtime knows a NaN by the size alone, and a bfloat16's is also a half's.
    if (type->isFloatingPointTy()) return type->getScalarSizeInBits() / 8;
    if (isa<BitCastInst, PHINode>(sources[index])) sources.insert_range(cast<User>(sources[index])->operand_values());
  }
  return 0;
}

class Instrumenter {
 public:
  Instrumenter(const AccessFacts& facts, Alignments alignments, Taint& taint, Tables& tables)
      : facts_(facts), alignments_(std::move(alignments)), taint_(taint), tables_(tables) {}

  DenseMap<const Instruction*, uint32_t> sites;

  void visit(Instruction& instruction) {
    StringRef name = calleeName(instruction);
    if (isFence(instruction)) return fence(instruction);
    if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return scalar(instruction);
    if (auto* call = dyn_cast<MemIntrinsic>(&instruction)) return bulk(*call);
    if (name.starts_with("llvm.nvvm.mbarrier.") || name.starts_with("llvm.nvvm.cp.async.mbarrier."))
      return barrierObject(cast<CallInst>(instruction));
    if (name.consume_front("llvm.nvvm.cp.async.")) return asynchronous(cast<CallInst>(instruction), name);
    if (!name.empty() && isLibdevice(*cast<CallInst>(instruction).getCalledFunction()))
      mathOutputs(cast<CallInst>(instruction));
  }

 private:
  /// Returns the origin of what is read, which is a constant for global memory, or null for the thread's own.
  Value* check(Use& pointer, Value* bytes, rt::Site site, Value* stored = nullptr) {
    auto& user = *cast<Instruction>(pointer.getUser());
    const Target target = targets_.of(pointer);
    taint_.addUse(pointer, user);
    if (target.isLocal && !isa<AtomicRMWInst, AtomicCmpXchgInst>(user)) return nullptr;
    Builder builder(&user);
    if (isWithinGlobal(pointer, bytes, user.getDataLayout())) return builder.getInt64(0);
    Value* address = builder.addressOf(pointer);
    if (target.variable) {
      address = builder.CreateSub(address, builder.addressOf(const_cast<GlobalVariable*>(target.variable)));
      site.variable = tables_.variables.at(target.variable);
    }
    // A local is fit for a plain access and not for an atomic, so the two do not share what they have found.
    site.slot =
        slots_.try_emplace({target.base, site.writesAtomically()}, slots_.size() % rt::kSpanSlots).first->second;
    site.steers = facts_.steering.steers(&user);
    site.alignment = alignments_.lookup_or(&pointer, site.alignment);
    // A kernel's argument comes from the host, and so cannot point into shared memory.
    const bool isGlobal = isKernel(*user.getFunction()) && target.isArgument;
    if (!isGlobal && site.role != Role::AsyncCopy) site.grain = grainOf(pointer, bytes);
    const uint32_t number = tables_.addSite(user, site);
    if (!isa<CallInst>(user)) sites[&user] = number;
    CallInst* granted =
        builder.hook(kAccess,
                     {address, builder.CreateZExt(bytes, builder.getInt64Ty()), builder.getInt32(number),
                      stored && !isGlobal ? builder.bitsOf(stored) : builder.getInt64(0)},
                     StructType::get(builder.getPtrTy(), builder.getInt64Ty()));
    granted->setOnlyAccessesInaccessibleMemory();
    Value* place = builder.CreateExtractValue(granted, 0);
    if (isa<CallInst>(user) && place->getType() != pointer->getType())
      place = builder.CreateIntToPtr(builder.addressOf(place), pointer->getType());
    pointer.set(place);
    return isGlobal ? builder.getInt64(0) : builder.CreateExtractValue(granted, 1);
  }

  static Role roleOf(const Instruction& access) {
    if (isa<LoadInst>(access)) return access.isAtomic() ? Role::AtomicLoad : Role::Load;
    if (isa<StoreInst>(access)) return access.isAtomic() ? Role::AtomicStore : Role::Store;
    // Clearing bits is how a field is given a value. Setting them relies on a slot that was cleared.
    const auto* update = dyn_cast<AtomicRMWInst>(&access);
    const bool defines = update && is_contained({AtomicRMWInst::Xchg, AtomicRMWInst::And}, update->getOperation());
    return defines ? Role::AtomicStore : Role::AtomicUpdate;
  }

  void scalar(Instruction& access) {
    const MemoryOp op = memoryOpsOf(access).front();
    Use& pointer = access.getOperandUse(isa<StoreInst>(access) ? 1 : 0);
    const Target target = targets_.of(pointer);
    Builder builder(&access);
    const bool mayBePadding =
        access.getName().contains("copyload") && all_of(access.users(), IsaPred<StoreInst, PHINode>);
    const rt::Site site{.role = roleOf(access),
                        .mayBePadding = mayBePadding,
                        .isVolatile = access.isVolatile(),
                        .polls = facts_.polls.contains(&access),
                        .floatBytes = floatBytesOf(op.stored)};
    Value* origin = check(pointer, builder.getInt64(op.size), site, const_cast<Value*>(op.stored));
    if (!origin) return;
    if (op.reads && !isa<Constant>(origin)) taint_.addSource(&access, origin);
    for (Use& operand : access.operands())
      if (&operand != &pointer) taint_.addUse(operand, access, isa<Constant>(origin) ? nullptr : pointer.get());
    // The host's vector moves would fault on what is only said to be aligned.
    if (!op.atomic) setLoadStoreAlignment(&access, Align(1));
    if (op.atomic) setAtomicSyncScopeID(&access, target.variable ? SyncScope::SingleThread : SyncScope::System);
    // A flag counts as a relaxed atomic. Any volatile store may be to one; only a poll makes that matter.
    const bool mayBeOnFlag = site.polls || (site.isVolatile && op.writes);
    if (!facts_.ordering || !(op.atomic || mayBeOnFlag)) return;
    const AtomicOrdering ordering = op.atomic ? orderingOfAtomic(access) : AtomicOrdering::Monotonic;
    if (op.reads) builder.hook("warpsafeAcquire", {pointer, builder.getInt32(isAcquireOrStronger(ordering))});
    if (op.writes) builder.hook("warpsafeRelease", {pointer, builder.getInt32(isReleaseOrStronger(ordering))});
  }

  void bulk(MemIntrinsic& call) {
    Builder builder(&call);
    taint_.addUse(call.getLength(), call);
    auto* copy = dyn_cast<MemTransferInst>(&call);
    Value* stored = nullptr;
    if (copy) {
      if (Value* origin = check(copy->getRawSourceUse(), call.getLength(), {.role = Role::Load})) {
        if (!isa<Constant>(origin)) taint_.addCopy(call, origin);
        copy->setSourceAlignment(Align(1));
      }
      stored = copy->getRawSource();
    } else if (!targets_.of(call.getRawDest()).isLocal) {
      stored = builder.CreateMul(builder.bitsOf(call.getArgOperand(1)), builder.getInt64(~0ULL / 255));
    }
    if (check(call.getRawDestUse(), call.getLength(), {.role = Role::Store, .valueIsSource = copy != nullptr}, stored))
      call.setDestAlignment(Align(1));
  }

  /// `sincos`, `frexp` and their kin.
  void mathOutputs(CallInst& call) {
    const StringRef name = calleeName(call);
    if (name.contains("nan") || name.contains("norm")) return;
    const bool isDouble = call.arg_size() > 0 && call.getArgOperand(0)->getType()->isDoubleTy() &&
                          !name.contains("frexp") && !name.contains("remquo");
    for (Use& argument : call.args())
      if (argument->getType()->isPointerTy())
        check(argument, Builder(&call).getInt64(isDouble ? 8 : 4), {.role = Role::Store}, call.getArgOperand(0));
  }

  void fence(Instruction& instruction) {
    Builder builder(&instruction);
    if (facts_.ordering) builder.hook("warpsafeFence");
    const bool ofBlock = calleeName(instruction).ends_with(".cta");
    builder.CreateFence(ofBlock ? AtomicOrdering::AcquireRelease : AtomicOrdering::SequentiallyConsistent);
    instruction.eraseFromParent();
  }

  void asynchronous(CallInst& call, StringRef name) {
    Builder builder(&call);
    const Ordering ordering = orderingOf(call);
    if (ordering == Ordering::CommitCopies || ordering == Ordering::WaitForAllCopies)
      builder.hook("warpsafeCommitCopies");
    if (ordering == Ordering::WaitForCopies || ordering == Ordering::WaitForAllCopies)
      builder.hook("warpsafeAwaitCopies", {call.arg_empty() ? builder.getInt32(0) : call.getArgOperand(0)});
    if (name.contains("bulk") || name.starts_with("reduce")) return;
    if (ordering == Ordering::None) {
      // The bytes move at once. The shadow holds them back until the wait.
      const uint64_t bytes = memoryOpsOf(call).front().size;
      Value* present = call.arg_size() > 2 ? call.getArgOperand(2) : builder.getInt32(bytes);
      present = builder.CreateBinaryIntrinsic(Intrinsic::umin, present, builder.getInt32(bytes));
      CallInst* copy = builder.CreateMemCpy(builder.generic(call.getArgOperand(0)), {},
                                            builder.generic(call.getArgOperand(1)), {}, present);
      check(copy->getArgOperandUse(1), present, {.role = Role::Load, .alignment = uint32_t(bytes)});
      check(copy->getArgOperandUse(0), builder.getInt64(bytes),
            {.role = Role::AsyncCopy, .alignment = uint32_t(bytes)});
      builder.CreateMemSet(builder.CreatePtrAdd(copy->getArgOperand(0), present), builder.getInt8(0),
                           builder.CreateSub(builder.getInt32(bytes), present), {});
    }
    call.eraseFromParent();
  }

  void barrierObject(CallInst& call) {
    using enum rt::ObjectOp;
    const StringRef name = calleeName(call);
    Builder builder(&call);
    if (name.contains(".tx.") || name.contains("cluster")) return;
    if (name.contains("inval")) return replace(call, nullptr);
    if (name.contains("pending"))
      return replace(call, builder.CreateTrunc(builder.CreateLShr(call.getArgOperand(0), 32), call.getType()));
    rt::ObjectOp operation = name.contains("drop") ? ArriveAndDrop : Arrive;
    if (name.contains("init")) operation = Init;
    if (name.contains("wait")) operation = name.contains("parity") ? TestParity : Test;
    if (name.contains("async")) operation = name.contains("noinc") ? TrackCopiesAndArrive : TrackCopies;
    const uint32_t site = tables_.addSite(call, {.role = operation == Init ? Role::Store : Role::AtomicUpdate});
    Value* outcome = builder.hook(
        "warpsafeBarrierObject",
        {builder.getInt32(static_cast<uint32_t>(operation)), builder.addressOf(call.getArgOperand(0)),
         call.arg_size() > 1 ? builder.bitsOf(call.getArgOperand(1)) : builder.getInt64(1), builder.getInt32(site)},
        builder.getInt64Ty());
    replace(call, call.use_empty() ? nullptr : builder.CreateTrunc(outcome, call.getType()));
  }

  const AccessFacts& facts_;
  const Alignments alignments_;
  Taint& taint_;
  Tables& tables_;
  Targets targets_;
  DenseMap<std::pair<const Value*, unsigned>, uint32_t> slots_;
};

}  // namespace

bool ordersThroughMemory(Function& function) {
  return any_of(instructions(function), [](const Instruction& each) {
    return isFence(each) || calleeName(each).contains(".mbarrier.") ||
           (each.isAtomic() && isStrongerThanMonotonic(orderingOfAtomic(each)));
  });
}

DenseMap<const Instruction*, uint32_t> instrumentAccesses(ArrayRef<Instruction*> instructions, const AccessFacts& facts,
                                                          Taint& taint, Tables& tables) {
  Instrumenter instrumenter(facts, findAlignments(instructions), taint, tables);
  for (Instruction* each : instructions) instrumenter.visit(*each);
  return std::move(instrumenter.sites);
}

}  // namespace warpsafe::lowering
