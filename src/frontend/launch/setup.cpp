#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>

#include "frontend/launch/record.h"
#include "kernel/device_code.h"

namespace warpsafe::launch {
namespace {

using Copies = llvm::DenseMap<Term, llvm::Value*>;

llvm::Value* copyOf(Term term, const Copies& copies) { return copies.lookup_or(term, term); }

llvm::Value* copyInstruction(llvm::Instruction& original, const Copies& copies, llvm::IRBuilder<>& builder) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&original)) {
    return builder.CreateUnaryIntrinsic(call->getIntrinsicID(), copyOf(call->getArgOperand(0), copies));
  }
  llvm::Instruction* copy = original.clone();
  for (llvm::Use& operand : copy->operands()) operand = copyOf(operand, copies);
  if (copy->isIntDivRem() && !llvm::isa<llvm::Constant>(copy->getOperand(1))) {
    // The setup also computes the arms that the host skips, where a divisor may be zero.
    llvm::Value* divisor = copy->getOperand(1);
    copy->setOperand(
        1, builder.CreateSelect(builder.CreateIsNull(divisor), llvm::ConstantInt::get(divisor->getType(), 1), divisor));
  }
  return builder.Insert(copy);
}

std::vector<llvm::Value*> buildArguments(llvm::ArrayRef<llvm::Value*> values, llvm::ArrayRef<Slot> slots,
                                         llvm::Function& kernel, llvm::IRBuilder<>& builder) {
  std::vector<llvm::Value*> arguments;
  for (const llvm::Argument& parameter : kernel.args()) {
    llvm::AllocaInst* object = parameter.hasByValAttr() ? builder.CreateAlloca(parameter.getParamByValType()) : nullptr;
    if (object) object->setAlignment(parameter.getParamAlign().value_or(object->getAlign()));
    arguments.push_back(object);
  }
  for (auto [slot, value] : llvm::zip(slots, values)) {
    if (slot.variable) continue;
    llvm::Value*& argument = arguments[slot.parameter];
    if (!kernel.getArg(slot.parameter)->hasByValAttr()) {
      argument = value;
      continue;
    }
    llvm::Value* stored = value->getType()->isIntegerTy(1) ? builder.CreateZExt(value, builder.getInt8Ty()) : value;
    builder.CreateAlignedStore(stored, builder.CreateConstGEP1_64(builder.getInt8Ty(), argument, slot.offset),
                               llvm::commonAlignment(llvm::cast<llvm::AllocaInst>(argument)->getAlign(), slot.offset));
  }
  return arguments;
}

}  // namespace

llvm::Function* emitSetup(Terms& terms, const Record& record, llvm::ArrayRef<Slot> slots, llvm::Function& kernel,
                          llvm::function_ref<std::string(const clang::Expr*)> print) {
  llvm::SetVector<llvm::Instruction*> parts;
  for (Term term : llvm::concat<const Term>(record.values, record.facts)) terms.collect(term, parts);
  std::vector<Term> inputs;
  llvm::copy_if(parts, std::back_inserter(inputs), [&](Term part) { return terms.inputOf(part); });

  llvm::Module& module = *kernel.getParent();
  llvm::IRBuilder<> builder(module.getContext());
  const auto functionOf = [&](llvm::ArrayRef<Term> parameters) {
    return llvm::FunctionType::get(builder.getVoidTy(),
                                   llvm::map_to_vector(parameters, [](Term term) { return term->getType(); }), false);
  };
  auto* setup = llvm::Function::Create(functionOf(inputs), llvm::Function::ExternalLinkage, "warpsafe.setup", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", setup));

  Copies copies;
  for (auto [term, parameter] : llvm::zip(inputs, setup->args())) {
    const Input& input = *terms.inputOf(term);
    copies[term] = &parameter;
    parameter.setName(input.name.text.empty() && input.name.expr ? print(input.name.expr) : input.name.text);
    if (llvm::isa<llvm::AllocaInst>(term)) parameter.addAttr(llvm::Attribute::NonNull);
    // Whichever buffer a pointer leads to, the data in it is arbitrary.
    if (input.origin == Origin::Lost && !term->getType()->isPointerTy()) {
      parameter.addAttr(llvm::Attribute::get(module.getContext(), kLostAttribute));
    }
  }
  for (llvm::Instruction* part : parts) {
    if (copies.contains(part)) continue;
    llvm::Value* copy = copyInstruction(*part, copies, builder);
    copies[part] = copy;
  }
  for (Term fact : record.facts) builder.CreateAssumption(copyOf(fact, copies));

  const auto values = llvm::map_to_vector(record.values, [&](Term term) { return copyOf(term, copies); });
  const auto shape = llvm::ArrayRef(values).take_front(kShapeValues);
  const auto passed = llvm::ArrayRef(values).drop_front(kShapeValues);
  for (auto [slot, value] : llvm::zip(slots, passed)) {
    if (llvm::isa<llvm::Argument>(value) && !value->hasName()) value->setName(slot.name);
    if (!slot.variable) continue;
    builder.CreateCall(module.getOrInsertFunction(kVariableMarker, llvm::FunctionType::get(builder.getVoidTy(), true)),
                       {slot.variable, builder.getInt64(slot.offset), builder.CreateZExt(value, slot.typeInMemory())});
  }
  builder.CreateCall(module.getOrInsertFunction(kShapeMarker, functionOf(shape)), shape);
  llvm::CallInst* call = builder.CreateCall(&kernel, buildArguments(passed, slots, kernel, builder));
  call->setCallingConv(kernel.getCallingConv());
  call->setAttributes(kernel.getAttributes().removeFnAttributes(module.getContext()));
  builder.CreateRetVoid();
  return setup;
}

}  // namespace warpsafe::launch
