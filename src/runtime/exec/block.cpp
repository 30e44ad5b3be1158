#include "runtime/exec/block.h"

#include <llvm/Support/xxhash.h>

#include "runtime/session.h"

namespace warpsafe::rt {

Block::Block() : Context{} { watch(log); }

void Block::layOut() {
  const unsigned threads = grid_->threads();
  frameBytes_ = grid_->kernel->frameBytes;
  blockSize = grid_->blockSize;
  gridSize = grid_->gridSize;
  dynamicOffset = grid_->kernel->sharedExtent;
  dynamicBytes = grid_->dynamicBytes;
  std::byte* frames = memory.layOut(*grid_);
  warps_.assign(llvm::divideCeil(threads, kLanes), {});
  for (unsigned rank = 0; rank < threads; ++rank) {
    auto* each = reinterpret_cast<Thread*>(frames + rank * frameBytes_);
    each->resume = 0;
    each->rank = rank;
    each->index = indexAt(rank, blockSize);
    Warp& warp = warps_[rank / kLanes];
    if (!warp.first) warp = {.index = rank / kLanes, .first = each};
    warp.present |= 1U << rank % kLanes;
  }
  positions_.start(*grid_);
}

void Block::start(const Grid& grid, uint64_t rank) {
  grid_ = &grid;
  rank_ = rank;
  if (std::exchange(serial_, grid.serial) != grid.serial) layOut();
  blockIndex = indexAt(rank, gridSize);
  // A thread that leaves sets itself back to the start.
  for (Warp& warp : warps_) warp = {warp.index, warp.first, warp.present, warp.present};
  for (NamedBarrier& barrier : named_)
    if (barrier.count != 0) barrier = {};
  log.start(grid, rank);
  relays.startBlock(grid);
  shadow.startBlock(grid);
  order.startBlock(grid.threads());
  memory.startBlock();
  if (grid.program->profile) profile.startBlock();
}

void Block::finish() { recordFaults(log); }

Block::Status Block::run() {
  progressed_ = false;
  while (true) {
    for (Warp& warp : warps_) runWarp(warp);
    if (tryBarrier() || llvm::any_of(warps_, [](const Warp& warp) { return warp.ready != 0; })) continue;
    if (llvm::all_of(warps_, [](const Warp& warp) { return warp.left == warp.present; })) return Status::Done;
    if (llvm::any_of(warps_, [](const Warp& warp) { return warp.polling != 0; })) break;
    breakDeadlock();
  }
  if (!progressed_) {
    const uint64_t hash = hashOfPollers();
    progressed_ = std::exchange(pollersHash_, hash) != hash && !memory.waitsInVain();
  }
  for (Warp& warp : warps_) warp.ready = std::exchange(warp.polling, 0);
  return progressed_ ? Status::Working : Status::Spinning;
}

void Block::runWarp(Warp& warp) {
  while (warp.ready != 0) {
    const uint32_t lanes = std::exchange(warp.ready, 0);
    patience = kPatience;
    if (const uint64_t key = grid_->entry(this, warp.first, lanes)) {
      park(warp, lanes, key);
    } else {
      for (uint32_t rest = lanes; rest != 0;) {
        const uint32_t site = thread(warp, lowest(rest)).site;
        const uint32_t group = lanesWhere(warp, rest, [&](const Thread& each) { return each.site == site; });
        park(warp, group, 0);
        rest &= ~group;
      }
    }
    if (warp.calling != 0) tryWarpCalls(warp);
    if (warp.atNamedBarrier != 0) tryNamedBarrier(warp);
    if (warp.gathering != 0 && warp.ready == 0) releaseGathered(warp);
  }
}

inline void Block::park(Warp& warp, uint32_t lanes, uint64_t key) {
  const Thread& first = thread(warp, lowest(lanes));
  const Site& site = siteOf(first);
  if (site.role == Role::Poll) {
    warp.polling |= lanes;
  } else if (site.role == Role::Exit) {
    warp.left |= lanes;
    progressed_ = true;
  } else if (site.role != Role::Sync || site.sync == SyncKind::ActiveMask) {
    warp.gathering |= lanes;
  } else if (site.sync >= SyncKind::SyncWarp) {
    if (key != 0 && (first.mask & warp.present & ~warp.excused) == lanes) return completeWarpCall(warp, lanes);
    warp.calling |= lanes;
  } else if (first.mask != 0) {
    warp.atNamedBarrier |= lanes;
  } else {
    warp.key = warp.atBarrier == 0 || warp.key == key ? key : 0;
    warp.atBarrier |= lanes;
  }
}

const Thread* Block::earliest(const Warp& warp, uint32_t lanes, const Thread* best) {
  for (const unsigned lane : Bits{lanes})
    if (const Thread& each = thread(warp, lane);
        !best || (!positions_.same(each, *best) && positions_.before(each, *best)))
      best = &each;
  return best;
}

void Block::releaseGathered(Warp& warp) {
  const Thread& first = *earliest(warp, warp.gathering);
  warp.ready = lanesWhere(warp, warp.gathering, [&](const Thread& each) { return positions_.same(each, first); });
  warp.gathering &= ~warp.ready;
  if (siteOf(first).role != Role::Sync) return profile.visit(siteOf(first), warp.index, warp.ready);
  for (const unsigned lane : Bits{warp.ready}) received[warp.index * kLanes + lane].value = warp.ready;
}

uint32_t Block::skippers(const Warp& warp, uint32_t lanes, const Thread& waiter) {
  const Thread* excused = nullptr;
  return lanesWhere(warp, lanes & ~warp.excused, [&](const Thread& leaver) {
    if (excused && positions_.same(leaver, *excused)) return false;
    if (positions_.before(waiter, leaver)) return true;
    log.add({Fault::EarlyExit, leaver.site, waiter.site, leaver.rank, waiter.rank});
    excused = &leaver;
    return false;
  });
}

void Block::breakDeadlock() {
  const Thread* waiter = nullptr;
  for (const auto lanes : {&Warp::calling, &Warp::atNamedBarrier, &Warp::atBarrier})
    for (const Warp& warp : warps_) waiter = earliest(warp, warp.*lanes, waiter);
  Warp& warp = warps_[waiter->rank / kLanes];
  const uint32_t lane = 1U << waiter->rank % kLanes;
  if (warp.atBarrier & lane) return forceBarrier(*waiter);
  if (warp.atNamedBarrier & lane) return forceNamedBarrier(*waiter);
  forceWarpCall(warp, *waiter, waiter->mask & warp.present & ~warp.left & ~partners(warp, *waiter));
}

uint64_t Block::hashOfPollers() {
  uint64_t hash = 0;
  for (const Warp& warp : warps_)
    for (const unsigned lane : Bits{warp.polling}) {
      const auto* locals = reinterpret_cast<const uint8_t*>(&thread(warp, lane)) + grid_->kernel->localsOffset;
      hash = hash * 31 + llvm::xxh3_64bits({locals, frameBytes_ - grid_->kernel->localsOffset});
    }
  return hash;
}

void Block::arriveAtGridBarrier() {
  const auto [block, first] = gridBarrier->arrive({rank_, *current});
  if (!positions_.same(*current, first))
    log.derail({Fault::OtherGridBarrier, current->site, first.site, current->rank, static_cast<uint32_t>(block)});
}

void Block::reportDeadlock() {
  if (const auto absence = gridBarrier ? gridBarrier->absence() : std::nullopt)
    return log.derail({.kind = Fault::SkippedGridBarrier,
                       .site = absence->waiter.site,
                       .thread = absence->waiter.rank,
                       .otherThread = static_cast<uint32_t>(absence->block),
                       .detail = absence->arrivals,
                       .amount = volume(gridSize)});
  const Thread* spinner = nullptr;
  const Thread* waiter = nullptr;
  for (const Warp& warp : warps_) {
    spinner = earliest(warp, warp.ready, spinner);
    waiter = earliest(warp, warp.present & ~warp.ready & ~warp.left, waiter);
  }
  if (!waiter) waiter = spinner;
  log.derail({Fault::Deadlock, spinner->site, waiter->site, spinner->rank, waiter->rank});
}

}  // namespace warpsafe::rt
