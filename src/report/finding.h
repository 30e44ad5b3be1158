#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace warpsafe {

enum class Rule {
  DivergentBarrier,
  WarpMask,
  SharedRace,
  WarpRace,
  UninitShared,
  BadAccess,
  EarlyExit,
  SameValueWrite,
  IdleBarrier,
};

/// Ordered by weight, so that the worse of two is their maximum.
enum class Level { Note, Warning, Error };

struct Location {
  std::string file;  ///< An absolute path with no `.` or `..` in it.
  unsigned line = 0;
  unsigned column = 0;  ///< In bytes, from 1.

  auto operator<=>(const Location&) const = default;
};

struct Label {
  Location at;
  std::string text;

  auto operator<=>(const Label&) const = default;
};

struct Finding {
  Rule rule = Rule::DivergentBarrier;
  Level level = Level::Error;
  std::string message;
  Label primary;
  std::vector<Label> related;        ///< Every other line that takes part.
  std::vector<std::string> witness;  ///< One line of text each.
  std::string help;                  ///< How to repair it.
  Location cause;                    ///< Findings of one rule with one cause are one finding.
  uint64_t count = 1;
};

}  // namespace warpsafe
