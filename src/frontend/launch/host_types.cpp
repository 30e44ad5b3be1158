#include "frontend/launch/host_types.h"

#include <clang/AST/RecordLayout.h>

#include "frontend/launch/memory.h"

namespace warpsafe::launch {

using namespace clang;

llvm::Type* HostTypes::scalar(QualType type) const {
  if (type->isPointerType() || type->isReferenceType() || type->isNullPtrType()) return terms_.pointer();
  if (type->isIntegralOrEnumerationType()) return terms_.integer(ast_.getIntWidth(type));
  if (type->isRealFloatingType())
    return llvm::Type::getFloatingPointTy(terms_.context(), ast_.getFloatTypeSemantics(type));
  return nullptr;
}

int64_t HostTypes::sizeOf(QualType type) const {
  if (type->isIncompleteType() || type->isFunctionType() || !type->isConstantSizeType()) return kWhole;
  if (const auto* record = type->getAsCXXRecordDecl(); record && record->isEmpty()) return 0;
  return std::min(ast_.getTypeInfoDataSizeInChars(type).Width.getQuantity(), kWhole);
}

int64_t HostTypes::strideOf(QualType element) const {
  return sizeOf(element) == kWhole ? 1 : ast_.getTypeSizeInChars(element).getQuantity();
}

int64_t HostTypes::offsetOf(const ValueDecl* field) const { return ast_.getFieldOffset(field) / ast_.getCharWidth(); }

int64_t HostTypes::offsetOf(const CXXRecordDecl* derived, QualType base) const {
  const ASTRecordLayout& layout = ast_.getASTRecordLayout(derived);
  const CXXRecordDecl* record = base->getAsCXXRecordDecl();
  const bool isVirtual = layout.getVBaseOffsetsMap().contains(record);
  return (isVirtual ? layout.getVBaseClassOffset(record) : layout.getBaseClassOffset(record)).getQuantity();
}

const FieldDecl* HostTypes::fieldNamed(QualType record, StringRef name) const {
  const RecordDecl* decl = record->getAsRecordDecl();
  return decl ? decl->lookup(&ast_.Idents.get(name)).find_first<FieldDecl>() : nullptr;
}

Term HostTypes::isTrue(Term value) const {
  if (value->getType()->isIntegerTy(1)) return value;
  return terms_.compare(value->getType()->isFloatingPointTy() ? llvm::CmpInst::FCMP_UNE : llvm::CmpInst::ICMP_NE, value,
                        llvm::Constant::getNullValue(value->getType()));
}

Term HostTypes::convert(Term value, QualType from, QualType to) const {
  llvm::Type* type = scalar(to);
  if (value->getType() == type) return value;
  if (to->isBooleanType()) return isTrue(value);
  if (type->isPointerTy()) {
    return constantOf(value) == 0 ? llvm::Constant::getNullValue(type) : terms_.input(type, Origin::Lost);
  }
  const auto opcode = llvm::CastInst::getCastOpcode(value, from->isSignedIntegerOrEnumerationType(), type,
                                                    to->isSignedIntegerOrEnumerationType());
  return terms_.cast(opcode, value, type);
}

Term HostTypes::constant(const APValue& value, QualType type) const {
  llvm::Type* lowered = scalar(type);
  if (lowered && lowered->isIntegerTy() && value.isInt()) {
    return llvm::ConstantInt::get(lowered, value.getInt().extOrTrunc(lowered->getIntegerBitWidth()));
  }
  return lowered && value.isFloat() ? llvm::ConstantFP::get(terms_.context(), value.getFloat()) : nullptr;
}

void HostTypes::addSlots(QualType type, Slot slot, int64_t maxArrayBytes, std::vector<Slot>& slots) const {
  const auto part = [&](int64_t offset, const Twine& suffix) {
    return Slot{slot.parameter, slot.offset + offset, nullptr, (slot.name + suffix).str(), slot.isElement};
  };
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const bool hasFields = record && record->hasDefinition() && !record->isUnion() &&
                         llvm::none_of(record->fields(), std::mem_fn(&FieldDecl::isBitField));
  if (!hasFields && sizeOf(type) > maxArrayBytes) return;
  if (llvm::Type* lowered = scalar(type)) {
    slot.type = lowered;
    slots.push_back(std::move(slot));
  } else if (const auto* array = ast_.getAsConstantArrayType(type)) {
    const QualType element = array->getElementType();
    slot.isElement = true;
    for (uint64_t index = 0; index < array->getZExtSize(); ++index) {
      addSlots(element, part(index * strideOf(element), "[" + Twine(index) + "]"), maxArrayBytes, slots);
    }
  } else if (hasFields) {
    for (const CXXBaseSpecifier& base : record->bases()) {
      addSlots(base.getType(), part(offsetOf(record, base.getType()), ""), maxArrayBytes, slots);
    }
    for (const FieldDecl* field : record->fields()) {
      addSlots(field->getType(), part(offsetOf(field), nameOf(field).empty() ? "" : "." + nameOf(field).str()),
               maxArrayBytes, slots);
    }
  } else {
    const int64_t word = std::min<int64_t>(ast_.getTypeAlignInChars(type).getQuantity(), 8);
    for (int64_t offset = 0; offset < strideOf(type); offset += word) {
      slots.push_back({slot.parameter, slot.offset + offset, terms_.integer(8 * word), slot.name});
    }
  }
}

std::vector<Slot> HostTypes::slotsOf(Function kernel) const {
  std::vector<Slot> slots;
  for (const ParmVarDecl* parameter : kernel->getDefinition()->parameters()) {
    addSlots(parameter->getType(), {parameter->getFunctionScopeIndex(), 0, nullptr, nameOf(parameter).str()}, kWhole,
             slots);
  }
  return slots;
}

std::vector<Slot> HostTypes::numbersIn(Variable variable) const {
  constexpr int64_t kMaxArrayBytes = 256;
  std::vector<Slot> slots;
  addSlots(variable->getType(), {.name = nameOf(variable).str()}, kMaxArrayBytes, slots);
  std::erase_if(slots, [](const Slot& slot) {
    const bool isNumber = slot.type->isIntegerTy() || (slot.type->isFloatingPointTy() && !slot.isElement);
    return !isNumber || slot.type->getScalarSizeInBits() > 64;
  });
  return slots;
}

bool HostTypes::holdsPointers(QualType type) const {
  type = ast_.getBaseElementType(type);
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record) return !type->isArithmeticType();
  return llvm::any_of(record->bases(), [&](const CXXBaseSpecifier& base) { return holdsPointers(base.getType()); }) ||
         llvm::any_of(record->fields(), [&](const FieldDecl* field) { return holdsPointers(field->getType()); });
}

}  // namespace warpsafe::launch
