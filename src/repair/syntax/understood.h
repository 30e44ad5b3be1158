#pragma once

#include "repair/syntax/effects.h"

/// What code must be shown to be before a rewrite repeats it, cuts its scope, or gives it to more threads.
namespace warpsafe::repair {

/// Whether `value` can be evaluated again anywhere among `statements`, and gives the same.
bool staysTheSame(const Node& value, const Nodes& statements);

/// The parts of `code` and of its callees that are safe only for some values, loads aside: divisions of integers,
/// elements of local arrays, and loops.
Nodes hazardsIn(const Node& code);
/// Whether any thread may evaluate it at any time: it is arithmetic alone, with no hazard.
bool isHarmless(const Node& code);

/// Whether `statement` declares an object whose destructor runs as the scope ends.
bool declaresDestructor(const Node& statement);
/// Whether text in `code` refers to something by that name, be it through a macro.
bool refersTo(const Node& code, const std::string& name);
/// Whether another build or another instance may have other statements in it.
bool hidesCode(const Function& function);

/// Whether a thread may wait there for another to change memory, which that one cannot do from behind a new barrier.
bool mayPoll(const Function& function);

/// Whether all that synchronizes in `code` is meant for a whole block, warp or tile. A barrier with a name or a count,
/// or a barrier object, is meant for those who reach it now.
bool isForWholeGroups(const Node& code);
/// `__syncthreads()`, by any of its names.
bool isBlockBarrier(const Node& statement);
/// Whether either of two barriers can stand for both.
bool areOneBarrier(const Node& a, const Node& b);

}  // namespace warpsafe::repair
