#pragma once

#include <string>
#include <string_view>

namespace warpsafe::repair {

/// Why a rewrite that fits a fault is not made. The first reason stands, as it is that of the likeliest rewrite.
struct Refusal {
  std::string reason;

  /// False, so that a test can return it.
  bool because(std::string_view why) {
    if (reason.empty()) reason = why;
    return false;
  }
};

inline constexpr std::string_view kDestructorMoves = "a destructor would run at another time";

}  // namespace warpsafe::repair
