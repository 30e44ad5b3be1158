#pragma once

#include <deque>
#include <vector>

#include "analysis/model/kernel_model.h"
#include "analysis/simulation/lane_flow.h"
#include "analysis/simulation/outcome.h"
#include "analysis/simulation/scenario.h"
#include "analysis/simulation/slice.h"

namespace warpsafe {

/// A thread that is at some place on the inputs for which `guard` holds.
struct Active {
  unsigned thread;
  Term guard;
};

/// In order of thread.
using Group = std::vector<Active>;

/// The condition under which a value is undefined, and where it came from.
struct Taint {
  Term when = Term::truth(false);
  uint64_t origins = 0;  ///< One bit for each subject.
  uint32_t example = 0;

  explicit operator bool() const { return !when.isFalse(); }
};

/// One SSA value in every thread.
class Register {
 public:
  Term operator[](unsigned thread) const { return values_[isCommon() ? 0 : thread]; }
  bool isCommon() const { return values_.size() == 1; }
  void setAll(Term value) { values_.assign(1, value); }
  void set(unsigned thread, Term value, unsigned threads) {
    if (values_.size() != threads) values_.resize(threads, Term(values_[0]));
    values_[thread] = value;
  }
  /// Keeps one value if all threads have the same.
  void compact() {
    if (llvm::all_equal(values_)) values_.resize(1);
  }

  bool mayBeTainted() const { return !taints_.empty(); }
  Taint taint(unsigned thread) const { return taints_.empty() ? Taint() : taints_[thread]; }
  void setTaint(unsigned thread, const Taint& taint, unsigned threads) {
    if (taint) taints_.resize(threads);
    if (!taints_.empty()) taints_[thread] = taint;
  }

 private:
  std::vector<Term> values_;
  std::vector<Taint> taints_;
};

/// What the parts of a simulation share: the threads' registers, who has left, and the outcome so far.
class BlockState {
 public:
  BlockState(KernelModel& model, const Scenario& scenario, const Focus& focus, const Slice& slice, bool followsValues);

  Register& operator[](const llvm::Value* value);
  void set(const llvm::Value* value, unsigned thread, Term term, const Taint& taint = {});
  /// A host value, under the scenario.
  Term input(Term symbolic) const;
  Term unknown(const llvm::Value* value) { return terms.symbol(model.semantics.widthOf(value->getType())); }
  /// Of a shared buffer, in 32 bits.
  Term sizeOf(const Objects::Object& buffer);
  /// Whether the scenario says how much dynamic shared memory there is.
  bool knowsDynamicSize() const;
  /// That some thread of the group is there.
  Term anyOf(const Group& group);
  void reach(const llvm::Instruction& instruction, const Group& group) {
    if (!outcome.reached.contains(&instruction)) outcome.reached[&instruction] = anyOf(group);
  }

  /// Marks a value as undefined. The hazard happens once the value is used.
  Taint taint(Hazard hazard);
  Taint merge(const Taint& a, const Taint& b);
  /// With `certain` false, the value only goes where it cannot be followed.
  void use(const Taint& taint, Term guard, const llvm::Instruction& user, bool certain = true);
  void lose(const Taint& taint, Term guard);
  void use(const llvm::Value* value, const Group& group, const llvm::Instruction& user, bool certain = true);

  /// Abandons the simulation once it has done too much work.
  void checkBudget();
  bool isTrial() const { return scenario.trial.has_value(); }
  bool isOver() const { return outcome.invalid || !outcome.abandoned.empty() || wantsValues || isSettled; }

  KernelModel& model;
  Terms& terms;
  const Scenario& scenario;
  const Focus& focus;
  const Slice& slice;
  const unsigned threads;
  const bool followsValues;
  uint64_t budget;
  /// Set where the slice turns out to be too narrow. The simulation must start again with `followsValues`.
  bool wantsValues = false;
  /// Counts instructions, so that it tells what came first.
  uint32_t time = 1;
  /// Counts iterations of any loop.
  uint64_t round = 0;
  /// The symbols for single threads' iterations of loops that run until a counter passes a bound.
  llvm::DenseSet<uint32_t> countedIterations;
  llvm::DenseSet<const llvm::Loop*> countedLoops;
  /// Whether a loop of unknown length is being run past its first iteration.
  bool isUnrolling = false;
  /// A guard under which such a loop has just overrun a buffer. The loop is taken to end before that.
  std::optional<Term> ruledOut;
  /// The buffers about which nothing more can be learnt.
  llvm::SmallDenseSet<unsigned> givenUp;
  bool isSettled = false;  ///< They are all that is in focus.
  std::vector<Term> exited;
  const llvm::Instruction* lastExit = nullptr;
  LaneFlow laneFlow;
  Outcome outcome;

 private:
  uint64_t termWork_;
  std::deque<Register> storage_;
  llvm::DenseMap<const llvm::Value*, Register*> registers_;
  llvm::SmallVector<Subject> origins_;
  std::vector<Hazard> examples_;
};

}  // namespace warpsafe
