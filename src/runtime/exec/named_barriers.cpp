// Barriers with a count, or with an id other than 0. Each warp arrives as a whole, from a statement of its own.
#include "runtime/exec/block.h"

namespace warpsafe::rt {

void Block::tryNamedBarrier(Warp& warp) {
  if (warp.arrived || (warp.atNamedBarrier | warp.left) != warp.present) return;
  const Thread& waiter = thread(warp, lowest(warp.atNamedBarrier));
  if (lanesWith(warp, warp.atNamedBarrier, waiter) == warp.atNamedBarrier && skippers(warp, warp.left, waiter) == 0)
    arrive(warp, waiter);
}

void Block::checkTurn(const Warp& warp, uint32_t lanes) {
  const Thread& waiter = thread(warp, lowest(lanes));
  for (const Record earlier : namedBarrierOf(waiter).previous) {
    // The warp arrives with its last lane, so it is enough that one lane knows.
    const auto knows = [&](const Thread& each) { return order.precedes(earlier, each.rank); };
    if (threadOf(earlier) / kLanes == warp.index || knows(waiter) || lanesWhere(warp, lanes, knows) != 0) continue;
    return log.derail(
        {Fault::BarrierIdInUse, waiter.site, rt::siteOf(earlier), waiter.rank, threadOf(earlier), waiter.barrierId()});
  }
}

void Block::arrive(Warp& warp, const Thread& waiter) {
  if (waiter.barrierId() >= kBarriers)
    log.derail(
        {.kind = Fault::NoSuchBarrier, .site = waiter.site, .thread = waiter.rank, .detail = waiter.barrierId()});
  NamedBarrier& barrier = namedBarrierOf(waiter);
  const bool isFirst = barrier.arrivals.empty();
  const bool isBlockWide = waiter.barrierCount() == 0;
  const uint32_t count = isBlockWide ? warps_.size() * kLanes : waiter.barrierCount();
  if ((!isFirst && barrier.count != count) || count % kLanes != 0) {
    const uint32_t otherSite = isFirst ? waiter.site : rt::siteOf(barrier.arrivals.front());
    const uint32_t other = isFirst ? waiter.rank : threadOf(barrier.arrivals.front());
    log.derail({Fault::WrongTotal, waiter.site, otherSite, waiter.rank, other, kLanes, count});
  }
  checkTurn(warp, warp.atNamedBarrier);
  barrier.count = count;
  barrier.isBlockWide = isBlockWide && (isFirst || barrier.isBlockWide);
  barrier.arrivals.push_back(now | waiter.site << kSiteShift | waiter.rank);
  order.release(warp.index, warp.present, barrier.clock);
  if (siteOf(waiter).sync == SyncKind::BarrierArrive) {
    warp.ready |= std::exchange(warp.atNamedBarrier, 0);
  } else {
    warp.arrived = true;
    barrier.waiters |= 1U << warp.index;
  }
  if (barrier.arrivedThreads() >= count) passNamedBarrier(barrier);
}

void Block::passNamedBarrier(NamedBarrier& barrier) {
  if (barrier.waiters != 0) {
    const Warp& first = warps_[lowest(barrier.waiters)];
    const Site& site = siteOf(thread(first, lowest(first.atNamedBarrier)));
    vote(site.sync, barrier.waiters, &Warp::atNamedBarrier);
    if (grid_->program->profile) profile.passBarrier(site, barrier.waiters);
  }
  for (const unsigned index : Bits{barrier.waiters}) {
    Warp& warp = warps_[index];
    if (!barrier.isBlockWide) order.acquire(index, warp.atNamedBarrier, barrier.clock);
    warp.ready |= std::exchange(warp.atNamedBarrier, 0);
    warp.arrived = false;
  }
  if (barrier.isBlockWide) beginEpoch();
  barrier.waiters = 0;
  barrier.clock = nullptr;
  std::swap(barrier.previous, barrier.arrivals);
  barrier.arrivals.clear();
  progressed_ = true;
}

void Block::excuseOrBlameAbsentWarps(NamedBarrier& barrier) {
  // A thread that returned ahead of any of the barrier's statements has not skipped it.
  const Thread* last = nullptr;
  unsigned waiting = 0;
  for (const unsigned index : Bits{barrier.waiters}) {
    const Thread& each = thread(warps_[index], lowest(warps_[index].atNamedBarrier));
    if (!last || positions_.before(*last, each)) last = &each;
    waiting += std::popcount(warps_[index].atNamedBarrier);
  }
  for (Warp& warp : warps_) {
    if (barrier.waiters >> warp.index & 1) continue;
    const uint32_t elsewhere = warp.present & ~warp.left;
    if (const uint32_t absent = elsewhere != 0 ? elsewhere : skippers(warp, warp.left, *last)) {
      const Thread& other = thread(warp, lowest(absent));
      log.derail({Fault::SkippedBarrier, last->site, other.site, last->rank, other.rank, waiting, grid_->threads()});
    }
    warp.excused = warp.left;
  }
}

void Block::forceNamedBarrier(const Thread& waiter) {
  Warp& warp = warps_[waiter.rank / kLanes];
  // A warp that is split at a barrier is the cause, and the total that falls short only the effect.
  const auto isSplit = [](const Warp& each) { return each.atNamedBarrier != 0 && !each.arrived; };
  if (const auto split = llvm::find_if(warps_, isSplit); warp.arrived && split != warps_.end())
    return forceNamedBarrier(*earliest(*split, split->atNamedBarrier));
  if (warp.arrived) {
    NamedBarrier& barrier = namedBarrierOf(waiter);
    if (barrier.isBlockWide) {
      excuseOrBlameAbsentWarps(barrier);
      return passNamedBarrier(barrier);
    }
    const Thread* other = &waiter;
    for (const Warp& each : llvm::reverse(warps_))
      if (!(barrier.waiters >> each.index & 1)) other = &thread(each, 0);
    log.derail({Fault::WrongTotal, waiter.site, other->site, waiter.rank, other->rank, barrier.arrivedThreads(),
                barrier.count});
    return passNamedBarrier(barrier);
  }
  const uint32_t here = lanesWith(warp, warp.atNamedBarrier, waiter);
  const uint32_t elsewhere = warp.present & ~warp.left & ~here;
  const Thread& other = thread(warp, lowest(elsewhere != 0 ? elsewhere : skippers(warp, warp.left, waiter)));
  log.derail({Fault::SkippedBarrier, waiter.site, other.site, waiter.rank, other.rank,
              static_cast<uint64_t>(std::popcount(here)), static_cast<uint64_t>(std::popcount(warp.present))});
  warp.atNamedBarrier &= ~here;
  warp.ready |= here;
}

}  // namespace warpsafe::rt
