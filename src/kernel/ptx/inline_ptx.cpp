#include "kernel/ptx/inline_ptx.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "kernel/ptx/emitter.h"

namespace warpsafe {
namespace {

using namespace llvm;

constexpr StringLiteral kUnknown = "warpsafe-unknown-ptx";

/// Translates a copy of the call in a scratch module, so that a failure half way harms nothing.
std::optional<std::string> firstUnknown(const ptx::Program& program, const CallBase& call) {
  Module scratch("scratch", call.getContext());
  Function* function = Function::Create(call.getFunctionType(), Function::ExternalLinkage, "scratch", scratch);
  IRBuilder<> builder(BasicBlock::Create(call.getContext(), "", function));
  SmallVector<Value*> arguments;
  for (const auto [parameter, argument] : zip(function->args(), call.args()))
    arguments.push_back(isa<ConstantInt>(argument) ? argument.get() : &parameter);
  CallInst* copy = builder.CreateCall(call.getFunctionType(), call.getCalledOperand(), arguments);
  builder.CreateUnreachable();

  std::string mnemonic = "asm";
  try {
    ptx::require(isa<CallInst>(call));
    ptx::Emitter emitter(program, *copy);
    for (const ptx::Statement& statement : program.statements) {
      mnemonic = statement.mnemonic;
      emitter.emit(statement);
    }
  } catch (const ptx::NotUnderstood&) {
    return mnemonic;
  }
  return std::nullopt;
}

ptx::Program programOf(const CallBase& call) {
  return ptx::parse(cast<InlineAsm>(call.getCalledOperand())->getAsmString());
}

}  // namespace

void lowerInlinePtx(Function& function) {
  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallBase>(&instruction); call && call->isInlineAsm()) calls.push_back(call);
  for (CallBase* call : calls) {
    const ptx::Program program = programOf(*call);
    if (const std::optional<std::string> unknown = firstUnknown(program, *call)) {
      call->addFnAttr(Attribute::get(call->getContext(), kUnknown, *unknown));
      continue;
    }
    ptx::Emitter emitter(program, *call);
    for (const ptx::Statement& statement : program.statements) emitter.emit(statement);
    emitter.finish();
  }
}

std::string unknownMnemonic(const CallBase& call) { return call.getFnAttr(kUnknown).getValueAsString().str(); }

}  // namespace warpsafe
