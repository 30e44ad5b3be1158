#pragma once

#include <optional>
#include <vector>

#include "analysis/proof/sync_proof.h"
#include "analysis/simulation/scenario.h"

namespace warpsafe {

/// Chooses inputs for trials. Every choice keeps to what the program says about the launch.
class Trials {
 public:
  struct Wish {
    uint64_t size = 256;  ///< For every size that is left open.
    std::optional<Shape> shape;
    bool lastBlock = false;
    InputData::Style style = InputData::Style::Small;
    Model values = Model();  ///< For single sizes, in place of `size`.
  };

  Trials(KernelModel& model, Solver& solver);

  std::optional<Scenario> fromWish(const Wish& wish);
  std::optional<Scenario> fromLead(const Lead& lead, InputData::Style style);
  /// `scenario` with other values for some inputs, if the program allows them. Its block stays inside the grid.
  std::optional<Scenario> vary(Scenario scenario, const Model& changes);

  /// The scenario in the grid's first block and, if that is another, in its last.
  llvm::SmallVector<Scenario, 2> firstAndLastBlock(const Scenario& scenario) const;

  /// The integers that the source leaves open, flags aside.
  const std::vector<const llvm::Argument*>& sizes() const { return sizes_; }

 private:
  std::optional<Scenario> complete(Model inputs, InputData data);
  void addDecencies();

  KernelModel& model_;
  Solver& solver_;
  std::vector<const llvm::Argument*> sizes_;
  std::vector<Term> facts_;        ///< Those of the launch, and what an author takes for granted besides.
  std::vector<Term> unusedSizes_;  ///< Of a lost block, along the axes that the kernel does not read.
  std::vector<double> comparedConstants_;
  uint64_t count_ = 0;
};

}  // namespace warpsafe
