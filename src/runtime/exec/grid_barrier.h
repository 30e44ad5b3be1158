#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "runtime/allocations.h"

namespace warpsafe::rt {

/// The barrier of a cooperative launch. The code of `grid.sync()` does the waiting, on a counter to which one thread of
/// each block adds. This holds that counter, and watches who arrives from where. Safe to call from any thread.
class GridBarrier {
 public:
  struct Arrival {
    uint64_t block;
    Thread thread;  ///< Its place is that of the block barrier with which `grid.sync()` starts.
  };

  struct Absence {
    Thread waiter;
    uint64_t block;  ///< One that has ended without arriving.
    uint64_t arrivals;
  };

  explicit GridBarrier(uint64_t blocks) : blocks_(blocks) {}

  Span workspace() const { return spanOf(&workspace_, sizeof workspace_); }
  /// Returns the first arrival of this round, which may be this one.
  Arrival arrive(const Arrival& arrival);
  void leave(uint64_t block);
  /// Why the round can never end, once every block has either arrived or ended.
  std::optional<Absence> absence() const;

 private:
  /// What cooperative groups expects to find.
  struct Workspace {
    uint32_t bytes = sizeof(Workspace);
    uint32_t counter = 0;
  };

  struct State {
    bool arrived = false;
    bool left = false;
  };

  Workspace workspace_;
  mutable std::mutex mutex_;
  std::vector<State> blocks_;
  uint64_t arrivals_ = 0;
  Arrival first_{};
};

}  // namespace warpsafe::rt
