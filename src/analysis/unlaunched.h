#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "analysis/implied_shapes.h"
#include "report/report.h"

namespace warpsafe {

/// Checks a kernel under one shape, or under an open one if that is empty. Nothing if it cannot run so.
using CheckShape = llvm::function_ref<std::optional<Report>(const ImpliedShape&)>;

/// The report on a kernel that nothing launches. Where its text fits several shapes, the author is taken to have meant
/// the one under which least goes wrong.
std::optional<Report> checkUnlaunched(const ShapeClues& clues, CheckShape check);

}  // namespace warpsafe
