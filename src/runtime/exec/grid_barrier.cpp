#include "runtime/exec/grid_barrier.h"

#include <algorithm>

namespace warpsafe::rt {

GridBarrier::Arrival GridBarrier::arrive(const Arrival& arrival) {
  const std::scoped_lock lock(mutex_);
  if (arrivals_ == 0) first_ = arrival;
  blocks_[arrival.block].arrived = true;
  if (++arrivals_ == blocks_.size()) {
    arrivals_ = 0;
    for (State& block : blocks_) block.arrived = false;
  }
  return first_;
}

void GridBarrier::leave(uint64_t block) {
  const std::scoped_lock lock(mutex_);
  blocks_[block].left = true;
}

std::optional<GridBarrier::Absence> GridBarrier::absence() const {
  const std::scoped_lock lock(mutex_);
  if (arrivals_ == 0 || !std::ranges::all_of(blocks_, [](State block) { return block.arrived || block.left; }))
    return std::nullopt;
  const uint64_t absent = std::ranges::find(blocks_, false, &State::arrived) - blocks_.begin();
  return Absence{first_.thread, absent, arrivals_};
}

}  // namespace warpsafe::rt
