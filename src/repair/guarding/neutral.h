#pragma once

#include "repair/syntax/effects.h"

/// What an idle thread may bring to a reduction without changing its result.
namespace warpsafe::repair {

/// How values are combined with one another.
enum class Fold {
  None,  ///< They are only copied.
  Sum,   ///< Zero is neutral.
  Any,   ///< `false` is neutral.
  All,   ///< `true` is neutral.
  Minimum,
  Maximum,
  Counted,  ///< The call is told how many threads count, and ignores the values of the rest.
  Mixed,
};

/// What becomes of the value of an expression.
Fold foldOf(const Node& value);
/// What `function` and its callees do with the slots of a shared buffer.
Fold foldOf(const Storage& buffer, const Function& function);
/// Whether they combine its slots into one another, as a tree does.
bool isFoldedInPlace(const Storage& buffer, const Function& function);
/// Whether they take the sum, the least or the greatest of its slots anywhere.
bool isGathered(const Storage& buffer, const Function& function);

/// Whether the variable gets a new value between an earlier shuffle and `step`. An idle thread skips that, and would
/// bring the last total.
bool startsAnew(const Variable& variable, const Node& step);
/// Whether the source itself gives idle threads a value that `fold` ignores: the variable starts as a constant that is
/// extreme, or gathers its value in the same way, or is chosen by `?:` between a value and a constant.
bool startsNeutral(const Variable& variable, Fold fold);

}  // namespace warpsafe::repair
