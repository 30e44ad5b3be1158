// Whatever an inline asm says, lowering it must leave valid IR. An input's first word has a letter for each operand:
// a capital for an output, and `+` after one that is also read. The rest is the asm.
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "kernel/hidden_effects.h"
#include "kernel/ptx/inline_ptx.h"

namespace {

using namespace llvm;

Type* typeOf(char letter, IRBuilder<>& builder) {
  switch (toLower(letter)) {
    case 'b':
      return builder.getInt1Ty();
    case 'c':
      return builder.getInt8Ty();
    case 'h':
      return builder.getInt16Ty();
    case 'l':
      return builder.getInt64Ty();
    case 'q':
      return builder.getInt128Ty();
    case 'f':
      return builder.getFloatTy();
    case 'd':
      return builder.getDoubleTy();
    case 'p':
      return builder.getPtrTy();
    case 'v':
      return FixedVectorType::get(builder.getHalfTy(), 2);
    case 'a':
      return ArrayType::get(builder.getInt8Ty(), 3);
    default:
      return builder.getInt32Ty();
  }
}

/// A function that calls the asm on values from memory, or for a digit on a constant, and stores the outputs.
Function* callAsm(StringRef letters, StringRef text, Module& module) {
  IRBuilder<> builder(module.getContext());
  auto* function = Function::Create(FunctionType::get(builder.getVoidTy(), {builder.getPtrTy()}, false),
                                    Function::ExternalLinkage, "kernel", module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  SmallVector<Type*> outputs;
  SmallVector<Value*> inputs;
  SmallVector<std::string> constraints;
  const auto read = [&](Type* type, const std::string& constraint) {
    inputs.push_back(builder.CreateLoad(type, function->getArg(0)));
    constraints.push_back(constraint);
  };
  SmallSetVector<unsigned, 4> tied;
  for (const char letter : letters) {
    if (isUpper(letter)) outputs.push_back(typeOf(letter, builder));
    if (letter == '+' && !outputs.empty()) tied.insert(outputs.size() - 1);
  }
  constraints.assign(outputs.size(), "=r");
  for (const char letter : letters) {
    if (isLower(letter) || isDigit(letter)) read(typeOf(letter, builder), "r");
    if (isDigit(letter)) inputs.back() = builder.getInt32((1U << (letter - '0')) / 2);
  }
  for (const unsigned index : tied) read(outputs[index], std::to_string(index));

  Type* result = outputs.empty()       ? builder.getVoidTy()
                 : outputs.size() == 1 ? outputs.front()
                                       : StructType::get(module.getContext(), outputs);
  const auto types = map_to_vector(inputs, [](Value* input) { return input->getType(); });
  Value* call = builder.CreateCall(
      InlineAsm::get(FunctionType::get(result, types, false), text, join(constraints, ","), true), inputs);
  if (!outputs.empty()) builder.CreateStore(call, function->getArg(0));
  builder.CreateRetVoid();
  return function;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto [letters, text] = toStringRef(ArrayRef(data, size)).split(' ');
  LLVMContext context;
  Module module("fuzz", context);
  Function* function = callAsm(letters.take_front(16), text, module);
  warpsafe::lowerInlinePtx(*function);
  for (const Instruction& each : instructions(function)) warpsafe::hiddenEffectsOf(each);
  if (verifyModule(module, &errs())) std::abort();
  return 0;
}
