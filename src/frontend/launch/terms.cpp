#include "frontend/launch/terms.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/Module.h>

namespace warpsafe::launch {

using llvm::Instruction;

Terms::Terms(const llvm::Module& device) : scratch_(std::make_unique<llvm::Module>("host", device.getContext())) {
  scratch_->setDataLayout(device.getDataLayout());
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context()), false);
  block_ = llvm::BasicBlock::Create(context(), "",
                                    llvm::Function::Create(type, llvm::Function::ExternalLinkage, "terms", *scratch_));
}

Terms::~Terms() = default;

llvm::LLVMContext& Terms::context() const { return scratch_->getContext(); }

int64_t Terms::sizeOf(llvm::Type* type) const { return scratch_->getDataLayout().getTypeStoreSize(type); }

Term Terms::input(llvm::Type* type, Origin origin, Name name) {
  Term term = new llvm::FreezeInst(llvm::PoisonValue::get(type), "", block_);
  inputs_[term] = {origin, std::move(name)};
  return term;
}

Term Terms::address() {
  Term term = new llvm::AllocaInst(integer(8), 0, nullptr, llvm::Align(1), "", block_);
  inputs_[term] = {Origin::Open, {}};
  return term;
}

Input* Terms::inputOf(Term term) {
  const auto found = inputs_.find(term);
  return found == inputs_.end() ? nullptr : &found->second;
}

Term Terms::intern(const Key& key, llvm::function_ref<Term()> simplify, llvm::function_ref<Instruction*()> create) {
  if (Term known = interned_.lookup(key)) return known;
  Term term = simplify();
  if (!term) {
    Instruction* created = create();
    created->insertInto(block_, block_->end());
    term = created;
  } else if (llvm::isa<llvm::UndefValue, llvm::ConstantExpr>(term)) {
    term = input(term->getType(), Origin::Lost);
  }
  return interned_[key] = term;
}

Term Terms::binary(Instruction::BinaryOps opcode, Term left, Term right, bool isSigned) {
  if (Instruction::isCommutative(opcode) && llvm::isa<llvm::Constant>(left)) std::swap(left, right);
  return intern(
      {opcode, isSigned, nullptr, left, right},
      [&] { return llvm::simplifyBinOp(opcode, left, right, scratch_->getDataLayout()); },
      [&] {
        return isSigned ? llvm::BinaryOperator::CreateNSW(opcode, left, right)
                        : llvm::BinaryOperator::Create(opcode, left, right);
      });
}

Term Terms::compare(llvm::CmpInst::Predicate predicate, Term left, Term right) {
  const auto opcode = llvm::CmpInst::isIntPredicate(predicate) ? Instruction::ICmp : Instruction::FCmp;
  return intern(
      {opcode, predicate, nullptr, left, right},
      [&] { return llvm::simplifyCmpInst(predicate, left, right, scratch_->getDataLayout()); },
      [&] { return llvm::CmpInst::Create(opcode, predicate, left, right); });
}

Term Terms::cast(Instruction::CastOps opcode, Term value, llvm::Type* type) {
  if (value->getType() == type) return value;
  return intern(
      {opcode, 0, type, value, nullptr},
      [&] { return llvm::simplifyCastInst(opcode, value, type, scratch_->getDataLayout()); },
      [&] { return llvm::CastInst::Create(opcode, value, type); });
}

Term Terms::select(Term condition, Term ifTrue, Term ifFalse) {
  return intern(
      {Instruction::Select, 0, condition, ifTrue, ifFalse},
      [&] { return llvm::simplifySelectInst(condition, ifTrue, ifFalse, scratch_->getDataLayout()); },
      [&] { return llvm::SelectInst::Create(condition, ifTrue, ifFalse); });
}

Term Terms::intrinsic(llvm::Intrinsic::ID id, Term value) {
  return intern(
      {Instruction::Call, id, nullptr, value, nullptr}, [] { return Term{}; },
      [&] {
        return llvm::CallInst::Create(llvm::Intrinsic::getOrInsertDeclaration(scratch_.get(), id, value->getType()),
                                      value);
      });
}

Term Terms::offset(Term pointer, Term distance) {
  if (constantOf(distance) == 0) return pointer;
  if (auto* inner = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer)) {
    return offset(inner->getOperand(0), binary(Instruction::Add, inner->getOperand(1), distance));
  }
  return intern(
      {Instruction::GetElementPtr, 0, nullptr, pointer, distance}, [] { return Term{}; },
      [&] { return llvm::GetElementPtrInst::Create(integer(8), pointer, distance); });
}

Term Terms::negate(Term condition) {
  if (auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(condition)) {
    return compare(comparison->getInversePredicate(), comparison->getOperand(0), comparison->getOperand(1));
  }
  return binary(Instruction::Xor, condition, boolean(true));
}

Term Terms::substitute(Term term, llvm::DenseMap<Term, Term>& replaced) {
  if (Term known = replaced.lookup(term)) return known;
  auto* original = llvm::dyn_cast<Instruction>(term);
  if (!original) return term;
  llvm::SmallVector<Term, 3> operands;
  for (Term operand : original->operands()) operands.push_back(substitute(operand, replaced));
  const auto rebuild = [&] {
    if (auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(term)) {
      return binary(operation->getOpcode(), operands[0], operands[1], hasNoSignedWrap(term));
    }
    if (auto* test = llvm::dyn_cast<llvm::CmpInst>(term))
      return compare(test->getPredicate(), operands[0], operands[1]);
    if (auto* change = llvm::dyn_cast<llvm::CastInst>(term))
      return cast(change->getOpcode(), operands[0], term->getType());
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(term)) return intrinsic(call->getIntrinsicID(), operands[0]);
    if (llvm::isa<llvm::SelectInst>(term)) return select(operands[0], operands[1], operands[2]);
    return offset(operands[0], operands[1]);
  };
  Term result = llvm::equal(operands, original->operand_values()) ? term : rebuild();
  result = replaced.lookup_or(result, result);
  return replaced[term] = result;
}

void Terms::collect(Term term, llvm::SetVector<Instruction*>& parts) const {
  auto* instruction = llvm::dyn_cast<Instruction>(term);
  if (!instruction || parts.contains(instruction)) return;
  for (Term operand : instruction->operands()) collect(operand, parts);
  parts.insert(instruction);
}

}  // namespace warpsafe::launch
