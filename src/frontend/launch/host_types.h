#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include "frontend/launch/host_index.h"
#include "frontend/launch/record.h"

namespace warpsafe::launch {

/// Lays out the host's types, and converts between its scalars.
class HostTypes {
 public:
  HostTypes(clang::ASTContext& ast, Terms& terms) : ast_(ast), terms_(terms) {}

  /// Null for a type whose values are kept in memory. A reference is a pointer.
  llvm::Type* scalar(clang::QualType type) const;
  /// The bytes that an assignment writes, or `kWhole` if they are not known.
  int64_t sizeOf(clang::QualType type) const;
  int64_t strideOf(clang::QualType element) const;
  int64_t offsetOf(const clang::ValueDecl* field) const;
  int64_t offsetOf(const clang::CXXRecordDecl* derived, clang::QualType base) const;
  const clang::FieldDecl* fieldNamed(clang::QualType record, llvm::StringRef name) const;

  Term convert(Term value, clang::QualType from, clang::QualType to) const;
  Term isTrue(Term value) const;
  /// Null unless `value` is a number and `type` is a scalar.
  Term constant(const clang::APValue& value, clang::QualType type) const;

  std::vector<Slot> slotsOf(Function kernel) const;
  /// But for the integers in long arrays and the floats in any, which are data.
  std::vector<Slot> numbersIn(Variable variable) const;
  bool holdsPointers(clang::QualType type) const;

 private:
  void addSlots(clang::QualType type, Slot slot, int64_t maxArrayBytes, std::vector<Slot>& slots) const;

  clang::ASTContext& ast_;
  Terms& terms_;
};

}  // namespace warpsafe::launch
