#include "runtime/heap.h"

#include <llvm/Support/MathExtras.h>

#include <mutex>

#include "runtime/allocations.h"

namespace warpsafe::rt {
namespace {

constexpr size_t kSmallestLimit = 4 << 20;

struct Heap {
  size_t limit = 8 << 20;
  size_t taken = 0;
  bool wasUsed = false;
};

std::mutex mutex;
Heap heap;

/// A GPU spends more than this on its own records, so what fits there fits here.
size_t roomFor(size_t bytes) { return llvm::alignTo(bytes, 16); }

}  // namespace

void* allocateOnHeap(size_t bytes) {
  const std::scoped_lock lock(mutex);
  heap.wasUsed = true;
  if (bytes > heap.limit || heap.taken + roomFor(bytes) > heap.limit) return nullptr;
  void* memory = allocate(bytes, MemoryKind::Heap);
  if (memory) heap.taken += roomFor(bytes);
  return memory;
}

void freeOnHeap(const void* address) {
  const std::scoped_lock lock(mutex);
  const std::optional<Allocation> found = liveAllocationAt(address);
  if (!found || found->kind != MemoryKind::Heap || found->span.begin != spanOf(address, 0).begin) return;
  heap.taken -= roomFor(found->span.end - found->span.begin);
  release(address);
}

size_t heapLimit() {
  const std::scoped_lock lock(mutex);
  return heap.limit;
}

bool setHeapLimit(size_t bytes) {
  const std::scoped_lock lock(mutex);
  if (!heap.wasUsed) heap.limit = std::max(bytes, kSmallestLimit);
  return !heap.wasUsed;
}

void resetHeap() {
  const std::scoped_lock lock(mutex);
  heap = {};
}

}  // namespace warpsafe::rt
