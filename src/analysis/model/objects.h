#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>
#include <vector>

#include "kernel/flow.h"

namespace warpsafe {

/// The shared buffers and local variables of a kernel, which of them each value may point into, and the made-up
/// addresses at which they lie. All other memory is the one object `kGlobal`.
class Objects {
 public:
  enum class Space { Global, Shared, Local };
  static constexpr unsigned kGlobal = 0;

  struct Object {
    Space space = Space::Global;
    /// The variables that name it: every `extern __shared__` one lies at the same place.
    llvm::SmallVector<const llvm::Value*, 1> names;
    uint64_t address = 0;
    uint64_t size = 0;
    bool isDynamic = false;
  };

  explicit Objects(const Flow& flow);

  const Object& operator[](unsigned index) const { return objects_[index]; }
  unsigned size() const { return objects_.size(); }
  llvm::ArrayRef<unsigned> targets(const llvm::Value* value) const;
  /// What a call that is handed `value` can get at.
  llvm::SmallVector<unsigned> reachableFrom(const llvm::Value* value) const;
  bool mayPointTo(const llvm::Value* value, Space space) const;
  bool onlyPointsTo(const llvm::Value* value, Space space) const;

  /// Of a variable.
  uint64_t addressOf(const llvm::Value* name) const;
  /// Of the `number`th allocation in global memory.
  static uint64_t globalAddress(uint64_t number);
  /// The variable at `address` whose first value is given in the source; or null.
  const llvm::GlobalVariable* tableAt(uint64_t address) const;
  /// The object at or near `address`.
  unsigned objectAt(uint64_t address) const;
  /// An address that tells each thread's copy of a local variable from the others'.
  uint64_t keyOf(uint64_t address, unsigned thread) const;
  unsigned objectOfKey(uint64_t key) const;

 private:
  using Set = llvm::SmallVector<unsigned, 1>;

  void discover(const llvm::Value* value);
  void addObject(const llvm::Value* name, Space space, uint64_t size, bool isDynamic);
  bool propagate(const llvm::Instruction& instruction);

  std::vector<Object> objects_;
  std::vector<Set> contents_;  ///< What the pointers stored in each object may point into.
  llvm::DenseMap<const llvm::Value*, Set> targets_;
  llvm::DenseMap<const llvm::Value*, uint64_t> addresses_;
  llvm::DenseMap<uint64_t, const llvm::GlobalVariable*> tables_;  ///< By window.
};

}  // namespace warpsafe
