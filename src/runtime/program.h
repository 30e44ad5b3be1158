#pragma once

// The tables with which lowering describes a module to the runtime.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kernel/sync_kind.h"
#include "report/fields.h"

namespace warpsafe::rt {

enum class Role : uint8_t {
  Other,
  Load,
  Store,
  AtomicLoad,
  AtomicStore,   ///< Or any atomic that gives the slot a value, whatever it held.
  AtomicUpdate,  ///< Leaves garbage if it finds garbage.
  AsyncCopy,
  Sync,
  Exit,
  Poll,
  LoopBody,  ///< With `Arm` and `Start`, the places at which a profile counts lanes.
  Arm,
  Start,
};

inline constexpr uint32_t kDynamic = ~0U;
inline constexpr uint32_t kWord = 4;

struct SharedVariable {
  std::string name;
  uint32_t offset = 0;  ///< `kDynamic` for `extern __shared__`.
  uint32_t bytes = 0;
  uint32_t grain = kWord;         ///< The bytes that share a cell of the shadow. Finer accesses still split a word.
  std::vector<uint32_t> strides;  ///< In bytes, for each array dimension.
};

/// Site 0 is the end of every kernel.
struct Site {
  Role role = Role::Other;
  SyncKind sync = SyncKind::Barrier;
  /// Its place in the user's source, and the calls that lead there. Empty in a library's own kernel.
  std::vector<Location> chain;
  std::string text;  ///< The name of what is not supported, or the call that suits a loop.

  // For accesses.
  uint32_t variable = 0;       ///< The shared variable that it indexes, counted from 1.
  uint32_t slot = 0;           ///< In `Context::spans`.
  uint32_t grain = kWord;      ///< If it touches shared memory, its address and size are multiples of this.
  bool steers = false;         ///< What it loads decides who reaches some barrier or warp call.
  bool mayBePadding = false;   ///< It is one piece of a struct's copy.
  bool valueIsSource = false;  ///< It is handed the address of the bytes that it stores.
  bool isVolatile = false;
  bool polls = false;       ///< A loop repeats it until it sees another value, which makes its slot a flag.
  uint32_t alignment = 1;   ///< A GPU faults unless the address is a multiple of this.
  uint32_t floatBytes = 0;  ///< The size of each floating-point number that it stores; zero for other values.
  /// The loads that reach the stored value through warp calls, and those calls.
  std::vector<uint32_t> computedFrom;
  bool relays = false;  ///< It is a warp call that some store lists in `computedFrom`.

  // For places at which threads wait or leave.
  uint32_t node = 0;            ///< In `Kernel::successors`.
  std::vector<uint32_t> loops;  ///< The header of each loop round it, outermost first.
  Location branch;              ///< The nearest that decides who gets here.
  bool perThread = false;       ///< That branch depends on the thread's index, and not just on what memory holds.
  uint32_t weight = 0;          ///< For a profile: the instructions that one visit stands for.
  std::map<Location, uint32_t> lines;  ///< How those fall on the user's lines.

  bool isAtomic() const { return role == Role::AtomicLoad || writesAtomically(); }
  bool writesAtomically() const { return role == Role::AtomicStore || role == Role::AtomicUpdate; }
};

struct Parameter {
  uint32_t offset = 0;
  uint32_t bytes = 0;
};

struct Kernel {
  std::string name;
  std::string symbol;
  Location at;
  std::vector<Parameter> parameters;
  std::vector<uint32_t> variables;  ///< Its shared ones, counted from 1.
  std::vector<std::vector<uint32_t>> successors;
  uint32_t frameBytes = 0;
  uint32_t localsOffset = 0;  ///< In the frame.
  uint32_t sharedExtent = 0;  ///< Where dynamic shared memory starts.
  uint32_t maxThreads = 0;
  /// Something other than a whole block's or a whole warp's barrier orders memory, so a `Trail` is not enough.
  bool partialOrder = false;
  /// It holds no access or call of the user's, so only the bounds of its accesses are checked.
  bool isLibrary = false;
};

struct Program {
  std::vector<Site> sites;
  std::vector<SharedVariable> variables;
  std::vector<Kernel> kernels;
  uint32_t architecture = 0;  ///< Such as 80.
  uint32_t timeoutMilliseconds = 0;
  bool profile = false;
};

WARPSAFE_FIELDS(SharedVariable, name, offset, bytes, grain, strides)
WARPSAFE_FIELDS(Site, role, sync, chain, text, variable, slot, grain, steers, mayBePadding, valueIsSource, isVolatile,
                polls, alignment, floatBytes, computedFrom, relays, node, loops, branch, perThread, weight, lines)
WARPSAFE_FIELDS(Parameter, offset, bytes)
WARPSAFE_FIELDS(Kernel, name, symbol, at, parameters, variables, successors, frameBytes, localsOffset, sharedExtent,
                maxThreads, partialOrder, isLibrary)
WARPSAFE_FIELDS(Program, sites, variables, kernels, architecture, timeoutMilliseconds, profile)

}  // namespace warpsafe::rt
