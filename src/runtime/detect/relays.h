#pragma once

#include "runtime/detect/order.h"
#include "runtime/grid.h"

namespace warpsafe::rt {

/// Follows values from lane to lane through the latest warp calls. A store that was computed from another lane's load
/// cannot overtake that load, although warp calls order nothing. Lowering says which loads and calls may feed a store;
/// this says which lanes did.
class Relays {
 public:
  void startBlock(const Grid& grid);
  /// For a call whose site `relays`, with the parcels of its warp.
  void add(unsigned warp, uint32_t lanes, uint32_t site, uint32_t time, const Parcel* given);
  /// Whether what `thread` now stores at `store` is computed from `load`, by a lane of its warp.
  bool feeds(Record load, const Site& store, unsigned thread) const;

 private:
  /// Older calls are forgotten, which can only turn a note into a race.
  static constexpr size_t kKept = 128;

  struct Call {
    uint32_t site;
    uint32_t time;
    uint32_t lanes;
    std::array<uint8_t, kLanes> sources;  ///< Of a shuffle.
  };

  struct Ring {
    std::array<Call, kKept> calls;
    size_t count = 0;
  };

  const Grid* grid_ = nullptr;
  std::vector<Ring> warps_;
};

}  // namespace warpsafe::rt
