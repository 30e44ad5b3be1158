// Conversions to bfloat16 that LLVM's code calls, and that libgcc has only from version 13 on.
#include <bit>
#include <cmath>
#include <cstdint>

namespace {

/// Returned in the same register as a bfloat16.
using Half = _Float16;

Half fromFloat(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return std::bit_cast<Half, uint16_t>(std::isnan(value) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/// Rounding to odd on the way keeps the second rounding right.
template <class Wide>
Half fromWide(Wide value) {
  const auto nearest = static_cast<float>(value);
  auto bits = std::bit_cast<uint32_t>(nearest);
  if (nearest != value && !std::isnan(nearest) && bits % 2 == 0) bits += (nearest < value) == (value > 0) ? 1 : -1;
  return fromFloat(std::bit_cast<float>(bits));
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" Half __truncsfbf2(float value) { return fromFloat(value); }
extern "C" Half __truncdfbf2(double value) { return fromWide(value); }
extern "C" Half __trunctfbf2(__float128 value) { return fromWide(value); }
// NOLINTEND(bugprone-reserved-identifier)
#pragma GCC visibility pop
