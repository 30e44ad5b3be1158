#pragma once

#include "analysis/logic/formula.h"

namespace warpsafe {

/// Climbs from `values` towards making every root true, through small and round numbers. Most satisfiable questions
/// end here, far sooner than in Z3 and with a witness that reads well. Leaves the best values that it found.
bool guessModel(const Formula& formula, Formula::Values& values);

}  // namespace warpsafe
