#pragma once

#include "analysis/search/refuter.h"
#include "kernel/device_code.h"
#include "kernel/source_map.h"

namespace warpsafe {

/// Puts the parts of a refutation into the user's terms. Each rule makes its findings from these.
class Narrator {
 public:
  Narrator(const DeviceCode& code, const Launch& launch, KernelModel& model, const Uniformity& blockUniformity)
      : code_(code), sources_(code.userFiles), launch_(launch), model_(model), uniformity_(blockUniformity) {}

  Location locate(const llvm::Instruction& instruction) const {
    return sources_.locate(instruction).value_or(launch_.at);
  }
  /// A finding at `at`, with each call on the way there, and the launch.
  Finding begin(Rule rule, const llvm::Instruction& at, std::string label) const;
  /// Adds a label, and each call on the way to it.
  void point(Finding& finding, const llvm::Instruction& at, std::string label, Role role = Role::Other) const;
  /// Labels the branch that parted two threads, and the place where its condition became per-thread.
  void pointAtParting(Finding& finding, const Hazard& hazard, llvm::StringRef who) const;
  /// Ends the witness with the launch and the arguments.
  void describeLaunch(Finding& finding, const Refutation& refutation) const;

  /// As in "thread 80", or "thread (3, 1, 0)" in a block of more dimensions.
  static std::string thread(const Refutation& refutation, unsigned rank);
  /// As in ", with `tid` = 80"; or nothing.
  static std::string variables(const Hazard& hazard, bool ofPartner);
  /// As in "block 3".
  std::string block(const Scenario& scenario) const;
  /// What the instruction does to shared memory: "reads", "writes" and so on.
  std::string verbOf(const llvm::Instruction& access) const;
  std::string bufferName(Subject buffer) const;
  /// As in "tile[3][7]".
  std::string element(const Hazard& hazard) const;

  const KernelModel& model() const { return model_; }
  const SourceMap& sources() const { return sources_; }
  /// The nearest value that makes the condition per-thread and is not merely computed from another.
  const llvm::Instruction* originOfVariation(const llvm::Value* condition) const;

 private:
  Shape gridOf(const Scenario& scenario) const;

  const DeviceCode& code_;
  SourceMap sources_;
  const Launch& launch_;
  KernelModel& model_;
  const Uniformity& uniformity_;
};

/// Without its template arguments.
std::string kernelName(const llvm::Function& kernel);

}  // namespace warpsafe
