#pragma once

#include <map>
#include <memory>

#include "analysis/logic/formula.h"

namespace warpsafe {

struct Answer {
  enum Kind { Impossible, Possible, Unknown };

  Kind kind = Unknown;
  Model model = Model();  ///< Where it is possible.

  bool isImpossible() const { return kind == Impossible; }
  bool isPossible() const { return kind == Possible; }
};

/// Decides whether conditions can hold together. Its effort is bounded by work done, never by the clock, so an
/// answer is the same on every machine. It remembers answers by the form of the question.
class Solver {
 public:
  Solver();
  ~Solver();

  /// `facts` must hold as well; Z3 sees only those that turn out to matter. The search starts from `hint`.
  Answer check(const Terms& terms, llvm::ArrayRef<Term> goals, llvm::ArrayRef<Term> facts, const Model& hint = Model());
  /// Starts afresh on another instance, so that its answers do not depend on which came before it.
  void forgetEffort() { effort_ = 0; }

 private:
  class Z3;
  struct Result {
    Answer::Kind kind = Answer::Unknown;
    Formula::Values values;
  };

  uint64_t hardnessLimit() const;
  const Result& decide(const Formula& formula);

  uint64_t effort_ = 0;
  std::unique_ptr<Z3> z3_;  ///< Started when first needed, which most files never do.
  /// By the form of the question, and whether it was asked exactly.
  std::map<std::pair<std::pair<uint64_t, uint64_t>, bool>, Result> results_;
};

}  // namespace warpsafe
