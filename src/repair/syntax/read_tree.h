#pragma once

#include "repair/syntax/tree.h"

namespace warpsafe {
struct Compiled;
struct Unit;
}  // namespace warpsafe

namespace warpsafe::repair {

/// Reads the kernels, and the user's functions that they call. Each instance of a template is a function of its own.
void readTree(const Compiled& compiled, const Unit& unit, Tree& tree);

}  // namespace warpsafe::repair
