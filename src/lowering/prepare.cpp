#include "lowering/prepare.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include "kernel/exits.h"
#include "kernel/flatten.h"
#include "kernel/gpu_meaning.h"
#include "kernel/ptx/inline_ptx.h"
#include "lowering/backend.h"
#include "lowering/maskless.h"
#include "lowering/shared_layout.h"

namespace warpsafe::lowering {
namespace {

using namespace llvm;

/// Cooperative groups keeps the state of tiles wider than a warp in shared memory that the driver reserves.
void provideReservedShared(CallInst& call) {
  constexpr unsigned kBytes = 1024;
  if (!cast<InlineAsm>(call.getCalledOperand())->getAsmString().contains("%reserved_smem_offset_1")) return;
  Builder builder(&call);
  Module& module = *call.getModule();
  Type* type = ArrayType::get(builder.getInt8Ty(), kBytes);
  Constant* reserved = module.getOrInsertGlobal(kReservedShared, type, [&] {
    return new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, UndefValue::get(type), kReservedShared,
                              nullptr, GlobalValue::NotThreadLocal, NVPTXAS::ADDRESS_SPACE_SHARED);
  });
  replace(call, builder.CreateBitOrPointerCast(builder.generic(reserved), call.getType()));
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

void adapt(Function& function) {
  for (BinaryOperator* each : gather<BinaryOperator>(function))
    if (each->isShift() && !isa<Constant>(each->getOperand(1))) clampShift(*each);
  for (CallInst* call : gather<CallInst>(function, [](const CallInst& each) { return each.isInlineAsm(); }))
    provideReservedShared(*call);
  lowerInlinePtx(function);
  giveMasks(function);
  for (CallInst* call : gather<CallInst>(function)) {
    const StringRef name = calleeName(*call);
    call->removeFnAttr(Attribute::NoReturn);
    if (name == "llvm.trap" || name == "llvm.debugtrap") {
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
