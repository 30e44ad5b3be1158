#pragma once

#include <tuple>

#include "report/archive.h"
#include "report/finding.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
// Structured bindings name every member, so a new one that is not passed on fails to compile.
#define WARPSAFE_FIELDS(Type, ...)  \
  inline auto fields(Type& value) { \
    auto& [__VA_ARGS__] = value;    \
    return std::tie(__VA_ARGS__);   \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace warpsafe {

WARPSAFE_FIELDS(Location, file, line, column)

}  // namespace warpsafe
