#include "runtime/detect/relays.h"

#include <llvm/ADT/STLExtras.h>

namespace warpsafe::rt {

void Relays::startBlock(const Grid& grid) {
  grid_ = &grid;
  for (Ring& ring : warps_) ring.count = 0;
}

void Relays::add(unsigned warp, uint32_t lanes, uint32_t site, uint32_t time, const Parcel* given) {
  if (warp >= warps_.size()) warps_.resize(warp + 1);
  Call& call = warps_[warp].calls[warps_[warp].count++ % kKept];
  call = {site, time, lanes};
  for (unsigned lane = 0; lane < kLanes; ++lane) call.sources[lane] = (given[lane].value >> kSourceShift) % kLanes;
}

bool Relays::feeds(Record load, const Site& store, unsigned thread) const {
  if (thread / kLanes >= warps_.size() || !llvm::is_contained(store.computedFrom, siteOf(load))) return false;
  const Ring& ring = warps_[thread / kLanes];
  uint32_t heard = 1U << thread % kLanes;
  // From the store back to the load.
  for (size_t age = 1; age <= std::min(ring.count, kKept); ++age) {
    const Call& call = ring.calls[(ring.count - age) % kKept];
    if (call.time <= load >> kTimeShift) break;
    if (!llvm::is_contained(store.computedFrom, call.site)) continue;
    const SyncKind kind = grid_->site(call.site).sync;
    const bool isShuffle = kind >= SyncKind::ShuffleIndex && kind <= SyncKind::ShuffleXor;
    for (const unsigned lane : Bits{heard & call.lanes})
      heard |= call.lanes & (isShuffle ? 1U << call.sources[lane] : ~0U);
  }
  return heard >> threadOf(load) % kLanes & 1;
}

}  // namespace warpsafe::rt
