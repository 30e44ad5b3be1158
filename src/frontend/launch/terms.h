#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include <memory>
#include <string>
#include <tuple>

namespace clang {
class Expr;
}

namespace warpsafe::launch {

/// A host value, as an expression over inputs. Equal expressions are the same `Term`.
using Term = llvm::Value*;

/// Why a value is not known.
enum class Origin {
  Open,    ///< The source leaves it free.
  Chosen,  ///< Open too, but a loop or another file picks it, so it need not be a usual size.
  Lost,    ///< The program settles it in a way that was not followed.
};

/// What to call an input. Few are ever shown, so an expression is printed only then.
struct Name {
  const clang::Expr* expr = nullptr;
  std::string text;
};

struct Input {
  Origin origin = Origin::Lost;
  Name name;
};

/// Makes terms, simplified by LLVM. They live in a scratch function until a setup copies those that it needs.
class Terms {
 public:
  explicit Terms(const llvm::Module& device);
  ~Terms();

  llvm::Type* integer(unsigned bits) const { return llvm::Type::getIntNTy(context(), bits); }
  llvm::PointerType* pointer() const { return llvm::PointerType::get(context(), 0); }
  llvm::LLVMContext& context() const;
  int64_t sizeOf(llvm::Type* type) const;

  Term boolean(bool value) const { return llvm::ConstantInt::getBool(context(), value); }
  Term bytes(int64_t count) const { return llvm::ConstantInt::getSigned(integer(64), count); }

  Term input(llvm::Type* type, Origin origin, Name name = {});
  /// A pointer that is not null and differs from every other made here.
  Term address();
  Input* inputOf(Term term);

  /// `isSigned` marks a sum, difference or product that the program must not let overflow.
  Term binary(llvm::Instruction::BinaryOps opcode, Term left, Term right, bool isSigned = false);
  Term compare(llvm::CmpInst::Predicate predicate, Term left, Term right);
  Term cast(llvm::Instruction::CastOps opcode, Term value, llvm::Type* type);
  Term select(Term condition, Term ifTrue, Term ifFalse);
  Term intrinsic(llvm::Intrinsic::ID id, Term value);
  Term offset(Term pointer, Term distance);
  Term offset(Term pointer, int64_t distance) { return offset(pointer, bytes(distance)); }

  Term negate(Term condition);
  Term both(Term left, Term right) { return binary(llvm::Instruction::And, left, right); }
  Term either(Term left, Term right) { return binary(llvm::Instruction::Or, left, right); }
  Term equal(Term left, Term right) { return compare(llvm::CmpInst::ICMP_EQ, left, right); }

  /// `term` with the parts in `replaced` exchanged. Adds each part that it visits.
  Term substitute(Term term, llvm::DenseMap<Term, Term>& replaced);

  /// Adds `term` and all that it is made from but constants, operands first.
  void collect(Term term, llvm::SetVector<llvm::Instruction*>& parts) const;

 private:
  using Key = std::tuple<unsigned, unsigned, const void*, Term, Term>;
  Term intern(const Key& key, llvm::function_ref<Term()> simplify, llvm::function_ref<llvm::Instruction*()> create);

  std::unique_ptr<llvm::Module> scratch_;
  llvm::BasicBlock* block_;
  llvm::DenseMap<Key, Term> interned_;
  llvm::DenseMap<Term, Input> inputs_;
};

inline bool hasNoSignedWrap(Term term) {
  return llvm::isa<llvm::OverflowingBinaryOperator>(term) && llvm::cast<llvm::Instruction>(term)->hasNoSignedWrap();
}

inline std::optional<int64_t> constantOf(Term term) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(term);
  return constant ? constant->getValue().trySExtValue() : std::nullopt;
}

}  // namespace warpsafe::launch
