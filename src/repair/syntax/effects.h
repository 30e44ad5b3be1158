#pragma once

#include <set>

#include "repair/syntax/tree.h"

/// What code reads and writes, and where its values come from. Each answer errs on the side of doing more.
namespace warpsafe::repair {

enum class Space { Local, Shared, Global };

struct Storage {
  Space space = Space::Global;
  const Variable* variable = nullptr;  ///< The buffer or the kernel's pointer; null if it may be any memory.

  bool operator==(const Storage&) const = default;
  bool mayBeShared() const { return space == Space::Shared || !variable; }
};

struct Use {
  Storage storage;
  const Node* node;
};

struct Effects {
  std::vector<Use> reads, writes;
  bool isOpaque = false;
  bool isVolatile = false;  ///< What it reads may change by itself.
  Sync sync = Sync::None;   ///< The widest.

  bool readsFrom(Space space) const;
  bool writesTo(Space space) const;
  bool readsMemory() const { return readsFrom(Space::Shared) || readsFrom(Space::Global); }
  /// It changes nothing but the thread's own variables.
  bool isPrivate() const { return !isOpaque && !writesTo(Space::Shared) && !writesTo(Space::Global); }
  bool isPure() const { return !isOpaque && writes.empty() && sync == Sync::None; }
  bool changes(const Storage& storage) const;
  bool changesInputOf(const Effects& other) const;
};

/// With those of the user's functions that it calls.
Effects effectsOf(const Node& node);
Effects effectsOf(const Nodes& nodes);
Storage storageOf(const Node& place);
Storage pointeeOf(const Node& pointer);

/// Whether a barrier that moved past these statements might have ordered what no trial would show: global memory, or
/// atomics.
bool mayOrderUnseen(const Nodes& crossed);

/// The assignments to a variable after its declaration, and the calls that may make one.
Nodes writersOf(const Variable& variable);
/// Whether a pointer, a reference or a closure may lead to it, so that its uses are not all that see it.
bool isAliased(const Variable& variable);

/// What arithmetic a value is made from. The address of a load does not count.
struct Origins {
  std::set<std::string> coordinates;  ///< Among `threadIdx.x` to `blockIdx.z`.
  std::set<const Variable*> variables;
  bool isLoaded = false;      ///< It depends on data, too.
  Nodes loads;                ///< Those of the data that come straight from memory.
  bool isConfigured = false;  ///< It has a constant that another build or instance may change.
  bool isGrouped = false;     ///< It divides or masks, so that threads with different indices may share it.

  bool isPerThread() const;
};
Origins originsOf(const Node& value);
Origins originsOfAddress(const Node& place);

/// Whether threads of one block may disagree on it, by way of data, addresses or branches.
bool varies(const Node& value);

}  // namespace warpsafe::repair
