#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "report/shape.h"

namespace warpsafe {

enum class Rule {
  DivergentBarrier,
  WarpMask,
  SharedRace,
  WarpRace,
  UninitShared,
  BadAccess,
  BadLaunch,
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
  bool isOnLineOf(const Location& other) const { return line == other.line && file == other.file; }
};

/// What a related label points at, for those who act on a finding.
enum class Role {
  Other,
  Caller,  ///< A call on the way to another label.
  Rival,   ///< The other access of a race.
  Exit,    ///< Where the threads that are missed leave the kernel.
  Launch,
};

struct Label {
  Location at;
  std::string text;
  Role role = Role::Other;

  auto operator<=>(const Label&) const = default;
};

/// Whole lines of a file, each with its line end, and those that take their place.
struct Hunk {
  std::string file;
  unsigned line = 0;
  std::vector<std::string> removed;
  std::vector<std::string> added;
};

/// A change that was checked, and cures a finding.
struct Repair {
  std::string summary;  ///< Empty if there is none.
  std::vector<Hunk> hunks;
  std::string kernel;  ///< The findings of one kernel share a repair, and the first of them has the hunks.
};

/// Which threads of the witness's block went where.
struct Picture {
  /// What a party of threads has to do with the fault.
  enum class Part { Present, Missing, Gone };

  struct Party {
    Part part = Part::Present;
    std::string text;
    std::vector<unsigned> threads;  ///< By rank in the block.
  };

  Shape block{};
  std::vector<Party> parties;  ///< Empty if there is no picture.
  std::vector<unsigned> witnesses;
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
  Repair repair;
  std::string function;  ///< The kernel that shows it, until those of all kernels are merged.
  Picture picture;
};

}  // namespace warpsafe
