#include "analysis/simulation/happens_before.h"

namespace warpsafe {

void HappensBefore::meet(const ThreadSet& from, uint32_t since, Group to) {
  for (const Active& active : to)
    if (std::vector<uint32_t>& list = byWarp_[active.thread / kWarpSize];
        list.empty() || list.back() != meetings_.size())
      list.push_back(meetings_.size());
  meetings_.push_back({from, since, state_.time, std::move(to)});
}

void HappensBefore::clear() {
  meetings_.clear();
  for (std::vector<uint32_t>& list : byWarp_) list.clear();
}

Term HappensBefore::unordered(Term when, unsigned first, uint32_t from, unsigned second, uint32_t to) {
  const std::vector<uint32_t>& list = byWarp_[second / kWarpSize];
  bool anyBetween = false;
  for (auto index = llvm::partition_point(list, [&](uint32_t each) { return meetings_[each].time < from; });
       index != list.end() && meetings_[*index].time < to && !when.isFalse(); ++index) {
    const Meeting& meeting = meetings_[*index];
    ++state_.outcome.work;
    anyBetween = true;
    if (!meeting.from[first] || meeting.since < from) continue;
    const auto waiter = llvm::partition_point(meeting.to, [&](const Active& each) { return each.thread < second; });
    if (waiter != meeting.to.end() && waiter->thread == second) when = state_.terms.both(when, !waiter->guard);
  }
  return !when.isFalse() && anyBetween && orderedThroughOthers(first, from, second, to) ? Term::truth(false) : when;
}

bool HappensBefore::warpMet(unsigned thread, Term guard, uint32_t from, uint32_t to) const {
  const ThreadSet warp = ThreadSet(UINT32_MAX) << thread / kWarpSize * kWarpSize;
  return llvm::any_of(byWarp_[thread / kWarpSize], [&](uint32_t index) {
    const Meeting& meeting = meetings_[index];
    return meeting.since >= from && meeting.time < to && (meeting.from & warp) == warp &&
           llvm::any_of(
               meeting.to,
               [&](const Active& each) { return each.thread == thread && state_.terms.implies(guard, each.guard); });
  });
}

bool HappensBefore::orderedThroughOthers(unsigned first, uint32_t from, unsigned second, uint32_t to) {
  llvm::SmallVector<std::pair<unsigned, uint32_t>, kWarpSize> informed{{first, from}};  // who, and since when
  ThreadSet known;
  known.set(first);
  for (auto meeting = llvm::partition_point(meetings_, [&](const Meeting& each) { return each.time < from; });
       meeting != meetings_.end() && meeting->time < to; ++meeting) {
    state_.outcome.work += 2;
    if ((meeting->from & known).none() ||
        llvm::none_of(informed, [&](auto each) { return meeting->from[each.first] && each.second <= meeting->since; }))
      continue;
    for (const auto& [thread, guard] : meeting->to) {
      if (!guard.isTrue() || known[thread]) continue;
      known.set(thread);
      informed.emplace_back(thread, meeting->time + 1);
    }
  }
  return known[second];
}

}  // namespace warpsafe
