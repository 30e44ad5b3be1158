// `__syncthreads` and its kin: barrier 0 with no count, which all threads must reach at one place.
#include "runtime/exec/block.h"

namespace warpsafe::rt {

uint32_t Block::lanesWith(const Warp& warp, uint32_t lanes, const Thread& waiter) const {
  return lanesWhere(warp, lanes,
                    [&](const Thread& each) { return positions_.same(each, waiter) && each.mask == waiter.mask; });
}

bool Block::tryBarrier() {
  const Warp* leader = nullptr;
  bool sameKey = true;
  bool allExcused = true;
  for (const Warp& warp : warps_) {
    if ((warp.atBarrier | warp.left) != warp.present) return false;
    allExcused &= warp.left == warp.excused;
    if (warp.atBarrier == 0) continue;
    if (!leader) leader = &warp;
    sameKey &= warp.key != 0 && warp.key == leader->key;
  }
  if (!leader) return false;
  const Thread& waiter = thread(*leader, lowest(leader->atBarrier));
  const auto agrees = [&](const Warp& warp) { return lanesWith(warp, warp.atBarrier, waiter) == warp.atBarrier; };
  if (!sameKey && !llvm::all_of(warps_, agrees)) return false;

  if (!allExcused)
    for (Warp& warp : warps_) {
      if (skippers(warp, warp.left, waiter) != 0) {
        forceBarrier(waiter);
        return true;
      }
      warp.excused = warp.left;
    }
  if (!named_[0].previous.empty())
    for (const Warp& warp : warps_)
      if (warp.atBarrier != 0) checkTurn(warp, warp.atBarrier);
  passBarrier(waiter);
  return true;
}

void Block::forceBarrier(const Thread& waiter) {
  Fault fault{.kind = Fault::SkippedBarrier, .site = waiter.site, .thread = waiter.rank, .amount = grid_->threads()};
  const Thread* other = nullptr;
  std::array<uint32_t, kMaxBlockThreads / kLanes> staying{};
  for (Warp& warp : warps_) {
    const uint32_t here = lanesWith(warp, warp.atBarrier, waiter);
    fault.detail += std::popcount(here);
    staying[warp.index] = std::exchange(warp.atBarrier, here) & ~here;
    if (const uint32_t elsewhere = warp.present & ~warp.left & ~here; elsewhere != 0 && !other)
      other = &thread(warp, lowest(elsewhere));
  }
  for (Warp& warp : warps_) {
    if (const uint32_t gone = other ? 0 : skippers(warp, warp.left, waiter)) other = &thread(warp, lowest(gone));
    warp.excused = warp.left;
  }
  if (other) {
    fault.otherSite = other->site;
    fault.otherThread = other->rank;
    log.derail(fault);
  }
  passBarrier(waiter);
  for (Warp& warp : warps_) {
    warp.atBarrier = staying[warp.index];
    warp.key = 0;
  }
}

void Block::passBarrier(const Thread& waiter) {
  const Site& site = siteOf(waiter);
  uint32_t warps = 0;
  for (const Warp& warp : warps_) warps |= uint32_t{warp.atBarrier != 0} << warp.index;
  vote(site.sync, warps, &Warp::atBarrier);
  for (Warp& warp : warps_) warp.ready |= std::exchange(warp.atBarrier, 0);
  if (grid_->program->profile) profile.passBarrier(site, warps);
  beginEpoch();
}

/// Every thread has passed a barrier, or has left.
void Block::beginEpoch() {
  unsigned leavers = 0;
  for (const Warp& warp : warps_)
    if (warp.left != 0) leavers += std::popcount(warp.left);
  if (leavers != 0 && !grid_->kernel->isLibrary)
    shadow.markStale(leavers, [&](unsigned rank) { return warps_[rank / kLanes].left >> rank % kLanes & 1; });
  log.passBarrier();
  order.passBarrier();
  progressed_ = true;
}

void Block::vote(SyncKind kind, uint32_t warps, uint32_t Warp::* voters) {
  if (kind == SyncKind::Barrier) return;
  unsigned ayes = 0;
  unsigned all = 0;
  Origin origin = 0;
  for (const unsigned index : Bits{warps}) {
    const Warp& warp = warps_[index];
    for (const unsigned lane : Bits{warp.*voters}) {
      ayes += given[index * kLanes + lane].value != 0;
      origin = std::max(origin, given[index * kLanes + lane].origin);
    }
    all += std::popcount(warp.*voters);
  }
  const unsigned outcome =
      kind == SyncKind::BarrierAnd ? ayes == all : (kind == SyncKind::BarrierOr ? ayes != 0 : ayes);
  for (const unsigned index : Bits{warps})
    for (const unsigned lane : Bits{warps_[index].*voters}) received[index * kLanes + lane] = {outcome, origin};
}

}  // namespace warpsafe::rt
