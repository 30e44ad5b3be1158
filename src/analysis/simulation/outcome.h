#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Instruction.h>

#include <string>
#include <vector>

#include "analysis/logic/term.h"

namespace warpsafe {

/// Ranges of these are compared, so their order matters.
enum class Fault {
  SkippedBarrier,
  BarrierId,
  BarrierTotal,
  CallerOutsideMask,
  SkippedWarpCall,
  DifferentMask,
  AbsentSource,
  PartialWarp,
  UnmaskedSource,
  Race,
  WarpRace,
  Unwritten,
  Stale,
  Overrun,
  SameValue,
  StoreFromLoad,
};

/// What gets a verdict: a synchronizing call, or the first name of a shared buffer.
using Subject = const llvm::Value*;

/// A fault that two threads of a simulated block have, on the inputs for which `when` holds.
struct Hazard {
  /// A variable of the user's, as `thread` and `partner` had it.
  struct Sample {
    const llvm::Value* variable;
    Term mine, theirs;
  };

  /// Where a thread was when a call failed.
  enum class Whereabouts : uint8_t { Passing, Here, AtOtherCall, Returned };

  Fault fault = Fault::SkippedBarrier;
  Subject subject = nullptr;
  const llvm::Instruction* at = nullptr;
  unsigned thread = 0;
  unsigned partner = 0;
  /// A mask, a barrier's id or count, or an offset into a buffer.
  uint64_t detail = 0;
  uint32_t bufferBytes = 0;  ///< Of an overrun.
  Term when = Term::truth(true);
  /// The partner's access, the use of the value, or the branch at which the two threads parted.
  const llvm::Instruction* other = nullptr;
  /// The last barrier ahead of a race, or the store that a stale slot missed.
  const llvm::Instruction* since = nullptr;
  /// The `return` that threads last took before a value turned out undefined.
  const llvm::Instruction* exit = nullptr;
  /// Whether a thread that skipped a barrier went on to another.
  bool reachesOther = false;
  std::vector<Sample> samples;
  std::vector<Whereabouts> whereabouts;  ///< For each thread, where the fault is a failed meeting.

  bool isSkip() const { return fault == Fault::SkippedBarrier || fault == Fault::SkippedWarpCall; }
  bool isRace() const { return fault == Fault::Race || fault == Fault::WarpRace; }
  bool isNote() const { return fault == Fault::SameValue || fault == Fault::StoreFromLoad; }
  bool concernsBuffer() const { return fault >= Fault::Race; }
};

/// The inputs on which one instruction leaves its buffer.
struct Overrun {
  Subject subject = nullptr;
  std::vector<Term> conditions;
  std::vector<Term> unguarded;  ///< That an index is outside, whether or not its thread gets there.
};

/// What came of one simulation.
struct Outcome {
  /// Those that happened for certain, one for each fault and pair of instructions.
  std::vector<Hazard> hazards;
  /// The conditions under which a subject has a fault.
  llvm::MapVector<Subject, std::vector<Term>> risks;
  /// Why nothing can be said about a subject.
  llvm::MapVector<Subject, std::string> doubts;
  /// These are no risks until it is known that the access may not be taken to stay inside.
  llvm::MapVector<const llvm::Instruction*, Overrun> overruns;
  /// The buffers that are taken to hold every index that comes from data.
  llvm::SmallDenseSet<Subject> trustsData;
  /// Each access and call that was made, and the inputs on which it was made for the first time.
  llvm::DenseMap<const llvm::Instruction*, Term> reached;
  /// How often each thread made the calls that `Focus::counted` names.
  llvm::DenseMap<const llvm::Instruction*, std::vector<uint32_t>> attendance;
  /// What the kernel's assertions say.
  std::vector<Term> facts;
  /// Why the simulation stopped early, if it did.
  std::string abandoned;
  /// The inputs break one of the program's assertions, or make its arithmetic undefined.
  bool invalid = false;
  /// A loop was summarized that `Scenario::unrollsReads` would have unrolled.
  bool couldUnroll = false;
  /// An index that does not come from data left its row or its buffer.
  bool strays = false;
  /// A loop was summarized, or a counted call was made on unknown terms.
  bool isApproximate = false;
  bool anyReturned = false;
  uint64_t work = 0;

  bool isClear() const { return risks.empty() && doubts.empty() && abandoned.empty(); }
  bool isExact() const { return !isApproximate && !invalid && abandoned.empty(); }
  void add(const Hazard& hazard);
  void doubt(Subject subject, const std::string& reason) { doubts.insert({subject, reason}); }
  /// Whether no further risk could change what is known of the subject.
  bool isHopeless(Subject subject) const;
  bool has(Fault fault, const llvm::Instruction* at, const llvm::Instruction* other) const;
};

}  // namespace warpsafe
