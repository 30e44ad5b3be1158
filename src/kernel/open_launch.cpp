#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "kernel/instance.h"

namespace warpsafe {
namespace {

/// The scalar members of a struct, as lists of indices. Arrays count as data, not as sizes.
void collectFields(llvm::Type* type, llvm::SmallVector<llvm::Value*> path,
                   llvm::SmallVectorImpl<llvm::SmallVector<llvm::Value*>>& fields) {
  if (type->isIntOrPtrTy() || type->isFloatingPointTy()) fields.push_back(path);
  if (!type->isStructTy()) return;
  for (unsigned index = 0; index < type->getStructNumElements(); ++index) {
    path.push_back(llvm::ConstantInt::get(llvm::Type::getInt32Ty(type->getContext()), index));
    collectFields(type->getStructElementType(index), path, fields);
    path.pop_back();
  }
}

}  // namespace

Launch openLaunch(llvm::Function& kernel) {
  llvm::Module& module = *kernel.getParent();
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(kernel.getContext()));
  llvm::Function* draft = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                                 llvm::Function::InternalLinkage, "", module);
  builder.GetInsertBlock()->insertInto(draft);
  // Stand-ins, until it is known how many parameters there are.
  llvm::SmallVector<std::unique_ptr<llvm::Argument>> inputs;
  const auto input = [&](llvm::Type* type, const llvm::Twine& name) -> llvm::Value* {
    return inputs.emplace_back(std::make_unique<llvm::Argument>(type, name)).get();
  };

  llvm::SmallVector<llvm::Value*> shape;
  for (const char* name : {"gridDim.x", "gridDim.y", "gridDim.z", "blockDim.x", "blockDim.y", "blockDim.z"})
    shape.push_back(input(builder.getInt32Ty(), name));
  shape.push_back(builder.getInt64(kAnySharedBytes));

  llvm::SmallVector<llvm::Value*> arguments;
  for (const llvm::Argument& parameter : kernel.args()) {
    llvm::Type* record = parameter.getParamByValType();
    arguments.push_back(input(parameter.getType(), parameter.getName()));
    if (!record) continue;
    llvm::Value* copy = builder.CreateAlloca(record);
    builder.CreateMemCpy(copy, {}, arguments.back(), {}, module.getDataLayout().getTypeAllocSize(record));
    llvm::SmallVector<llvm::SmallVector<llvm::Value*>> fields;
    collectFields(record, {builder.getInt32(0)}, fields);
    for (const auto& [number, path] : llvm::enumerate(fields)) {
      llvm::Type* type = llvm::GetElementPtrInst::getIndexedType(record, path);
      builder.CreateStore(input(type, parameter.getName() + ", member " + llvm::Twine(number + 1)),
                          builder.CreateGEP(record, copy, path));
    }
    arguments.back() = copy;
  }
  const auto typesOf = [](const auto& values) {
    return llvm::map_to_vector(values, [](const auto& value) { return value->getType(); });
  };
  builder.CreateCall(
      module.getOrInsertFunction(kShapeMarker, llvm::FunctionType::get(builder.getVoidTy(), typesOf(shape), false)),
      shape);
  builder.CreateCall(&kernel, arguments);
  builder.CreateRetVoid();

  llvm::Function* setup = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), typesOf(inputs), false),
                                                 llvm::Function::InternalLinkage, "open.launch", module);
  setup->splice(setup->end(), draft);
  draft->eraseFromParent();
  for (auto [standIn, parameter] : llvm::zip(inputs, setup->args())) {
    parameter.setName(standIn->getName());
    standIn->replaceAllUsesWith(&parameter);
  }
  return {.kernel = &kernel, .setup = setup};
}

}  // namespace warpsafe
