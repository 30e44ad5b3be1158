#include "analysis/simulation/input_data.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/IR/Type.h>

#include <cmath>

#include "analysis/logic/term.h"
#include "analysis/model/objects.h"

namespace warpsafe {

uint64_t InputData::valueAt(uint64_t address, const llvm::Instruction& reader, unsigned thread) const {
  const auto& values = chosen[thread != chosenThread];
  if (const auto found = values.find(&reader); found != values.end() && reader.getType()->isIntegerTy())
    return found->second;
  const llvm::Type* type =
      reader.getType()->isStructTy() ? reader.getType()->getStructElementType(0) : reader.getType();
  return pick(address, *type->getScalarType());
}

uint64_t InputData::pick(uint64_t key, const llvm::Type& type) const {
  const uint64_t random = scramble(key + scramble(seed));
  if (type.isPointerTy()) return Objects::globalAddress(random);
  const bool isReal = type.isFloatingPointTy();
  const auto draw = [&](unsigned count) { return static_cast<double>((random >> 16) % count); };
  double value = 0;
  if (style == Style::Small) value = isReal ? draw(4096) / 1024 - 2 : draw(200);
  if (style == Style::Flags) value = draw(2);
  if (style == Style::Telling) {
    value = random % 4 == 0 || telling.empty()
                ? std::ldexp(1, isReal ? draw(48) - 24 : draw(12))
                : telling[draw(telling.size())] + static_cast<double>((random >> 8) % 3) - 1;
    if (random % 16 == 0) value = -value;
  }
  if (!isReal) return static_cast<int64_t>(std::clamp(value, -0x1p62, 0x1p62));
  llvm::APFloat real(value);
  bool inexact = false;
  real.convert(type.getFltSemantics(), llvm::APFloat::rmNearestTiesToEven, &inexact);
  return real.bitcastToAPInt().getLimitedValue();
}

}  // namespace warpsafe
