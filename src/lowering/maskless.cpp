#include "lowering/maskless.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

#include "lowering/builder.h"

namespace warpsafe::lowering {
namespace {

using namespace llvm;

constexpr StringLiteral kMarker = "warpsafe.maskless";

/// The intrinsic that takes a mask first and is otherwise the same, if this one lacks it.
Intrinsic::ID maskedFormOf(StringRef name) {
  if (name.contains(".sync")) return Intrinsic::not_intrinsic;
  if (name.starts_with("llvm.nvvm.vote.")) return Intrinsic::lookupIntrinsicID((name + ".sync").str());
  if (name.consume_front("llvm.nvvm.shfl.")) return Intrinsic::lookupIntrinsicID(("llvm.nvvm.shfl.sync." + name).str());
  return Intrinsic::not_intrinsic;
}

}  // namespace

void giveMasks(Function& function) {
  for (CallInst* call : callsTo(function, "llvm.nvvm.")) {
    const Intrinsic::ID masked = maskedFormOf(calleeName(*call));
    if (masked == Intrinsic::not_intrinsic) continue;
    Builder builder(call);
    builder.call(kMarker, builder.getVoidTy(), {});
    SmallVector<Value*> arguments{builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {})};
    append_range(arguments, call->args());
    replace(*call, builder.CreateIntrinsic(masked, arguments));
  }
}

void reportMaskless(Function& function, Tables& tables) {
  for (CallInst* marker : callsTo(function, kMarker)) {
    Builder builder(marker);
    builder.hook("warpsafeMaskless", {builder.getInt32(tables.addSite(*marker))});
    marker->eraseFromParent();
  }
}

}  // namespace warpsafe::lowering
