#include "lowering/builder.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace warpsafe::lowering {

using namespace llvm;

CallInst* Builder::call(const Twine& name, Type* result, ArrayRef<Value*> arguments) {
  const auto types = to_vector(map_range(arguments, [](Value* each) { return each->getType(); }));
  Module& module = *GetInsertBlock()->getModule();
  CallInst* made =
      CreateCall(module.getOrInsertFunction(name.str(), FunctionType::get(result, types, false)), arguments);
  // A site's number must stay a constant, so no two calls may be merged into one.
  made->addFnAttr(Attribute::NoMerge);
  made->setDoesNotThrow();
  return made;
}

Value* Builder::placeholder(const Twine& name, Type* type, ArrayRef<Value*> arguments) {
  CallInst* made = call(name, type, arguments);
  Function& callee = *made->getCalledFunction();
  callee.setDoesNotAccessMemory();
  callee.setSpeculatable();
  callee.setWillReturn();
  return made;
}

Value* Builder::ofBlock(Type* type, size_t offset) {
  return placeholder(kOfBlock + (type->isPointerTy() ? "ptr" : "i32"), type, {getInt64(offset)});
}

CallInst* Builder::hook(StringRef name, ArrayRef<Value*> arguments, Type* result) {
  SmallVector<Value*> all{context()};
  append_range(all, arguments);
  return call(name, result ? result : getVoidTy(), all);
}

Value* Builder::bitsOf(Value* value) {
  Type* type = value->getType();
  if (type->isPointerTy()) return CreatePtrToInt(value, getInt64Ty());
  const unsigned bits = type->getPrimitiveSizeInBits().getFixedValue();
  return bits == 0 ? getInt64(0) : CreateZExtOrTrunc(CreateBitCast(value, getIntNTy(bits)), getInt64Ty());
}

void Builder::seldomIf(Value* condition) {
  MDNode* weights = MDBuilder(getContext()).createUnlikelyBranchWeights();
  SetInsertPoint(SplitBlockAndInsertIfThen(condition, GetInsertPoint(), false, weights));
}

StringRef calleeName(const Value& value) {
  const auto* call = dyn_cast<CallBase>(&value);
  return call && isa<Function>(call->getCalledOperand()) ? call->getCalledOperand()->getName() : "";
}

void replace(Instruction& instruction, Value* with) {
  if (!instruction.use_empty())
    instruction.replaceAllUsesWith(with ? with : Constant::getNullValue(instruction.getType()));
  instruction.eraseFromParent();
}

}  // namespace warpsafe::lowering
