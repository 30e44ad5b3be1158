// The functions that lowered device code calls. `lowering/builder.h` writes the calls.
#include <llvm/Support/FormatVariadic.h>

#include <chrono>

#include "report/paths.h"
#include "runtime/detect/findings.h"
#include "runtime/exec/block.h"
#include "runtime/exec/launcher.h"
#include "runtime/heap.h"
#include "runtime/session.h"

using namespace warpsafe;
using namespace warpsafe::rt;

namespace {

/// Past this many in one block, it is probably looping on what they gave it.
constexpr uint64_t kMaxBadAccesses = 1 << 22;

std::string placeOf(const Block& block, uint32_t site) {
  const std::vector<Location>& chain = block.grid().site(site).chain;
  const Location& at = chain.empty() ? block.grid().kernel->at : chain.front();
  return llvm::formatv("{0}:{1}", displayPath(at.file), at.line);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

Context* warpsafeContext() { return &currentBlock(); }

Granted warpsafeAccess(Block* block, uint64_t address, uint64_t bytes, uint32_t site, uint64_t value) {
  if (block->gridBarrier && contains(block->gridBarrier->workspace(), {address, address + bytes})) {
    if (block->grid().site(site).writesAtomically()) block->arriveAtGridBarrier();
    return {std::bit_cast<void*>(address)};
  }
  const Granted granted = block->memory.access(address, bytes, site, value);
  if (block->memory.badAccesses() > kMaxBadAccesses) abortLaunch(Ending::BadAddress);
  return granted;
}

/// `destination` is null, or where the value's `bytes` are stored: shared and local memory do not count.
void warpsafeUse(Block* block, Origin origin, uint32_t site, const void* destination, uint64_t bytes) {
  if (origin == 0) return;
  if (destination && (block->memory.passOn(origin, destination, bytes) || block->memory.isLocal(destination))) return;
  block->log.add(faultOfUse(origin, site, block->current->rank));
}

void warpsafeMaskless(Block* block, uint32_t site) {
  block->log.add({.kind = Fault::Maskless, .site = site, .thread = block->current->rank});
}

void warpsafeFence(Block* block) { block->order.fence(block->current->rank); }

void warpsafeRelease(Block* block, const void* address, uint32_t ordered) {
  block->order.writeAtomically(block->current->rank, address, ordered);
}

void warpsafeAcquire(Block* block, const void* address, uint32_t ordered) {
  block->order.readAtomically(block->current->rank, address, ordered);
}

void warpsafeCommitCopies(Block* block) { block->memory.commitCopies(); }
void warpsafeAwaitCopies(Block* block, uint32_t pending) { block->memory.awaitCopies(pending); }

uint64_t warpsafeBarrierObject(Block* block, ObjectOp operation, uint64_t address, uint64_t operand, uint32_t site) {
  return block->memory.useBarrierObject(operation, address, operand, site);
}

uint32_t warpsafeIsLocal(Block* block, const void* address) { return block->memory.isLocal(address); }

void warpsafeLeaveLoop(Block* block, uint32_t site, uint64_t trips) {
  block->profile.leaveLoop(block->grid().site(site), trips);
}

uint64_t warpsafeClock() { return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1); }

/// PTX's `fns`: the place of the `offset`th set bit, counting from `base`.
uint32_t warpsafeFindNthSet(uint32_t mask, uint32_t base, int32_t offset) {
  if (offset == 0) return base < kLanes && mask >> base & 1 ? base : ~0U;
  const int step = offset > 0 ? 1 : -1;
  for (uint32_t place = base; place < kLanes; place += step) {
    if (mask >> place & 1) offset -= step;
    if (offset == 0) return place;
  }
  return ~0U;
}

void warpsafeTrap() { abortLaunch(Ending::Trapped); }

void warpsafeAssertFail(const char* condition, const char* file, uint32_t line, const char* function, size_t) {
  const Block& block = currentBlock();
  const Dimensions& thread = block.current->index;
  std::fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file, line,
               function, block.blockIndex[0], block.blockIndex[1], block.blockIndex[2], thread[0], thread[1], thread[2],
               condition);
  abortLaunch(Ending::AssertionFailed);
}

void* warpsafeMalloc(size_t bytes) { return allocateOnHeap(bytes); }

void warpsafeFree(void* address) {
  freeOnHeap(address);
  currentBlock().memory.forgetSpans();
}

void warpsafeUnsupported(Block* block, uint32_t site) {
  refuse(placeOf(*block, site) + ": " + block->grid().site(site).text);
}

void warpsafeExpired(Block* block, uint32_t site) {
  const Grid& grid = block->grid();
  stopProgram(llvm::formatv("{0}: {1} ran for more than {2} ms; thread {3} of block {4} was in this loop",
                            placeOf(*block, site), grid.kernel->name, grid.program->timeoutMilliseconds,
                            spellRank(block->current->rank, grid.blockSize), spellRank(block->rank(), grid.gridSize)),
              1);
}

}  // extern "C"
#pragma GCC visibility pop
