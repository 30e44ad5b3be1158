#include "kernel/libdevice.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace warpsafe {
namespace {

using llvm::Value;

constexpr llvm::StringLiteral kPrefix = "__nv_";

llvm::Intrinsic::ID intrinsicFor(llvm::StringRef name) {
  namespace id = llvm::Intrinsic;
  return llvm::StringSwitch<id::ID>(name)
      .Cases({"min", "llmin"}, id::smin)
      .Cases({"max", "llmax"}, id::smax)
      .Cases({"umin", "ullmin"}, id::umin)
      .Cases({"umax", "ullmax"}, id::umax)
      .Cases({"popc", "popcll"}, id::ctpop)
      .Cases({"brev", "brevll"}, id::bitreverse)
      .Cases({"fabs", "fabsf"}, id::fabs)
      .Cases({"fmin", "fminf"}, id::minimumnum)
      .Cases({"fmax", "fmaxf"}, id::maximumnum)
      .Cases({"fma", "fmaf", "fmaf_rn"}, id::fma)
      .Cases({"floor", "floorf"}, id::floor)
      .Cases({"ceil", "ceilf"}, id::ceil)
      .Cases({"trunc", "truncf"}, id::trunc)
      .Cases({"round", "roundf"}, id::round)
      .Cases({"rint", "rintf"}, id::rint)
      .Cases({"sqrt", "sqrtf"}, id::sqrt)
      .Cases({"exp", "expf", "fast_expf"}, id::exp)
      .Cases({"exp2", "exp2f"}, id::exp2)
      .Cases({"log", "logf", "fast_logf"}, id::log)
      .Cases({"log2", "log2f", "fast_log2f"}, id::log2)
      .Cases({"pow", "powf", "fast_powf"}, id::pow)
      .Cases({"sin", "sinf", "fast_sinf"}, id::sin)
      .Cases({"cos", "cosf", "fast_cosf"}, id::cos)
      .Cases({"tanh", "tanhf"}, id::tanh)
      .Default(id::not_intrinsic);
}

Value* expand(llvm::StringRef name, llvm::CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  const llvm::SmallVector<Value*, 3> args(call.args());
  llvm::Type* type = call.getType();
  if (args.empty()) return nullptr;
  Value* x = args[0];
  if (const llvm::Intrinsic::ID id = intrinsicFor(name)) {
    Value* result = builder.CreateIntrinsic(id, {x->getType()}, args);
    return type->isIntegerTy() ? builder.CreateTrunc(result, type) : result;
  }
  const auto withZero = [&](llvm::Intrinsic::ID id) {
    return builder.CreateTrunc(builder.CreateBinaryIntrinsic(id, x, builder.getFalse()), type);
  };
  if (name == "abs" || name == "llabs") return withZero(llvm::Intrinsic::abs);
  if (name == "clz" || name == "clzll") return withZero(llvm::Intrinsic::ctlz);
  if (name == "ffs" || name == "ffsll")
    return builder.CreateSelect(builder.CreateIsNull(x), builder.getInt32(0),
                                builder.CreateAdd(withZero(llvm::Intrinsic::cttz), builder.getInt32(1)));
  if (name == "mul24" || name == "umul24") {
    const auto low = [&](Value* v) {
      return builder.CreateIntCast(builder.CreateTrunc(v, builder.getIntNTy(24)), type, name[0] != 'u');
    };
    return builder.CreateMul(low(x), low(args[1]));
  }
  if (name == "mulhi" || name == "umulhi") {
    const auto wide = [&](Value* v) { return builder.CreateIntCast(v, builder.getInt64Ty(), name[0] != 'u'); };
    return builder.CreateTrunc(builder.CreateLShr(builder.CreateMul(wide(x), wide(args[1])), 32), type);
  }
  if (name.contains("_as_")) return builder.CreateBitCast(x, type);
  if (name == "sincos" || name == "sincosf" || name == "fast_sincosf") {
    builder.CreateStore(builder.CreateUnaryIntrinsic(llvm::Intrinsic::sin, x), args[1]);
    return builder.CreateStore(builder.CreateUnaryIntrinsic(llvm::Intrinsic::cos, x), args[2]);
  }
  if (name == "fast_fdividef") return builder.CreateFDiv(x, args[1]);
  if (name == "rsqrt" || name == "rsqrtf")
    return builder.CreateFDiv(llvm::ConstantFP::get(type, 1), builder.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x));
  return nullptr;
}

}  // namespace

bool isLibdevice(const llvm::Function& function) {
  // CUDA's headers reach a cluster's barrier and memory under the same prefix.
  return function.isDeclaration() && function.getName().starts_with(kPrefix) && !function.getName().contains("cluster");
}

void expandLibdevice(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !isLibdevice(*callee)) continue;
    if (Value* result = expand(callee->getName().drop_front(kPrefix.size()), *call)) {
      call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
  }
}

}  // namespace warpsafe
