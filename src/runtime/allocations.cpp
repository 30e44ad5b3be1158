#include "runtime/allocations.h"

#include <llvm/Support/MathExtras.h>
#include <sys/mman.h>

#include <deque>
#include <map>
#include <mutex>
#include <shared_mutex>

namespace warpsafe::rt {
namespace {

constexpr size_t kGuardBytes = 4096;
constexpr size_t kHugePageBytes = 2 << 20;
constexpr size_t kQuarantineLength = 4096;

struct Table {
  std::shared_mutex mutex;
  std::map<uintptr_t, Allocation> byStart;
  std::deque<uintptr_t> quarantine;
  size_t bytes = 0;
};

/// Never destroyed, since the program's own static destructors still free memory.
Table& table() {
  static auto& instance = *new Table;
  return instance;
}

size_t mappedBytes(Span span) { return llvm::alignTo(span.end - span.begin, kGuardBytes) + kGuardBytes; }
void* pointerTo(uintptr_t address) { return std::bit_cast<void*>(address); }

}  // namespace

void* allocate(size_t bytes, MemoryKind kind) {
  if (bytes > kDeviceBytes) return nullptr;
  const std::unique_lock lock(table().mutex);
  if (table().bytes + bytes > kDeviceBytes) return nullptr;
  void* memory = mmap(nullptr, mappedBytes({0, bytes}), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  // The advice splits the mapping in two, and a process may have only so many.
  if (bytes >= kHugePageBytes) madvise(memory, bytes, MADV_HUGEPAGE);
  const Span span = spanOf(memory, bytes);
  table().byStart[span.begin] = {span, kind};
  table().bytes += bytes;
  return memory;
}

void adopt(Span span, MemoryKind kind) {
  const std::unique_lock lock(table().mutex);
  if (span.begin < span.end) table().byStart[span.begin] = {span, kind, kind != MemoryKind::StandIn};
}

void release(const void* address) {
  Table& all = table();
  const std::unique_lock lock(all.mutex);
  const auto found = all.byStart.find(reinterpret_cast<uintptr_t>(address));
  if (found == all.byStart.end() || !found->second.live) return;
  auto& [span, kind, live] = found->second;
  if (kind == MemoryKind::Registered) return void(all.byStart.erase(found));
  live = false;
  all.bytes -= span.end - span.begin;
  madvise(pointerTo(span.begin), mappedBytes(span), MADV_DONTNEED);
  all.quarantine.push_back(span.begin);
  if (all.quarantine.size() <= kQuarantineLength) return;
  const Span oldest = all.byStart.extract(all.quarantine.front()).mapped().span;
  all.quarantine.pop_front();
  munmap(pointerTo(oldest.begin), mappedBytes(oldest));
}

void releaseAll() {
  for (uintptr_t from = 0; const std::optional<Allocation> next = liveAllocationIn({from, UINTPTR_MAX});
       from = next->span.end)
    if (next->kind != MemoryKind::Variable) release(pointerTo(next->span.begin));
}

size_t allocatedBytes() {
  const std::shared_lock lock(table().mutex);
  return table().bytes;
}

std::optional<Allocation> nearestAllocation(uintptr_t address) {
  const std::shared_lock lock(table().mutex);
  const auto& all = table().byStart;
  const auto above = all.upper_bound(address);
  std::optional<Allocation> nearest;
  uintptr_t distance = 1 << 20;
  if (above != all.end() && above->first - address < distance) {
    nearest = above->second;
    distance = above->first - address;
  }
  if (above != all.begin() && address < std::prev(above)->second.span.end + distance)
    nearest = std::prev(above)->second;
  return nearest;
}

std::optional<Allocation> liveAllocationIn(Span span) {
  const std::shared_lock lock(table().mutex);
  const auto& all = table().byStart;
  auto each = all.upper_bound(span.begin);
  if (each != all.begin()) --each;
  for (; each != all.end() && each->first < span.end; ++each)
    if (each->second.live && each->second.span.end > span.begin) return each->second;
  return std::nullopt;
}

std::optional<Allocation> liveAllocationAt(const void* address) { return liveAllocationIn(spanOf(address, 1)); }

}  // namespace warpsafe::rt
