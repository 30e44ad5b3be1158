#pragma once

#include <map>

#include "analysis/simulation/kept_taints.h"

namespace warpsafe {

/// The values in memory. A proof follows them through local variables only; a trial follows them everywhere.
class Memory {
 public:
  explicit Memory(BlockState& state) : taints(state), state_(state) {}

  /// Carries out a load, a store, an atomic, a copy or a fill.
  void execute(const llvm::Instruction& instruction, llvm::ArrayRef<MemoryOp> ops, const Group& group);
  /// Something wrote to these objects in a way that was not followed.
  void forget(llvm::ArrayRef<unsigned> objects);

  KeptTaints taints;

 private:
  struct Access {
    const llvm::Instruction& instruction;
    const llvm::Value* pointer;
    Active active;
    Term address;
  };

  bool isFollowed(const Access& access) const;
  uint64_t keyOf(const Access& access) const;
  Term load(const Access& access, unsigned bytes);
  Term firstValue(const Access& access, unsigned skipped, unsigned bytes);
  void store(const Access& access, Term value);
  void cut(uint64_t key);
  std::optional<Term> tableEntry(Term address, llvm::Type* type, bool atFirst = false);
  Term read(const Access& access, unsigned bytes);
  Term update(const Access& access);
  void copy(llvm::ArrayRef<MemoryOp> ops, Access target);
  bool isPolled(const Access& access);
  bool isUpToOthers(const Access& access) const;

  BlockState& state_;
  std::map<uint64_t, Term> pieces_;  ///< Whole bytes each, and none overlaps another.
  llvm::DenseSet<unsigned> forgotten_;
  llvm::DenseMap<std::tuple<const llvm::Instruction*, unsigned, uint64_t>, unsigned> polls_;
};

}  // namespace warpsafe
