#pragma once

// What lowered device code and the runtime agree on in memory. `program.h` has the tables that describe the code.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "report/shape.h"

namespace warpsafe::rt {

inline constexpr unsigned kLanes = kWarpSize;
inline constexpr unsigned kMaxBlockThreads = kMaxThreads;
inline constexpr unsigned kMultiprocessors = 16;
/// Loops nested deeper than this do not tell one execution of a barrier from another.
inline constexpr unsigned kMaxLoopDepth = 8;
inline constexpr unsigned kSpanSlots = 128;
/// How many times threads may go round polling loops before one of them yields.
inline constexpr int32_t kPatience = 64;

/// One access to shared memory: the block's clock in the upper half, the site from bit 12, the thread below.
using Record = uint64_t;
inline constexpr unsigned kTimeShift = 32;
inline constexpr unsigned kSiteShift = 12;
inline constexpr unsigned kMaxSites = 1 << 20;
/// On a store whose thread has since stored another value there.
inline constexpr Record kSuperseded = 1 << 10;
inline constexpr Record kThreadBits = 0xfff & ~kSuperseded;
/// Makes a write look both recent and foreign, so that every inlined check on its cell leaves it to the runtime.
inline constexpr Record kAttention = 1ULL << 63 | 1 << 11;

/// The latest access; the latest before it by another lane of that warp; and the latest by another warp. Where only
/// whole blocks and whole warps synchronize, a write that races with any access races with one of these.
using Trail = std::array<Record, 3>;

/// The shadow of one word of shared memory.
struct Cell {
  Record write;
  Trail reads;
};

/// The bits of a `Provenance` for a value that must not be used, and zero for any other.
using Origin = uint64_t;

struct Provenance {
  /// Of two that meet in one value the later wins, since a race may yet explain a slot away but not a lane.
  enum Kind : uint8_t { Unwritten = 1, Stale, AbsentLane };

  uint64_t detail : 20;     ///< The lane, or the offset into shared memory.
  uint64_t lastStore : 20;  ///< Its site.
  uint64_t site : 20;
  uint64_t kind : 4;
};

inline Origin originOf(Provenance::Kind kind, uint32_t site, uint32_t detail, uint32_t lastStore = 0) {
  return std::bit_cast<Origin>(Provenance{.detail = detail, .lastStore = lastStore, .site = site, .kind = kind});
}

struct Span {
  uintptr_t begin;
  uintptr_t end;
};

inline constexpr unsigned kBarriers = 16;
/// In `Thread::mask`, a barrier's count stands from this bit on, and its id below.
inline constexpr unsigned kCountShift = 16;

/// The head of a thread's frame. Its locals, and the values that live across a wait, follow the trips that it needs.
struct Thread {
  uint32_t resume;  ///< Where it goes on; zero at the start.
  uint32_t site;    ///< Where it waits, or where it left.
  uint32_t rank;
  std::array<uint32_t, 3> index;
  /// Of a warp call; after a shuffle, the lanes that took part. For a barrier, its id and its count.
  uint32_t mask;
  std::array<uint32_t, kMaxLoopDepth> trips;  ///< The iteration of each loop that it is in, outermost first.

  uint32_t barrierId() const { return mask % (1U << kCountShift); }
  uint32_t barrierCount() const { return mask >> kCountShift; }  ///< Zero if it states none.
};

/// What a thread gives to a barrier or warp call, or gets from it.
struct Parcel {
  uint64_t value;
  Origin origin;
};

/// A shuffle that `Site::relays` gives its source lane too, from this bit of `Parcel::value` on.
inline constexpr unsigned kSourceShift = 32;

struct Context {
  Thread* current;
  std::byte* shared;
  Cell* cells;      ///< One for each word.
  Cell* fineCells;  ///< For a variable of finer grain: one for each grain, from the index of its first byte.
  /// For each word, the trail of the atomics that wrote to it. Its `write` is `epochStart` once it is known that any
  /// thread may update the word atomically.
  Cell* atomics;
  const std::byte* arguments;
  Record now;
  Record blockStart;  ///< Earlier records belong to other blocks.
  Record epochStart;  ///< Earlier records lie before the last barrier.
  Record epochAge;    ///< From the one to the other.
  std::array<uint32_t, 3> blockIndex;
  std::array<uint32_t, 3> blockSize;
  std::array<uint32_t, 3> gridSize;
  std::array<uint32_t, 2> workspace;  ///< The address of a cooperative grid's barrier, upper half first.
  uint32_t dynamicOffset;
  uint32_t dynamicBytes;
  uint32_t multiprocessor;
  int32_t patience;
  const void* expired;                 ///< Points to a flag that `--timeout` sets.
  std::array<Span, kSpanSlots> spans;  ///< The allocation in which each group of accesses fell last time.
  std::array<Parcel, kMaxBlockThreads> given;
  std::array<Parcel, kMaxBlockThreads> received;  ///< After a shuffle, what each lane gave.
};

/// Runs each of a warp's `lanes` until it waits or leaves. If all stopped at one site, in one iteration and with one
/// mask, it returns a hash of these, and otherwise zero.
using Entry = uint64_t (*)(Context* context, Thread* firstOfWarp, uint32_t lanes);

/// Where an access may go ahead, which is a harmless place for a bad one.
struct Granted {
  void* address;
  Origin origin;
};

struct ModuleImage {
  const char* program;  ///< An archived `Program`.
  size_t programBytes;
  const Span* globals;
  size_t globalCount;
};

/// The host's registration of a kernel gets this in place of the kernel's name.
struct KernelImage {
  const ModuleImage* module;
  size_t index;
  Entry entry;
};

/// What `warpsafeBarrierObject` does to an `mbarrier`.
enum class ObjectOp : uint32_t { Init, Arrive, ArriveAndDrop, Test, TestParity, TrackCopies, TrackCopiesAndArrive };

/// The file to which a checked program writes its report for `warpsafe run`, instead of printing it.
inline constexpr const char* kReportVariable = "WARPSAFE_REPORT";

}  // namespace warpsafe::rt
