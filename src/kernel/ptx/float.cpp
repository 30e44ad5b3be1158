// Floating-point arithmetic and conversions. An approximate instruction gives the exact answer, and `.ftz` keeps
// subnormal numbers.
#include <llvm/ADT/StringSwitch.h>

#include "kernel/ptx/emitter.h"

namespace warpsafe::ptx {
namespace {

using namespace llvm;

StringRef direction(const Statement& s) { return s.oneOf({"rz", "rm", "rp"}); }

/// Rounds to nearest, then steps back by one unit where that went the wrong way.
Value* narrow(Emitter& e, Value* exact, llvm::Type* to) {
  Value* nearest = e.CreateFPTrunc(exact, to);
  const StringRef mode = direction(e.statement());
  if (mode.empty()) return nearest;
  Value* back = e.CreateFPExt(nearest, exact->getType());
  Value* bits = e.CreateBitCast(nearest, e.getIntNTy(to->getScalarSizeInBits()));
  Value* negative = e.CreateIsNeg(bits);
  Value* down = mode == "rz" ? e.CreateNot(negative) : e.getInt1(mode == "rm");
  Value* wrong = e.CreateSelect(down, e.CreateFCmpOGT(back, exact), e.CreateFCmpOLT(back, exact));
  Value* one = ConstantInt::get(bits->getType(), 1);
  Value* stepped = e.CreateSelect(e.CreateXor(down, negative), e.CreateSub(bits, one), e.CreateAdd(bits, one));
  return e.CreateSelect(wrong, e.CreateBitCast(stepped, to), nearest);
}

Value* saturate(Emitter& e, Value* value) {
  const Statement& s = e.statement();
  Constant* zero = ConstantFP::get(value->getType(), 0);
  if (s.has("relu")) return e.CreateMaximum(value, zero);
  return s.has("sat") ? e.CreateMinNum(e.CreateMaxNum(value, zero), ConstantFP::get(value->getType(), 1)) : value;
}

Value* convertFloat(Emitter& e, Value* value, llvm::Type* to) {
  llvm::Type* from = value->getType();
  if (from == to) return value;
  if (from->getScalarSizeInBits() == 16) value = e.CreateFPExt(value, e.getFloatTy());
  return value->getType()->getScalarSizeInBits() > to->getScalarSizeInBits() ? narrow(e, value, to)
                                                                             : e.CreateFPExt(value, to);
}

Value* convertInteger(Emitter& e, Value* value, Type from, Type to) {
  if (!e.statement().has("sat")) return e.CreateIntCast(value, to.ir, from.isSigned);
  Value* wide = e.CreateIntCast(value, e.getInt128Ty(), from.isSigned);
  const APInt least = to.isSigned ? APInt::getSignedMinValue(to.bits()).sext(128) : APInt(128, 0);
  const APInt most = APInt::getLowBitsSet(128, to.bits() - to.isSigned);
  wide = e.CreateBinaryIntrinsic(Intrinsic::smax, wide, e.getInt(least));
  return e.CreateTrunc(e.CreateBinaryIntrinsic(Intrinsic::smin, wide, e.getInt(most)), to.ir);
}

Value* convert(Emitter& e, Value* value, Type from, Type to) {
  const Statement& s = e.statement();
  if (!from.isFloat()) {
    if (!to.isFloat()) return convertInteger(e, value, from, to);
    const bool direct = direction(s).empty() && to.bits() > 16;
    llvm::Type* exact = direct ? to.ir : from.bits() > 32 ? llvm::Type::getFP128Ty(e.getContext()) : e.getDoubleTy();
    return saturate(
        e, convertFloat(e, from.isSigned ? e.CreateSIToFP(value, exact) : e.CreateUIToFP(value, exact), to.ir));
  }
  const auto whole = StringSwitch<Intrinsic::ID>(s.oneOf({"rni", "rzi", "rmi", "rpi"}))
                         .Case("rni", Intrinsic::roundeven)
                         .Case("rzi", Intrinsic::trunc)
                         .Case("rmi", Intrinsic::floor)
                         .Case("rpi", Intrinsic::ceil)
                         .Default(Intrinsic::not_intrinsic);
  if (whole) value = e.CreateUnaryIntrinsic(whole, value);
  if (to.isFloat()) return saturate(e, convertFloat(e, value, to.ir));
  return e.CreateIntrinsic(to.ir, to.isSigned ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, {value});
}

Value* compute(Emitter& e, llvm::Type* in) {
  const Statement& s = e.statement();
  const std::string& op = s.opcode;
  const auto read = [&](unsigned index) { return e.CreateFPExt(e.read(index), in); };
  const auto unary = StringSwitch<Intrinsic::ID>(op)
                         .Case("abs", Intrinsic::fabs)
                         .Case("sqrt", Intrinsic::sqrt)
                         .Case("sin", Intrinsic::sin)
                         .Case("cos", Intrinsic::cos)
                         .Case("lg2", Intrinsic::log2)
                         .Case("ex2", Intrinsic::exp2)
                         .Case("tanh", Intrinsic::tanh)
                         .Default(Intrinsic::not_intrinsic);
  if (unary) return e.CreateUnaryIntrinsic(unary, read(1));
  if (op == "add") return e.CreateFAdd(read(1), read(2));
  if (op == "sub") return e.CreateFSub(read(1), read(2));
  if (op == "mul") return e.CreateFMul(read(1), read(2));
  if (op == "div") return e.CreateFDiv(read(1), read(2));
  if (op == "fma" || op == "mad") return e.CreateFMA(read(1), read(2), read(3));
  if (op == "neg") return e.CreateFNeg(read(1));
  if (op == "rcp") return e.CreateFDiv(ConstantFP::get(in, 1), read(1));
  if (op == "rsqrt") return e.CreateFDiv(ConstantFP::get(in, 1), e.CreateUnaryIntrinsic(Intrinsic::sqrt, read(1)));
  if (op == "copysign") return e.CreateCopySign(read(2), read(1));
  require(e.operandCount() == 3 && !s.has("xorsign"));
  if (op == "min") return s.has("NaN") ? e.CreateMinimum(read(1), read(2)) : e.CreateMinNum(read(1), read(2));
  if (op == "max") return s.has("NaN") ? e.CreateMaximum(read(1), read(2)) : e.CreateMaxNum(read(1), read(2));
  throw NotUnderstood();
}

}  // namespace

void emitConversion(Emitter& e) {
  const Type to = e.type(0);
  const Type from = e.type(1);
  require(!from.ir->isVectorTy() && e.statement().oneOf({"pack", "satfinite", "rna", "rs"}).empty());
  const auto one = [&](unsigned index) {
    return convert(e, e.read(index, from.ir), from, {to.ir->getScalarType(), to.isSigned});
  };
  if (!to.ir->isVectorTy()) return e.write(e.operand(0), one(1), to.isSigned);
  Value* low = e.CreateInsertElement(to.ir, one(2), uint64_t{0});
  e.result(e.CreateInsertElement(low, one(1), 1));
}

bool emitFloat(Emitter& e) {
  llvm::Type* type = e.type().ir;
  if (direction(e.statement()).empty()) {
    e.result(saturate(e, compute(e, type)));
  } else {
    require(!type->isVectorTy());
    e.result(saturate(e, narrow(e, compute(e, llvm::Type::getFP128Ty(e.getContext())), type)));
  }
  return true;
}

}  // namespace warpsafe::ptx
