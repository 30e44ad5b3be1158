#include "lowering/prepare.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include "kernel/exits.h"
#include "kernel/flatten.h"
#include "kernel/ptx/inline_ptx.h"
#include "lowering/backend.h"
#include "lowering/shared_layout.h"

namespace warpsafe::lowering {
namespace {

using namespace llvm;

/// Cooperative groups keeps the state of tiles wider than a warp in shared memory that the driver reserves.
void provideReservedShared(CallInst& call) {
  constexpr StringLiteral kName = "reserved.shared";
  constexpr unsigned kBytes = 1024;
  if (!cast<InlineAsm>(call.getCalledOperand())->getAsmString().contains("%reserved_smem_offset_1")) return;
  Builder builder(&call);
  Module& module = *call.getModule();
  Type* type = ArrayType::get(builder.getInt8Ty(), kBytes);
  Constant* reserved = module.getOrInsertGlobal(kName, type, [&] {
    return new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, UndefValue::get(type), kName, nullptr,
                              GlobalValue::NotThreadLocal, NVPTXAS::ADDRESS_SPACE_SHARED);
  });
  replace(call, builder.CreateBitOrPointerCast(builder.generic(reserved), call.getType()));
}

/// `atomicAdd_block` and its kin. Only the wrapper's name tells signed from unsigned.
void expandScopedAtomic(CallInst& call) {
  const StringRef name = calleeName(call).drop_front(strlen("llvm.nvvm.atomic.")).split('.').first;
  const bool isUnsigned = call.getFunction()->getName().contains("__u");
  Builder builder(&call);
  Value* pointer = call.getArgOperand(0);
  Value* value = call.getArgOperand(1);
  constexpr AtomicOrdering kRelaxed = AtomicOrdering::Monotonic;
  if (name == "cas") {
    Value* outcome = builder.CreateAtomicCmpXchg(pointer, value, call.getArgOperand(2), {}, kRelaxed, kRelaxed);
    return replace(call, builder.CreateExtractValue(outcome, 0));
  }
  using enum AtomicRMWInst::BinOp;
  const auto operation = StringSwitch<AtomicRMWInst::BinOp>(name)
                             .Case("add", call.getType()->isFloatingPointTy() ? FAdd : Add)
                             .Case("and", And)
                             .Case("or", Or)
                             .Case("xor", Xor)
                             .Case("inc", UIncWrap)
                             .Case("dec", UDecWrap)
                             .Case("min", isUnsigned ? UMin : Min)
                             .Case("max", isUnsigned ? UMax : Max)
                             .Default(Xchg);
  replace(call, builder.CreateAtomicRMW(operation, pointer, value, {}, kRelaxed));
}

/// Flattening prunes a way that ends in `unreachable`. So a call that never returns is made to look as if it did,
/// and to rejoin the threads that passed the test.
void keepFailure(UnreachableInst& end) {
  BasicBlock* block = end.getParent();
  const auto* call = dyn_cast_or_null<CallInst>(end.getPrevNode());
  if (!call || calleeName(*call) == "llvm.nvvm.exit") return;
  Builder builder(&end);
  BasicBlock* other = nullptr;
  if (BasicBlock* test = block->getSinglePredecessor(); test && !isReturnMarker(*test))
    for (BasicBlock* next : successors(test))
      if (next != block && next->phis().empty()) other = next;
  Type* result = block->getParent()->getReturnType();
  if (other) {
    builder.CreateBr(other);
  } else {
    builder.CreateRet(result->isVoidTy() ? nullptr : Constant::getNullValue(result));
  }
  end.eraseFromParent();
}

bool namesSharedMemory(const Constant* value) {
  return isSharedVariable(value) || (!isa<GlobalValue>(value) && any_of(value->operand_values(), [](const Value* part) {
           return namesSharedMemory(cast<Constant>(part));
         }));
}

/// Clang fills a local such as `float* stages[] = {a, b}` from a constant, but each block has its own `a` and `b`.
void storeInitializer(MemCpyInst& copy) {
  auto* source = dyn_cast<GlobalVariable>(copy.getSource());
  if (!source || !source->isConstant() || !source->hasInitializer() || !namesSharedMemory(source->getInitializer()))
    return;
  Builder(&copy).CreateAlignedStore(source->getInitializer(), copy.getRawDest(), copy.getDestAlign());
  copy.eraseFromParent();
}

/// A GPU shifts by 32 or more as far as it can, and masks are often built with `1u << n`. This comes ahead of any
/// folding.
void clampShift(BinaryOperator& shift) {
  Builder builder(&shift);
  Value* amount = shift.getOperand(1);
  Constant* most = ConstantInt::get(shift.getType(), shift.getType()->getScalarSizeInBits() - 1);
  shift.dropPoisonGeneratingFlags();
  if (shift.getOpcode() != Instruction::AShr)
    shift.setOperand(0, builder.CreateSelect(builder.CreateICmpULE(amount, most), shift.getOperand(0),
                                             Constant::getNullValue(shift.getType())));
  shift.setOperand(1, builder.CreateBinaryIntrinsic(Intrinsic::umin, amount, most));
}

void adapt(Function& function) {
  for (BinaryOperator* each : gather<BinaryOperator>(function))
    if (each->isShift() && !isa<Constant>(each->getOperand(1))) clampShift(*each);
  for (MemCpyInst* copy : gather<MemCpyInst>(function)) storeInitializer(*copy);
  for (CallInst* call : gather<CallInst>(function, [](const CallInst& each) { return each.isInlineAsm(); }))
    provideReservedShared(*call);
  lowerInlinePtx(function);
  for (CallInst* call : gather<CallInst>(function)) {
    const StringRef name = calleeName(*call);
    call->removeFnAttr(Attribute::NoReturn);
    if (name.starts_with("llvm.nvvm.atomic.")) {
      expandScopedAtomic(*call);
    } else if (name == "llvm.trap" || name == "llvm.debugtrap") {
      Builder builder(call);
      replace(*call, builder.call("warpsafeTrap", builder.getVoidTy(), {}));
    }
  }
  for (UnreachableInst* end : gather<UnreachableInst>(function)) keepFailure(*end);
}

}  // namespace

void prepare(Module& module, const SourceMap& sources) {
  for (const char* list : {"llvm.used", "llvm.compiler.used"})
    if (GlobalVariable* used = module.getNamedGlobal(list)) used->eraseFromParent();
  for (GlobalObject& object : module.global_objects()) {
    object.setComdat(nullptr);
    const auto* function = dyn_cast<Function>(&object);
    const bool exported = function ? isKernel(*function) : cast<GlobalVariable>(object).isExternallyInitialized();
    if (!object.isDeclaration())
      object.setLinkage(exported ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
  }
  runPasses(module, "globaldce");

  const std::pair<const char*, const char*> kProvided[] = {{"vprintf", "warpsafePrintf"},
                                                           {"__assertfail", "warpsafeAssertFail"},
                                                           {"malloc", "warpsafeMalloc"},
                                                           {"free", "warpsafeFree"},
                                                           {"llvm.nvvm.fns", "warpsafeFindNthSet"}};
  for (Function& function : module) {
    adapt(function);
    if (!function.isIntrinsic()) function.removeFnAttr(Attribute::NoReturn);
  }
  for (const auto& [name, hook] : kProvided)
    if (Function* function = module.getFunction(name); function && function->isDeclaration()) function->setName(hook);

  Flattener flattener(sources);
  for (Function& function : module) flattener.flatten(function);
  runPasses(module, "globaldce");
  for (Function& function : module) {
    if (!isKernel(function)) {
      dropReturnMarkers(function);
      continue;
    }
    dropInnerReturnMarkers(function);
    resolveReturnMarkers(function);
  }
}

}  // namespace warpsafe::lowering
