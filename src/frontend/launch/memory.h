#pragma once

#include <deque>
#include <limits>
#include <set>
#include <vector>

#include "frontend/launch/flow.h"

namespace warpsafe::launch {

/// The size of an access that may touch any part of its object.
inline constexpr int64_t kWhole = std::numeric_limits<int32_t>::max();

/// The host's memory. Each object is a log of writes, each with the path that made it, and a load selects among those
/// that may have come last. So a branch copies no state, and only what is read is ever merged.
class Memory {
 public:
  Memory(Terms& terms, Flow& flow) : terms_(terms), flow_(flow) {}

  Term allocate();
  Term allocate(Origin contents);
  /// An object that exists before the code being evaluated, and that code out of sight may read.
  Term allocateGlobal(Origin contents, bool isExposed);
  /// Declares that nothing changes the object from now on.
  void freeze(Term address) { objectAt(address).frozen = true; }

  Term load(Term address, llvm::Type* type, const Name& name = {});
  void store(Term address, Term value);
  void copy(Term to, Term from, int64_t size);
  void zero(Term address, int64_t size);
  void forget(Term address, int64_t size, Origin origin = Origin::Lost);

  /// Forgets the objects that the pointers stored in a range lead to, and returns their addresses.
  std::vector<Term> forgetPointees(Term address, int64_t size);
  /// Notes that code out of sight may have kept this address, and so can reach all that it leads to.
  void expose(Term address);
  /// Code out of sight has run.
  void forgetExposed() { forgetExposedBut(nullptr); }
  /// The pointers that were stored where code out of sight can find them.
  std::vector<Term> published();
  bool isExposed(Term object) { return objectAt(object).exposed; }
  bool holdsValues(Term address) { return holdsValuesBeside(address, 0); }
  /// Whether something is known of the object, outside the `size` bytes at `address`.
  bool holdsValuesBeside(Term address, int64_t size);
  /// Whether `address` lies in an object that came from outside and has not been written since.
  bool isUntouched(Term address);

  /// One of the places that a pointer may point to.
  struct Target {
    Term condition;
    Term base;
    Term offset;
  };
  llvm::SmallVector<Target, 1> targets(Term address);

  struct Mark {
    size_t writes;
    size_t objects;
  };
  using Ranges = std::set<std::tuple<size_t, int64_t, int64_t>>;
  Mark mark() const { return {journal_.size(), objects_.size()}; }
  /// Adds the ranges written since `mark`, but for new locals. True if one is new and may have been read before it.
  bool addWritten(Mark mark, Ranges& ranges, bool firstPass = false) const;
  void forget(const Ranges& ranges);
  /// The address and the size of each range.
  std::vector<std::pair<Term, int64_t>> placesOf(const Ranges& ranges);
  /// What one of those places held at `mark`.
  Term loadAt(Mark mark, Term place, llvm::Type* type);

 private:
  struct Object;
  struct Write {
    enum class Kind { Value, Zero, Copy, Unknown } kind = Kind::Unknown;
    Path path = nullptr;
    int64_t offset = 0;
    int64_t size = kWhole;
    Term value = nullptr;
    Origin origin = Origin::Lost;
    Object* source = nullptr;  ///< A copy takes what the first `sourceWrites` writes left at `sourceOffset`.
    int64_t sourceOffset = 0;
    size_t sourceWrites = 0;

    bool overlaps(int64_t from, int64_t count) const { return from < offset + size && offset < from + count; }
    bool forgets(const Write& earlier) const {
      return kind == Kind::Unknown && offset <= earlier.offset && earlier.offset + earlier.size <= offset + size;
    }
  };
  struct Object {
    enum class Kind { Local, Global, Foreign } kind = Kind::Local;
    size_t index = 0;
    Term address = nullptr;
    bool frozen = false;
    bool exposed = false;
    llvm::SmallVector<Write, 1> log;
    std::set<std::pair<int64_t, int64_t>> assigned;  ///< The ranges that got a value while it was exposed.

    /// Whether it lies behind a pointer that was not followed.
    bool isLost() const { return kind == Kind::Foreign && log.front().origin == Origin::Lost; }
  };

  Object& create(Term address, Object::Kind kind, std::optional<Origin> contents);
  Object& objectAt(Term base);
  void write(Term address, Write write);
  void append(Object& object, const Write& write);
  Term read(const Object& object, size_t writes, Term offset, llvm::Type* type, const Name& name);
  Term readWrite(const Object& object, size_t index, Term offset, llvm::Type* type, const Name& name);
  Term reinterpret(Term value, llvm::Type* type, const Name& name);
  void exposeAll(llvm::SetVector<Term> bases);
  void exposePointees(const Object& object);
  void forgetExposedBut(const Object* spared);
  void addBases(Term pointer, llvm::SetVector<Term>& bases) const;
  void addPointees(const Object& object, size_t writes, int64_t offset, int64_t size,
                   llvm::SetVector<Term>& bases) const;

  Terms& terms_;
  Flow& flow_;
  std::deque<Object> objects_;
  llvm::DenseMap<Term, Object*> byAddress_;
  llvm::DenseMap<std::tuple<const Object*, size_t, Term>, Term> unknowns_;
  std::vector<std::tuple<size_t, int64_t, int64_t>> journal_;
  llvm::SetVector<Object*> atRisk_;  ///< The exposed objects of which something is known.
};

}  // namespace warpsafe::launch
