#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instruction.h>

#include <array>
#include <vector>

namespace warpsafe {

/// What global memory holds in a trial, made up as it is read.
struct InputData {
  enum class Style {
    Small,    ///< Integers below 200, and reals around zero.
    Flags,    ///< Zeros and ones.
    Telling,  ///< Values next to those that the kernel compares with, and some of every size.
    Zeros,
  };

  Style style = Style::Small;
  uint64_t seed = 0;
  /// What some loads give first: to `chosenThread`, and to every other.
  std::array<llvm::DenseMap<const llvm::Instruction*, uint64_t>, 2> chosen;
  unsigned chosenThread = 0;
  std::vector<double> telling;

  uint64_t valueAt(uint64_t address, const llvm::Instruction& reader, unsigned thread) const;
  /// A value of that type, as its bits.
  uint64_t pick(uint64_t key, const llvm::Type& type) const;
};

}  // namespace warpsafe
