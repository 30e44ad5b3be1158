#include "analysis/unlaunched.h"

#include "report/summary.h"

namespace warpsafe {
namespace {

unsigned faultsIn(const Report& report) {
  return countFindings(report, Level::Error) + countFindings(report, Level::Warning);
}

class ShapeChooser {
 public:
  explicit ShapeChooser(CheckShape check) : check_(check) {}

  bool isClean() const { return best && faultsIn(*best) == 0; }

  void consider(const ImpliedShape& shape) { keepIfBetter(shape, check_(shape)); }

  /// Whatever form its indices take, a row of threads is at most as long as the kernel's buffers have room for.
  void considerLongestRow(bool adaptsToBlock) {
    const auto overruns = [](const Finding& each) { return each.rule == Rule::BadAccess; };
    for (unsigned threads = kMaxThreads; threads >= kWarpSize; threads /= 2) {
      const ImpliedShape row{.threads = threads};
      std::optional<Report> report = check_(row);
      if (!report || llvm::any_of(report->findings, overruns)) continue;
      // Room for the largest block is what a kernel for any block has too.
      if (threads < kMaxThreads || !adaptsToBlock) keepIfBetter(row, std::move(report));
      return;
    }
  }

  std::optional<Report> best;

 private:
  void keepIfBetter(const ImpliedShape& shape, std::optional<Report> report) {
    if (!report || (best && faultsIn(*report) >= faultsIn(*best))) return;
    best = std::move(report);
    if (shape != ImpliedShape())
      best->assumptions.insert(
          "Where nothing launches a kernel, its block is taken to have the shape that its tiles, CUB types or launch "
          "bounds imply; `--block` gives another.");
  }

  CheckShape check_;
};

}  // namespace

std::optional<Report> checkUnlaunched(const ShapeClues& clues, CheckShape check) {
  ShapeChooser chooser(check);
  for (const ImpliedShape& shape : clues.shapes)
    if (!chooser.isClean()) chooser.consider(shape);
  if (!chooser.best) chooser.consider({});
  if (chooser.best && !chooser.isClean() && clues.isRow) chooser.considerLongestRow(clues.adaptsToBlock);
  if (chooser.best && !chooser.isClean() && clues.hasRowsOfLanes && clues.shapes.empty())
    chooser.consider({.sizes = {kWarpSize, 0, 0}});
  return std::move(chooser.best);
}

}  // namespace warpsafe
