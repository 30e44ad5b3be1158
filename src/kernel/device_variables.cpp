#include "kernel/device_variables.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

namespace warpsafe {
namespace {

using llvm::dyn_cast;
using llvm::GlobalVariable;
using llvm::isa;
using llvm::Value;

/// On a variable: its name, and for each size in it the offset, a zero of the size's type, and its name.
constexpr llvm::StringLiteral kSizeMetadata = "warpsafe.size";
/// A longer array that is read at a computed index is a table of data.
constexpr size_t kMaxChoices = 16;

bool movesPointer(const llvm::User* user) { return isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator>(user); }

bool onlyReads(const llvm::Use& use) {
  const auto* copy = dyn_cast<llvm::MemTransferInst>(use.getUser());
  return isa<llvm::LoadInst, llvm::ICmpInst>(use.getUser()) || (copy && &use == &copy->getRawSourceUse());
}

/// Adds what holds a pointer after `use`, in code as Clang wrote it. False if that is not known.
bool followPointer(const llvm::Use& use, llvm::SetVector<const Value*>& pointers) {
  const llvm::User* user = use.getUser();
  if (movesPointer(user) || isa<llvm::PHINode, llvm::SelectInst>(user)) {
    pointers.insert(user);
    return true;
  }
  if (const auto* call = dyn_cast<llvm::CallInst>(user)) {
    const llvm::Function* callee = call->getCalledFunction();
    if (!callee || callee->isDeclaration() || use.getOperandNo() >= callee->arg_size()) return false;
    pointers.insert(callee->getArg(use.getOperandNo()));
    return true;
  }
  if (const auto* leave = dyn_cast<llvm::ReturnInst>(user)) {
    pointers.insert_range(leave->getFunction()->users());
    return !leave->getFunction()->hasAddressTaken();
  }
  const auto* store = dyn_cast<llvm::StoreInst>(user);
  const auto* local = store ? dyn_cast<llvm::AllocaInst>(store->getPointerOperand()) : nullptr;
  return local && llvm::all_of(local->users(), [&](const llvm::User* access) {
           if (isa<llvm::LoadInst>(access)) pointers.insert(access);
           return llvm::getLoadStorePointerOperand(access) == local;
         });
}

struct Size {
  llvm::Type* type = nullptr;
  llvm::StringRef name;
  Value* value = nullptr;  ///< Null while it is neither given by the launch nor read.
};

struct Variable {
  llvm::StringRef name;
  std::map<int64_t, Size> sizes;  ///< By offset.
  std::map<std::pair<int64_t, llvm::Type*>, Value*> lost;
  std::vector<llvm::LoadInst*> loads;
  bool mayChange = false;
};

class Binder {
 public:
  explicit Binder(Instance& instance) : instance_(instance), layout_(instance.body->getDataLayout()) {}

  void run() {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(instructions(*instance_.body))) visit(instruction);
    for (auto& [global, variable] : variables_) {
      const bool isConstant = global->getAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_CONST;
      if (!isConstant && (variable.mayChange || hasHiddenCode_)) continue;
      for (llvm::LoadInst* load : variable.loads)
        if (Value* value = valueOf(*load, *global, variable)) replace(*load, value);
    }
    if (!standIns_.empty()) addParameters();
  }

 private:
  Variable& variableOf(const GlobalVariable& global) {
    const auto [entry, added] = variables_.try_emplace(&global);
    const llvm::MDNode* marks = global.getMetadata(kSizeMetadata);
    if (!added || !marks) return entry->second;
    entry->second.name = llvm::cast<llvm::MDString>(marks->getOperand(0))->getString();
    for (const llvm::Metadata* part : llvm::drop_begin(marks->operands())) {
      const auto parts = llvm::cast<llvm::MDNode>(part)->operands();
      entry->second.sizes[llvm::mdconst::extract<llvm::ConstantInt>(parts[0])->getSExtValue()] = {
          llvm::mdconst::extract<llvm::Constant>(parts[1])->getType(),
          llvm::cast<llvm::MDString>(parts[2])->getString()};
    }
    return entry->second;
  }

  void visit(llvm::Instruction& instruction) {
    auto* call = dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
    if (callee && callee->getName() == kVariableMarker) return takeMarker(*call);
    hasHiddenCode_ |= call && !call->isInlineAsm() && (!callee || !callee->isDeclaration());
    if (movesPointer(&instruction)) return;
    for (const llvm::Use& operand : instruction.operands()) {
      if (!operand->getType()->isPointerTy()) continue;
      const auto* global = dyn_cast<GlobalVariable>(llvm::getUnderlyingObject(operand, /*MaxLookup=*/0));
      if (!global || !global->hasMetadata(kSizeMetadata)) continue;
      Variable& variable = variableOf(*global);
      variable.mayChange |= !onlyReads(operand);
      if (auto* load = dyn_cast<llvm::LoadInst>(&instruction); load && load->isSimple()) variable.loads.push_back(load);
    }
  }

  void takeMarker(llvm::CallInst& marker) {
    auto& sizes = variableOf(*llvm::cast<GlobalVariable>(marker.getArgOperand(0))).sizes;
    const auto size = sizes.find(llvm::cast<llvm::ConstantInt>(marker.getArgOperand(1))->getSExtValue());
    if (size != sizes.end()) size->second.value = marker.getArgOperand(2);
    marker.eraseFromParent();
  }

  /// Null if the load is not of a size.
  Value* valueOf(llvm::LoadInst& load, const GlobalVariable& global, Variable& variable) {
    llvm::APInt offset(layout_.getIndexTypeSizeInBits(load.getPointerOperandType()), 0);
    if (load.getPointerOperand()->stripAndAccumulateConstantOffsets(layout_, offset, true) != &global)
      return choose(load, global, variable);
    const auto found = variable.sizes.find(offset.getSExtValue());
    if (found != variable.sizes.end() && found->second.type == load.getType()) {
      Size& size = found->second;
      if (!size.value) size.value = addInput(size.type, size.name, /*isLost=*/false);
      return size.value;
    }
    if (!load.getType()->isIntegerTy()) return nullptr;
    Value*& lost = variable.lost[{offset.getSExtValue(), load.getType()}];
    if (!lost) lost = addInput(load.getType(), variable.name, /*isLost=*/true);
    return lost;
  }

  Value* addInput(llvm::Type* type, llvm::StringRef name, bool isLost) {
    if (isLost) lostParameters_.push_back(instance_.body->arg_size() + standIns_.size());
    return standIns_.emplace_back(std::make_unique<llvm::Argument>(type, name)).get();
  }

  /// Picks by a computed index, where the variable is nothing but a few given sizes of the load's type.
  Value* choose(llvm::LoadInst& load, const GlobalVariable& global, const Variable& variable) {
    const auto fits = [&](const Size& size) { return size.value && size.type == load.getType(); };
    if (variable.sizes.size() > kMaxChoices || !llvm::all_of(llvm::make_second_range(variable.sizes), fits) ||
        variable.sizes.size() * layout_.getTypeAllocSize(load.getType()) !=
            layout_.getTypeAllocSize(global.getValueType()))
      return nullptr;
    llvm::IRBuilder<> builder(&load);
    Value* offset = builder.getInt64(0);
    for (Value* pointer = load.getPointerOperand(); pointer != &global;) {
      auto* step = llvm::cast<llvm::User>(pointer);
      if (isa<llvm::GEPOperator>(step)) {
        Value* distance = llvm::emitGEPOffset(&builder, layout_, step, /*NoAssumptions=*/true);
        offset = builder.CreateAdd(builder.CreateSExt(distance, offset->getType()), offset);
      }
      pointer = step->getOperand(0);
    }
    Value* chosen = nullptr;
    for (const auto& [at, size] : variable.sizes) {
      chosen = chosen ? builder.CreateSelect(builder.CreateICmpEQ(offset, builder.getInt64(at)), size.value, chosen)
                      : size.value;
    }
    return chosen;
  }

  /// Also folds the arithmetic that becomes constant, since strides and bounds are told by their form.
  void replace(llvm::Instruction& instruction, Value* value) {
    const llvm::SmallVector<llvm::WeakVH> users(instruction.users());
    instruction.replaceAllUsesWith(value);
    instruction.eraseFromParent();
    for (Value* user : users) {
      if (!user || !isa<llvm::BinaryOperator, llvm::CastInst, llvm::CmpInst>(user)) continue;
      auto& operation = *llvm::cast<llvm::Instruction>(user);
      if (Value* folded = llvm::ConstantFoldInstruction(&operation, layout_);
          llvm::isa_and_present<llvm::ConstantInt, llvm::ConstantFP>(folded))
        replace(operation, folded);
    }
  }

  void addParameters() {
    llvm::Function& old = *instance_.body;
    llvm::SmallVector<Value*> inputs(llvm::make_pointer_range(old.args()));
    for (const auto& standIn : standIns_) inputs.push_back(standIn.get());
    llvm::SmallVector<llvm::Type*> types;
    for (const Value* input : inputs) types.push_back(input->getType());
    llvm::Function* wider = llvm::Function::Create(llvm::FunctionType::get(old.getReturnType(), types, false),
                                                   old.getLinkage(), old.getName(), old.getParent());
    wider->copyAttributesFrom(&old);
    for (const unsigned index : lostParameters_)
      wider->addParamAttr(index, llvm::Attribute::get(old.getContext(), kLostAttribute));
    wider->splice(wider->end(), &old);
    for (auto [input, parameter] : llvm::zip(inputs, wider->args())) {
      parameter.setName(input->getName());
      input->replaceAllUsesWith(&parameter);
    }
    instance_.body.reset(wider);
  }

  Instance& instance_;
  const llvm::DataLayout& layout_;
  llvm::MapVector<const GlobalVariable*, Variable> variables_;
  std::vector<std::unique_ptr<llvm::Argument>> standIns_;  ///< For the parameters that the body does not have yet.
  std::vector<unsigned> lostParameters_;
  bool hasHiddenCode_ = false;  ///< A call was not inlined.
};

}  // namespace

DeviceWrites deviceWritesTo(const GlobalVariable& variable) {
  DeviceWrites writes = DeviceWrites::None;
  if (variable.getAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_CONST) return writes;
  llvm::SetVector<const Value*> pointers;
  pointers.insert(&variable);
  for (size_t next = 0; next < pointers.size(); ++next) {
    for (const llvm::Use& use : pointers[next]->uses()) {
      const llvm::User* user = use.getUser();
      // The list of what the host may name, `llvm.compiler.used`, is not code.
      const bool isListed = isa<llvm::ConstantArray>(user) && llvm::all_of(user->users(), [](const llvm::User* list) {
                              return list->getName().starts_with("llvm.");
                            });
      if (isListed || onlyReads(use)) continue;
      if (isa<llvm::MemIntrinsic>(user) ||
          (isa<llvm::StoreInst>(user) && use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex()))
        writes = DeviceWrites::Stores;
      else if (!followPointer(use, pointers))
        return DeviceWrites::Data;
    }
  }
  return writes;
}

llvm::SetVector<GlobalVariable*> variablesNamedBy(llvm::Function& kernel) {
  llvm::SetVector<GlobalVariable*> variables;
  llvm::SetVector<llvm::Constant*> named;
  const auto addOperands = [&](llvm::User& user) {
    for (Value* operand : user.operands())
      if (isa<llvm::GlobalObject, llvm::ConstantExpr>(operand)) named.insert(llvm::cast<llvm::Constant>(operand));
  };
  named.insert(&kernel);
  for (size_t next = 0; next < named.size(); ++next) {
    if (auto* variable = dyn_cast<GlobalVariable>(named[next]))
      variables.insert(variable);
    else if (auto* function = dyn_cast<llvm::Function>(named[next]))
      llvm::for_each(instructions(*function), addOperands);
    else
      addOperands(*named[next]);
  }
  return variables;
}

void markAsSettled(GlobalVariable& variable, llvm::StringRef name, llvm::ArrayRef<DeviceSize> sizes) {
  llvm::LLVMContext& context = variable.getContext();
  llvm::SmallVector<llvm::Metadata*> parts{llvm::MDString::get(context, name)};
  for (const DeviceSize& size : sizes) {
    llvm::Constant* offset = llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), size.offset);
    parts.push_back(llvm::MDNode::get(context, {llvm::ConstantAsMetadata::get(offset),
                                                llvm::ConstantAsMetadata::get(llvm::Constant::getNullValue(size.type)),
                                                llvm::MDString::get(context, size.name)}));
  }
  variable.setMetadata(kSizeMetadata, llvm::MDNode::get(context, parts));
}

void bindDeviceVariables(Instance& instance) { Binder(instance).run(); }

}  // namespace warpsafe
