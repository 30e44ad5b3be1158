#pragma once

#include <cstddef>

/// What `malloc` and `new` draw on in a kernel. Safe to call from any thread.
namespace warpsafe::rt {

/// Null past the limit.
void* allocateOnHeap(size_t bytes);
void freeOnHeap(const void* address);

size_t heapLimit();
/// Fails once a kernel has used the heap.
bool setHeapLimit(size_t bytes);
/// For a device that has freed everything.
void resetHeap();

}  // namespace warpsafe::rt
