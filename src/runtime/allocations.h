#pragma once

#include <bit>
#include <optional>

#include "runtime/abi.h"

/// The memory that kernels may touch. Safe to call from any thread.
namespace warpsafe::rt {

/// A `StandIn` is what the name of a device variable means to the host. It is never live: it is known only for
/// messages.
enum class MemoryKind { Device, Heap, Managed, Pinned, Registered, Variable, StandIn };

struct Allocation {
  Span span{};
  MemoryKind kind = MemoryKind::Device;
  bool live = true;
};

inline constexpr size_t kDeviceBytes = size_t{16} << 30;

inline Span spanOf(const void* begin, size_t bytes) {
  return {reinterpret_cast<uintptr_t>(begin), reinterpret_cast<uintptr_t>(begin) + bytes};
}

inline bool contains(Span outer, Span inner) {
  return outer.begin <= inner.begin && inner.begin <= inner.end && inner.end <= outer.end;
}

/// Null if there is no room. No other allocation borders on it, and its addresses are not reused soon.
void* allocate(size_t bytes, MemoryKind kind);
/// Takes in memory that belongs to the program.
void adopt(Span span, MemoryKind kind);
/// Frees or forgets the live allocation that starts at `address`.
void release(const void* address);
/// Everything but the variables.
void releaseAll();
size_t allocatedBytes();

std::optional<Allocation> liveAllocationAt(const void* address);
/// The first live allocation that shares a byte with `span`.
std::optional<Allocation> liveAllocationIn(Span span);
/// The allocation, live or lately freed, that `address` lies in or next to.
std::optional<Allocation> nearestAllocation(uintptr_t address);

}  // namespace warpsafe::rt
