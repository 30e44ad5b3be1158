#pragma once

#include "repair/diagnosis.h"

namespace warpsafe::repair {

/// How many proposals get their trial before a second step is built on any of them.
inline constexpr size_t kBreadth = 4;

struct State {
  Overlay overlay;
  Diagnosis diagnosis;
  std::vector<std::string> summaries;
  std::set<std::string> toProve;  ///< The functions in which no shared buffer may be left undecided.
};

/// Nothing if the edits collide, or lose a comment.
std::optional<Overlay> applied(Overlay overlay, const Edits& edits);

bool decidesAsMuch(const Diagnosis& after, const Diagnosis& before);

bool provesBuffers(const Diagnosis& diagnosis, const std::set<std::string>& functions);

/// Whether its kernel has more faults of its rule than it had.
bool isNew(const Fault& fault, const Diagnosis& after, const Diagnosis& before);

/// Checks changed text in memory.
class Trials {
 public:
  Trials(const Unit& unit, const Options& options, unsigned allowed) : left(allowed), unit_(unit), options_(options) {}

  unsigned left;

  /// Nothing if it does not compile.
  std::optional<Diagnosis> run(const Overlay& overlay) const { return run(unit_, overlay); }
  /// Why a change that cures its faults cannot stand, for this file or another. Empty if it can.
  std::string objectionTo(const State& state, const State& start);

 private:
  std::optional<Diagnosis> run(Unit unit, const Overlay& overlay) const;
  bool hostStillCompiles(Unit unit, const State& state, const State& start) const;
  bool holdsFor(const Unit& other, const State& state, const State& start);

  const Unit& unit_;
  const Options& options_;
};

}  // namespace warpsafe::repair
