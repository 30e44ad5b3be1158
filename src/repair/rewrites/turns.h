#pragma once

#include "repair/rewrites/rewrite.h"

/// Slots at which threads are meant to take turns, each seeing what the one before left: the end of a list, a ticket, a
/// claim. A barrier or an atomic add would silence the race, and have all threads see one value.
namespace warpsafe::repair {

/// Such a slot in the kernel of a race, if there may be one.
const Node* slotTakenInTurns(const Scene& scene);
/// Whether some thread may read `slot` before all have added to it.
bool isReadBeforeComplete(const Scene& scene, const Node& slot);

std::string refusalOfTurns(const Node& slot);

}  // namespace warpsafe::repair
