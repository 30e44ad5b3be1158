#include "analysis/model/definedness.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace warpsafe {
namespace {

using llvm::Instruction;

/// `clampShift` leaves the amount as it was written under a `umin`.
bool clampsShift(const Instruction& instruction) {
  using namespace llvm::PatternMatch;
  return match(&instruction, m_UMin(m_Value(), m_SpecificInt(instruction.getType()->getScalarSizeInBits() - 1))) &&
         llvm::any_of(instruction.users(), [&](const llvm::User* user) {
           return match(user, m_Shift(m_Value(), m_Specific(&instruction)));
         });
}

bool mayOverflow(const Instruction& instruction) {
  return llvm::isa<llvm::OverflowingBinaryOperator>(instruction) && !instruction.isShift() &&
         instruction.hasNoSignedWrap();
}

Term fitsSigned(Terms& terms, unsigned opcode, Term a, Term b) {
  if (a.width > 32) {
    // Terms are too narrow to say it of unknown 64-bit values.
    if (!a.isConstant() || !b.isConstant()) return Term::truth(true);
    int64_t result = 0;
    const int64_t x = a.signedOffset(), y = b.signedOffset();
    return Term::truth(!(opcode == Instruction::Add   ? llvm::AddOverflow(x, y, result)
                         : opcode == Instruction::Sub ? llvm::SubOverflow(x, y, result)
                                                      : llvm::MulOverflow(x, y, result)));
  }
  const Term x = terms.resize(a, 64, /*isSigned=*/true), y = terms.resize(b, 64, /*isSigned=*/true);
  const Term exact = opcode == Instruction::Sub ? terms.subtract(x, y)
                                                : terms.binary(opcode == Instruction::Add ? Op::Add : Op::Mul, x, y);
  return terms.binary(Op::ULt, exact.plus(1ULL << (a.width - 1)), 1ULL << a.width);
}

}  // namespace

bool mayBeUndefined(const Instruction& instruction) {
  const llvm::Type* type = instruction.getType();
  return type->isIntegerTy() && type->getIntegerBitWidth() <= 64 &&
         (mayOverflow(instruction) || instruction.isShift() || instruction.isIntDivRem() || clampsShift(instruction));
}

Term isDefined(Terms& terms, const Instruction& instruction, llvm::ArrayRef<Term> operands) {
  assert(mayBeUndefined(instruction));
  if (mayOverflow(instruction)) return fitsSigned(terms, instruction.getOpcode(), operands[0], operands[1]);
  if (instruction.isIntDivRem()) return !terms.binary(Op::Eq, operands[1], 0);
  const Term amount = operands[instruction.isShift() ? 1 : 0];
  return terms.binary(Op::ULt, amount, amount.width);
}

bool leavesRow(const Instruction& instruction, llvm::ArrayRef<Term> operands) {
  if (!llvm::isa<llvm::GetElementPtrInst>(instruction)) return false;
  // An address that is only compared or stepped from may be one past the end.
  const bool isAccessed = llvm::any_of(instruction.users(), [](const llvm::User* user) {
    return llvm::cast<Instruction>(user)->mayReadOrWriteMemory();
  });
  const llvm::Type* outer = nullptr;
  auto step = llvm::gep_type_begin(instruction);
  for (const Term index : operands.drop_front()) {
    const uint64_t length = outer && outer->isArrayTy() ? outer->getArrayNumElements() : 0;
    if (length != 0 && index.isConstant() && index.offset >= length + !isAccessed) return true;
    outer = (step++).getIndexedType();
  }
  return false;
}

}  // namespace warpsafe
