#include "runtime/detect/order.h"

#include <algorithm>

#include "runtime/grid.h"

namespace warpsafe::rt {

uint32_t Order::tick() { return (context_.now += Record{1} << kTimeShift) >> kTimeShift; }

void Order::startBlock(unsigned threads) {
  passBarrier();
  context_.blockStart = context_.now;
  context_.epochAge = 0;
  warpSynced_ = {};
  beforeBarrier_ = nullptr;
  tracksCopies_ = false;
  seen_.resize(llvm::alignTo(threads, kLanes));
}

void Order::passBarrier() {
  tick();
  context_.epochStart = context_.now;
  context_.epochAge = context_.now - context_.blockStart;
  if (tracksCopies_ && hasClocks_) {
    const Clock* previous = nullptr;
    for (const ClockRef& seen : seen_)
      if (std::exchange(previous, seen.get()) != seen.get()) join(beforeBarrier_, seen);
  }
  if (std::exchange(hasClocks_, false)) std::ranges::fill(seen_, nullptr);
  fenced_.clear();
  published_.clear();
}

void Order::syncWarp(unsigned warp, uint32_t lanes, bool isWholeWarp) {
  const auto first = seen_.begin() + warp * kLanes;
  if (isWholeWarp) warpSynced_[warp] = tick();
  if (isWholeWarp && (!hasClocks_ || std::count(first, first + kLanes, *first) == kLanes)) return;
  ClockRef joined;
  release(warp, lanes, joined);
  for (const unsigned lane : Bits{lanes}) first[lane] = joined;
  hasClocks_ = true;
}

Order::Clock& Order::own(ClockRef& clock) const {
  if (!clock) {
    clock = new Clock(std::vector<uint32_t>(seen_.size()));
  } else if (clock.useCount() > 1) {
    clock = new Clock(clock->times);
  }
  return *clock;
}

void Order::join(ClockRef& into, const ClockRef& from) const {
  if (!from || from == into) return;
  if (!into || (into->times.size() <= from->times.size() &&
                std::equal(into->times.begin(), into->times.end(), from->times.begin(), std::less_equal()))) {
    into = from;
    return;
  }
  std::vector<uint32_t>& times = own(into).times;
  times.resize(std::max(times.size(), from->times.size()));
  for (size_t index = 0; index < from->times.size(); ++index) times[index] = std::max(times[index], from->times[index]);
}

void Order::stamp(ClockRef& clock, unsigned warp, uint32_t lanes, uint32_t time, uint32_t warpSynced) const {
  uint32_t* times = &own(clock).times[warp * kLanes];
  for (unsigned lane = 0; lane < kLanes; ++lane)
    times[lane] = std::max(times[lane], lanes >> lane & 1 ? time : warpSynced);
}

void Order::release(unsigned warp, uint32_t lanes, ClockRef& clock) {
  const Clock* previous = nullptr;
  for (const unsigned lane : Bits{lanes})
    if (const ClockRef& seen = seen_[warp * kLanes + lane]; std::exchange(previous, seen.get()) != seen.get())
      join(clock, seen);
  stamp(clock, warp, lanes, tick(), warpSynced_[warp]);
}

void Order::acquire(unsigned warp, uint32_t lanes, const ClockRef& clock) {
  ClockRef before = clock;
  ClockRef after = clock;
  for (const unsigned lane : Bits{lanes}) {
    ClockRef& seen = seen_[warp * kLanes + lane];
    if (seen != before) {
      after = before = seen;
      join(after, clock);
    }
    seen = after;
  }
  hasClocks_ = true;
}

void Order::releaseCopies(unsigned thread, ClockRef& clock) {
  std::vector<uint32_t>& times = own(clock).times;
  times.resize(2 * seen_.size());
  times[seen_.size() + thread] = tick();
  tracksCopies_ = true;
}

bool Order::hasLanded(Record copy, unsigned thread) const {
  const size_t index = seen_.size() + threadOf(copy);
  const auto knows = [&](const ClockRef& clock) {
    return clock && index < clock->times.size() && copy >> kTimeShift < clock->times[index];
  };
  return knows(seen_[thread]) || knows(beforeBarrier_);
}

void Order::fence(unsigned thread) {
  Fenced& fenced = fenced_[thread];
  if (fenced.found) acquire(thread / kLanes, 1U << thread % kLanes, fenced.found);
  fenced = {.seen = seen_[thread], .time = tick(), .warpSynced = warpSynced_[thread / kLanes]};
}

void Order::writeAtomically(unsigned thread, const void* address, bool releases) {
  const uint32_t lane = 1U << thread % kLanes;
  if (releases) return release(thread / kLanes, lane, published_[address]);
  const auto fenced = fenced_.find(thread);
  if (fenced == fenced_.end() || fenced->second.time == 0) return;
  ClockRef& clock = published_[address];
  join(clock, fenced->second.seen);
  stamp(clock, thread / kLanes, lane, fenced->second.time, fenced->second.warpSynced);
}

void Order::readAtomically(unsigned thread, const void* address, bool acquires) {
  const auto published = published_.find(address);
  if (published == published_.end()) return;
  if (acquires) return acquire(thread / kLanes, 1U << thread % kLanes, published->second);
  join(fenced_[thread].found, published->second);
}

}  // namespace warpsafe::rt
