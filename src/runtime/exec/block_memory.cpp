#include "runtime/exec/block_memory.h"

#include <pthread.h>

#include <cstring>

#include "runtime/exec/launcher.h"

namespace warpsafe::rt {
namespace {

Span stackOfThisThread() {
  pthread_attr_t attributes;
  void* begin = nullptr;
  size_t bytes = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &begin, &bytes);
  pthread_attr_destroy(&attributes);
  return spanOf(begin, bytes);
}

}  // namespace

std::byte* BlockMemory::layOut(const Grid& grid) {
  grid_ = &grid;
  const auto grow = [](std::vector<Page>& pages, size_t bytes) {
    pages.resize(std::max(pages.size(), bytes / sizeof(Page) + 1));
    return pages.front().bytes.data();
  };
  context_.shared = grow(shared_, grid.sharedExtent());
  copies_.resize(std::max<size_t>(copies_.size(), grid.threads()));
  forgetSpans();
  return grow(frames_, size_t{grid.threads()} * grid.kernel->frameBytes + sizeof(Thread));
}

void BlockMemory::startBlock() {
  badAccesses_ = vainTests_ = 0;
  objects_.clear();
  if (!std::exchange(hasCopies_, false)) return;
  for (Copies& copies : copies_) copies.unfinished.clear();
}

void BlockMemory::forgetSpans() {
  context_.spans = {};
  recent_ = {};
}

Span BlockMemory::localSpanAt(Span wanted) const {
  static thread_local const Span stack = stackOfThisThread();
  const std::vector<Parameter>& parameters = grid_->kernel->parameters;
  const size_t argumentBytes = parameters.empty() ? 0 : parameters.back().offset + parameters.back().bytes;
  // Kernels run on threads of their own, so no host variable is on this stack.
  for (const Span span :
       {spanOf(frames_.data(), frames_.size() * sizeof(Page)), spanOf(context_.arguments, argumentBytes), stack})
    if (contains(span, wanted)) return span;
  return {};
}

Granted BlockMemory::access(uint64_t address, uint64_t bytes, uint32_t site, uint64_t value) {
  const uint32_t variable = grid_->site(site).variable;
  const uint64_t offset = variable ? grid_->extentOf(variable).begin + address : address - sharedSpan().begin;
  if (offset < grid_->sharedExtent())
    for (const uint32_t each : variable ? llvm::ArrayRef(variable) : llvm::ArrayRef(grid_->kernel->variables))
      if (contains(grid_->extentOf(each), {offset, offset + bytes}))
        return accessShared({uint32_t(offset), uint32_t(bytes), site, context_.current->rank, each}, value);
  if (bytes == 0) return {};
  if (!variable && offset > grid_->sharedExtent()) return accessGlobal({address, address + bytes}, site);
  return reject({.kind = Fault::OutOfBounds, .site = site, .detail = offset, .amount = bytes, .isShared = true});
}

inline Granted BlockMemory::accessShared(const Shadow::Access& access, uint64_t value) {
  Granted granted{context_.shared + access.offset};
  if (access.offset & (grid_->site(access.site).alignment - 1))
    rejectAlignment({.site = access.site, .detail = access.offset, .amount = access.bytes, .isShared = true});
  if (grid_->kernel->isLibrary || access.bytes == 0) return granted;
  switch (grid_->site(access.site).role) {
    case Role::Load:
      granted.origin = shadow_.read(access);
      break;
    case Role::Store:
      shadow_.write(access, value);
      break;
    case Role::AsyncCopy:
      copies_[access.thread].unfinished.push_back({access, shadow_.startCopy(access), copies_[access.thread].group});
      hasCopies_ = true;
      break;
    default:
      granted.origin = shadow_.accessAtomically(access);
  }
  return granted;
}

Granted BlockMemory::accessGlobal(Span wanted, uint32_t site) {
  const Site& about = grid_->site(site);
  const Granted granted{std::bit_cast<void*>(wanted.begin)};
  const auto* recent = llvm::find_if(recent_, [&](Span span) { return contains(span, wanted); });
  Span span = recent == recent_.end() ? localSpanAt(wanted) : *recent;
  const bool isLocal = recent == recent_.end() && span.end != 0;
  Fault fault{.kind = Fault::OutOfBounds, .site = site, .detail = wanted.begin, .amount = wanted.end - wanted.begin};
  if (span.end == 0) {
    fault.nearest = nearestAllocation(wanted.begin);
    // A GPU lets an access next to an allocation pass.
    if (!fault.nearest || fault.isOnStandIn()) failLaunch(Ending::BadAddress);
    if (!fault.nearest || !fault.nearest->live || !contains(fault.nearest->span, wanted)) return reject(fault);
    recent_[nextRecent_++ % recent_.size()] = span = fault.nearest->span;
  }
  if (isLocal && about.writesAtomically()) {
    log_.add({.kind = Fault::LocalAtomic, .site = site, .thread = context_.current->rank});
    return granted;
  }
  // Where a local lies is up to the compiler, and says nothing about a GPU.
  if (!isLocal && wanted.begin & (about.alignment - 1)) {
    fault.nearest = Allocation{span};
    rejectAlignment(fault);
  }
  context_.spans[about.slot] = span;
  return granted;
}

/// The access itself goes ahead, which the CPU allows.
void BlockMemory::rejectAlignment(Fault fault) {
  fault.kind = Fault::Misaligned;
  fault.thread = context_.current->rank;
  log_.add(fault);
  failLaunch(Ending::Misaligned);
}

Granted BlockMemory::reject(Fault fault) {
  constexpr uint64_t kLargestCopy = 1 << 28;
  fault.thread = context_.current->rank;
  log_.add(fault);
  badAccesses_ = fault.amount > kLargestCopy ? ~uint64_t{0} : badAccesses_ + 1;
  if (fault.amount > kLargestCopy) return {};
  scratch_.resize(std::max(scratch_.size(), fault.amount / sizeof(Page) + 1));
  return {std::memset(scratch_.data(), 0, fault.amount)};
}

bool BlockMemory::passOn(Origin origin, const void* destination, uint64_t bytes) {
  if (grid_->kernel->isLibrary) return false;
  const uint64_t offset = spanOf(destination, 0).begin - sharedSpan().begin;
  for (const uint32_t variable : grid_->kernel->variables)
    if (contains(grid_->extentOf(variable), {offset, offset + bytes})) {
      shadow_.passOn({.offset = uint32_t(offset), .bytes = uint32_t(bytes), .variable = variable}, origin);
      return true;
    }
  return false;
}

void BlockMemory::commitCopies() { ++copies_[context_.current->rank].group; }

void BlockMemory::awaitCopies(unsigned pending) {
  Copies& copies = copies_[context_.current->rank];
  std::erase_if(copies.unfinished, [&](const auto& copy) {
    const bool due = copies.group - copy.group > pending;
    if (due) shadow_.finishCopy(copy.access, copy.start);
    return due;
  });
}

/// The current thread's copies are over for those who wait for the object's phase, and stay in flight for the rest.
void BlockMemory::tieCopies(BarrierObject& object) {
  const unsigned thread = context_.current->rank;
  // `awaitCopies` can still finish them, but has nothing to add to those that the thread knows to be over.
  std::erase_if(copies_[thread].unfinished, [&](const Copy& copy) { return order_.hasLanded(copy.start, thread); });
  order_.releaseCopies(thread, object.arriving);
}

/// Returns the token that `ObjectOp::Test` takes: the phase, and above it the arrivals that were pending.
uint64_t BlockMemory::arrive(BarrierObject& object, uint32_t count) {
  const uint64_t token = uint64_t{object.pending} << 32 | object.phase;
  const unsigned thread = context_.current->rank;
  order_.release(thread / kLanes, 1U << thread % kLanes, object.arriving);
  vainTests_ = 0;
  object.pending -= count;
  if (object.pending == 0 && count != 0)
    object = {object.expected, object.expected, object.phase + 1, object.arriving, object.arriving};
  return token;
}

uint64_t BlockMemory::useBarrierObject(ObjectOp operation, uint64_t address, uint64_t operand, uint32_t site) {
  // Two threads that set up one object race, whatever its count.
  const Granted granted = access(address, sizeof(uint64_t), site, context_.current->rank + 1);
  if (granted.origin) log_.add(faultOfUse(granted.origin, site, context_.current->rank));
  BarrierObject& object = objects_[address];
  const unsigned thread = context_.current->rank;
  switch (operation) {
    case ObjectOp::Init:
      object = {.expected = uint32_t(operand), .pending = uint32_t(operand)};
      return 0;
    case ObjectOp::ArriveAndDrop:
      object.expected -= operand;
      [[fallthrough]];
    case ObjectOp::Arrive:
      return arrive(object, operand);
    case ObjectOp::TrackCopies:
    case ObjectOp::TrackCopiesAndArrive:
      tieCopies(object);
      return arrive(object, operation == ObjectOp::TrackCopiesAndArrive);
    case ObjectOp::Test:
    case ObjectOp::TestParity:
      break;
  }
  const bool over = ((object.phase ^ operand) & (operation == ObjectOp::Test ? ~0U : 1)) != 0;
  if (over) order_.acquire(thread / kLanes, 1U << thread % kLanes, object.completed);
  vainTests_ = over ? 0 : vainTests_ + 1;
  return over;
}

}  // namespace warpsafe::rt
