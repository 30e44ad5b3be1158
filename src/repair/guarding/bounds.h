#pragma once

#include "repair/guarding/region.h"

/// What the test that makes a thread idle has to do with an access that the thread would now make.
namespace warpsafe::repair {

/// Whether `test` looks like what keeps the access to `place` inside its buffer.
bool bounds(const Node& test, const Node& place);
/// Whether the access is shown to be as safe for a thread that fails `test` as for one that passes it. Some tests
/// neither look like a bound nor are shown to be none.
bool isIndifferent(const Node& test, const Node& place, const Region& region);
/// Whether a divisor, or the step of a loop, is shown to be the same number whatever `test` says.
bool isUnrelated(const Node& test, const Node& value);

}  // namespace warpsafe::repair
