#pragma once

#include "analysis/simulation/access.h"
#include "analysis/simulation/happens_before.h"

namespace warpsafe {

/// Logs the shared accesses since the last block-wide barrier, and compares them at the next.
class RaceDetector {
 public:
  RaceDetector(BlockState& state, unsigned granule) : order(state), state_(state), granule_(granule) {}

  /// `stored` is the `contentOf` a write.
  void record(llvm::ArrayRef<SharedAccess> accesses, const llvm::Value* stored);
  void barrier(const llvm::Instruction& call, const Group& group);
  /// Takes note of a fence, or of an asynchronous copy's commit or wait.
  void observe(const llvm::Instruction& instruction, const Group& group);
  /// Threads may have met in a way that is not followed.
  void observeUnknownOrder() { fenced_ = true; }
  /// Compares the accesses that have not been yet.
  void flush();

  HappensBefore order;

 private:
  static constexpr uint32_t kInFlight = UINT32_MAX;

  struct Entry : SharedAccess {
    std::optional<Term> value;
    uint32_t time = 0;
    uint32_t done = 0;     ///< Later than `time` for an asynchronous copy.
    uint16_t commits = 0;  ///< How many groups its thread has committed since.
    bool compared = false;
  };

  void compareExact();
  void compareSymbolic();
  void compareSweeps(unsigned object);
  Term overlap(const Entry& a, const Entry& b);
  void compare(const Entry& a, const Entry& b);
  /// Of two stores whose values are known. All NaNs count as one value.
  static bool areOneValue(const Entry& a, const Entry& b);
  void note(Fault fault, const Entry& first, const Entry& second);
  void report(const Entry& first, const Entry& second, Term when);
  /// Applies `change` to the group's copies in flight, on the inputs on which their threads are here.
  void updateCopies(const Group& group, llvm::function_ref<void(Entry&)> change);

  BlockState& state_;
  unsigned granule_;
  std::vector<Entry> log_;
  const llvm::Instruction* lastBarrier_ = nullptr;
  /// The pairs of instructions that are known to race between warps, and within one.
  llvm::DenseSet<std::pair<const llvm::Instruction*, const llvm::Instruction*>> racing_, racingInWarp_;
  std::optional<bool> testsAFlag_;
  bool fenced_ = false;
  bool usesBarrierObject_ = false;
};

}  // namespace warpsafe
