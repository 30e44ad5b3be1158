// Instructions on two or four small integers packed into one word.
#include "kernel/ptx/emitter.h"

namespace warpsafe::ptx {
namespace {

using namespace llvm;

Value* unpack(Emitter& e, unsigned index, unsigned count, bool isSigned) {
  Value* parts = e.read(index, FixedVectorType::get(e.getIntNTy(32 / count), count));
  return e.CreateIntCast(parts, FixedVectorType::get(e.getInt32Ty(), count), isSigned);
}

Value* dotProduct(Emitter& e, unsigned count) {
  Value* b = unpack(e, 2, 4, e.type(1).isSigned);
  const int first = e.statement().has("hi") ? 2 : 0;
  if (count == 2) b = e.CreateShuffleVector(b, {first, first + 1});
  return e.CreateAdd(e.CreateAddReduce(e.CreateMul(unpack(e, 1, count, e.type(0).isSigned), b)), e.word(3));
}

Value* eachPart(Emitter& e, StringRef operation, unsigned count) {
  const unsigned firstType = operation == "set" ? 0 : 1;
  Value* a = unpack(e, 1, count, e.type(firstType).isSigned);
  Value* b = unpack(e, 2, count, e.type(firstType + 1).isSigned);
  if (operation == "add") return e.CreateAdd(a, b);
  if (operation == "sub") return e.CreateSub(a, b);
  if (operation == "min") return e.CreateBinaryIntrinsic(Intrinsic::smin, a, b);
  if (operation == "max") return e.CreateBinaryIntrinsic(Intrinsic::smax, a, b);
  if (operation == "absdiff") return e.CreateBinaryIntrinsic(Intrinsic::abs, e.CreateSub(a, b), e.getFalse());
  if (operation == "set") return e.CreateZExt(compare(e, {a->getType(), true}, a, b), a->getType());
  require(operation == "avrg");
  Value* total = e.CreateAdd(a, b);
  return e.CreateAShr(e.CreateAdd(total, e.CreateZExt(e.CreateIsNotNeg(total), a->getType())), 1);
}

}  // namespace

bool emitVideo(Emitter& e) {
  const Statement& s = e.statement();
  if (s.opcode == "dp4a" || s.opcode == "dp2a") {
    e.result(dotProduct(e, s.opcode[2] - '0'));
    return true;
  }
  if (!s.opcode.starts_with('v') || !(s.opcode.ends_with('2') || s.opcode.ends_with('4'))) return false;
  const unsigned count = s.opcode.back() - '0';
  const unsigned bits = 32 / count;
  Value* parts = eachPart(e, StringRef(s.opcode).drop_front().drop_back(), count);
  if (s.has("sat")) {
    const int least = e.type().isSigned ? -(1 << (bits - 1)) : 0;
    const auto bound = [&](int value) { return ConstantInt::getSigned(parts->getType(), value); };
    parts = e.CreateBinaryIntrinsic(Intrinsic::smax, parts, bound(least));
    parts = e.CreateBinaryIntrinsic(Intrinsic::smin, parts, bound(least + (1 << bits) - 1));
  }
  e.result(s.has("add") ? e.CreateAdd(e.CreateAddReduce(parts), e.word(3))
                        : e.CreateTrunc(parts, parts->getType()->getWithNewBitWidth(bits)));
  return true;
}

}  // namespace warpsafe::ptx
