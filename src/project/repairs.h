#pragma once

#include "project/checker.h"
#include "repair/repair.h"

/// Repairs for the findings of a whole project. `checked.report` is sifted, and only what remains in it is repaired.
namespace warpsafe {

/// What holds a repair to the other files of the project and to the user's settings. It refers to both arguments.
repair::Options repairOptions(const Checked& checked, const Config& config);

/// The units that have an error or a warning, in order. With `firstOnly`, just those that are first to show one.
std::vector<const CheckedUnit*> faultyUnits(const Checked& checked, bool firstOnly);

/// Each trial of a repair is one more check of its file. A quick search makes few, none in a large file, and
/// none for the host or for the architectures that show nothing new.
enum class Effort { Quick, Full };

/// Gives findings their repairs, each of which stands alone.
void suggestRepairs(Checked& checked, const Config& config, Effort effort, unsigned jobs);

}  // namespace warpsafe
