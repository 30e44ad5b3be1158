#include "runtime/detect/position.h"

namespace warpsafe::rt {

void Positions::start(const Grid& grid) {
  grid_ = &grid;
  if (std::exchange(kernel_, grid.kernel) != grid.kernel) reachable_.clear();
}

bool Positions::before(const Thread& a, const Thread& b) {
  if (a.site == 0 || b.site == 0) return a.site != 0;
  const Site& first = grid_->site(a.site);
  const Site& second = grid_->site(b.site);
  uint32_t header = 0;
  for (size_t level = 0; level < std::min(depth(a), depth(b)) && first.loops[level] == second.loops[level]; ++level) {
    if (a.trips[level] != b.trips[level]) return a.trips[level] < b.trips[level];
    header = first.loops[level];
  }
  return first.node == second.node ? a.site < b.site : reachable(first.node, header)[second.node];
}

const llvm::BitVector& Positions::reachable(uint32_t from, uint32_t closedHeader) {
  const auto [known, fresh] = reachable_.try_emplace({from, closedHeader}, kernel_->successors.size());
  llvm::BitVector& reached = known->second;
  if (!fresh) return reached;
  for (llvm::SmallVector<uint32_t> todo{from}; !todo.empty();)
    for (const uint32_t next : kernel_->successors[todo.pop_back_val()])
      if (next != closedHeader && !reached[next]) {
        reached.set(next);
        todo.push_back(next);
      }
  return reached;
}

}  // namespace warpsafe::rt
