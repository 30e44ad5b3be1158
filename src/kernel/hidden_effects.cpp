#include "kernel/hidden_effects.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>

#include "kernel/libdevice.h"
#include "kernel/library_waits.h"
#include "kernel/memory_op.h"
#include "kernel/ptx/effects.h"
#include "kernel/ptx/parser.h"
#include "kernel/sync_op.h"

namespace warpsafe {
namespace {

using llvm::StringRef;
using Touches = HiddenEffects::Touches;

void include(HiddenEffects& all, StringRef name) {
  using enum ptx::Effect;
  const auto touch = [&](Touches how) { all.touches = std::max(all.touches, how); };
  const Touches operands = name.contains("shared") ? Touches::SomeShared : Touches::Handed;
  switch (ptx::effectOf(name)) {
    case Computes:
    case Private:
    case Jumps:
      break;
    case Accesses:
    case Matrix:  // `markMatrixOps` has made it a warp call that is understood.
      touch(operands);
      break;
    case Waits:
      all.mayWait = true;
      touch(operands);
      break;
    case Maskless:
      all.isMaskless = true;
      [[fallthrough]];
    case WarpCall:
      all.needsLanes = true;
      break;
    case GroupMatrix:
      touch(Touches::EveryBuffer);
      [[fallthrough]];
    case Warpgroup:
      all.needsLanes = all.needsWarpgroup = true;
      break;
    case TensorMemory:
      all.needsLanes = true;
      touch(Touches::EveryBuffer);
      break;
    case Leaves:
      all.mayLeave = true;
      all.mayWait |= name.starts_with("call");
      break;
    case Unknown:
      all.mayWait = true;
      touch(Touches::EveryBuffer);
      break;
  }
}

HiddenEffects ofAssembly(const llvm::InlineAsm& code) {
  const ptx::Program program = ptx::parse(code.getAsmString());
  const auto isOwnLabel = [&](const ptx::Operand& target) {
    return llvm::any_of(program.statements, [&](const ptx::Statement& label) {
      return label.opcode.empty() && label.mnemonic == target.name;
    });
  };
  HiddenEffects all;
  for (const ptx::Statement& statement : program.statements) {
    if (statement.opcode.empty()) continue;
    include(all, statement.mnemonic);
    all.mayLeave |= statement.opcode == "bra" && llvm::none_of(statement.operands, isOwnLabel);
  }
  return all;
}

/// The functions with no body that C and CUDA document, none of which makes threads meet.
bool isKnownToRunAlone(const llvm::Function& callee) {
  const StringRef name = callee.getName();
  const bool isRuntimeCall = name.ltrim('_').starts_with("cuda") && !name.starts_with("cudaCGSynchronize");
  llvm::LibFunc known{};
  static const llvm::TargetLibraryInfoImpl kCLibrary{llvm::Triple()};
  return isRuntimeCall || kCLibrary.getLibFunc(name, known) || isLibdevice(callee) || name.starts_with("__cxa_") ||
         name.starts_with("__warpsafe") || name == "__assertfail";
}

bool hasCandidate(const llvm::CallBase& indirect) {
  return llvm::any_of(*indirect.getModule(), [&](const llvm::Function& each) {
    return each.getFunctionType() == indirect.getFunctionType() && !each.isDeclaration() && each.hasAddressTaken();
  });
}

/// Of the calls whose accesses are followed, those on a barrier object still wait in a way that is not.
std::optional<HiddenEffects> ofUnderstoodCall(StringRef name) {
  const bool waits = name == kWaitMarker || (name.consume_front("llvm.nvvm.") && name.contains("mbarrier") &&
                                             ptx::effectOf(name) == ptx::Effect::Waits);
  return waits ? std::optional(HiddenEffects{.what = "a barrier object", .mayWait = true}) : std::nullopt;
}

}  // namespace

std::optional<HiddenEffects> hiddenEffectsOf(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (!call) return std::nullopt;
  StringRef name = call->getCalledOperand()->getName();
  std::optional<std::string> what = describeOpaqueCall(*call);
  if (!what) return ofUnderstoodCall(name);

  HiddenEffects all;
  const llvm::Function* callee = call->getCalledFunction();
  if (const auto* code = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand())) {
    all = ofAssembly(*code);
  } else if (name.consume_front("llvm.nvvm.")) {
    // These complete a plain `cp.async`, and `orderingOf` knows them.
    if (name.starts_with("cp.async.wait")) return std::nullopt;
    include(all, name);
  } else if (callee ? callee->isDeclaration() && !callee->isIntrinsic() && !isKnownToRunAlone(*callee)
                    : !hasCandidate(*call)) {
    all.mayWait = true;
    all.touches = Touches::ExternsToo;
  }
  // An address that goes in may come out again in a form that is not followed.
  all.touches = std::max(all.touches, Touches::Handed);
  all.what = std::move(*what);
  return all;
}

}  // namespace warpsafe
