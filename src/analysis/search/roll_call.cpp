#include "analysis/search/roll_call.h"

#include "kernel/library_waits.h"

namespace warpsafe {
namespace {

constexpr unsigned kWarpgroupSize = 4 * kWarpSize;

struct Attendance {
  Scenario scenario;
  Outcome outcome;

  unsigned count(const llvm::Instruction* call, unsigned thread) const {
    const auto counts = outcome.attendance.find(call);
    return counts == outcome.attendance.end() ? 0 : counts->second[thread];
  }
};

std::optional<Absence> compare(const llvm::Instruction* call, const Attendance& a, unsigned x, const Attendance& b,
                               unsigned y) {
  if (a.count(call, x) == b.count(call, y)) return std::nullopt;
  if (a.count(call, x) < b.count(call, y)) return compare(call, b, y, a, x);
  return Absence{call,
                 {{.subject = call, .at = call, .thread = x, .partner = y}, a.scenario},
                 b.scenario,
                 a.count(call, x),
                 b.count(call, y)};
}

std::optional<Absence> findAbsence(const llvm::Instruction* call, llvm::ArrayRef<Attendance> blocks) {
  if (isGridBarrier(*call)) {
    // Threads that return are excused from it by the rules, if not by the hardware.
    if (llvm::any_of(blocks, [](const Attendance& each) { return each.outcome.anyReturned; })) return std::nullopt;
    return compare(call, blocks.front(), 0, blocks.back(), 0);
  }
  for (const Attendance& block : blocks)
    for (unsigned thread = 0; thread < threadsIn(block.scenario.shape); ++thread)
      if (auto absence = compare(call, block, thread / kWarpgroupSize * kWarpgroupSize, block, thread)) return absence;
  return std::nullopt;
}

}  // namespace

std::vector<Absence> callTheRoll(KernelModel& model, Solver& solver, const Uniformity& blockUniformity,
                                 llvm::ArrayRef<const llvm::Instruction*> calls) {
  Focus focus;
  focus.counted.insert_range(calls);
  Simulator simulator(model, blockUniformity, focus);
  Trials trials(model, solver);
  llvm::MapVector<const llvm::Instruction*, Absence> found;
  llvm::DenseSet<const llvm::Instruction*> attended;  // in full, under some sizes
  for (const uint64_t size : {256, 100, 1000, 7}) {
    const std::optional<Scenario> scenario = trials.fromWish({.size = size});
    if (!scenario) continue;
    std::vector<Attendance> blocks;
    for (const Scenario& block : trials.firstAndLastBlock(*scenario)) blocks.push_back({block, simulator.run(block)});
    if (llvm::any_of(blocks, [](const Attendance& each) { return !each.outcome.isExact(); })) continue;
    for (const llvm::Instruction* call : calls) {
      if (std::optional<Absence> absence = findAbsence(call, blocks))
        found.insert({call, std::move(*absence)});
      else if (blocks.front().outcome.attendance.contains(call))
        attended.insert(call);
    }
    if (trials.sizes().empty()) break;
  }
  std::vector<Absence> absences;
  for (auto& [call, absence] : found) {
    // With so few trials, only a launch that leaves nothing open shows that the fault needs nothing.
    const bool needsSize = isGridBarrier(*call)
                               ? !trials.sizes().empty()
                               : attended.contains(call) || model.instance.blockSize != BlockSize::Settled;
    if (needsSize)
      absence.needs = {"for some of the sizes that the source leaves open",
                       llvm::any_of(trials.sizes(), [](const llvm::Argument* size) { return isLost(*size); })};
    absences.push_back(std::move(absence));
  }
  return absences;
}

}  // namespace warpsafe
