#include "runtime/detect/shadow.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/MathExtras.h>

#include <cstring>

namespace warpsafe::rt {
namespace {

constexpr Record kLastStart = Record{1} << 62;

/// For a half, a float or a double.
bool isNan(const std::byte* number, uint32_t bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, number, bytes);
  const uint64_t infinity = bytes == 2 ? 0x7c00 : (bytes == 4 ? 0x7f80'0000 : 0x7ff0'0000'0000'0000);
  return (bits & llvm::maskTrailingOnes<uint64_t>(8 * bytes - 1)) > infinity;
}

}  // namespace

void Shadow::startBlock(const Grid& grid) {
  grid_ = &grid;
  for (const uint32_t cell : attended_) cells_[cell].write = 0;
  attended_.clear();
  leavers_ = 0;
  hasOrphans_ = false;
  const uint32_t words = llvm::divideCeil(grid.sharedExtent(), kWord);
  if (words <= words_ && context_.now < kLastStart) return;
  words_ = std::max(words, words_);
  cells_.assign(words_ * (1 + kWord), {});
  details_.resize(cells_.size());
  atomics_.assign(cells_.size(), {});
  context_.fineCells = &cells_[words_];
  context_.atomics = atomics_.data();
  context_.cells = cells_.data();
  context_.now = 0;
}

Shadow::Detail& Shadow::attend(uint32_t cell) {
  Detail& detail = details_[cell];
  if (detailOf(cell)) return detail;
  // A long block may attend to the same cells again and again.
  if (attended_.size() > 2 * cells_.size()) {
    llvm::sort(attended_);
    attended_.erase(llvm::unique(attended_), attended_.end());
  }
  attended_.push_back(cell);
  cells_[cell].write |= kAttention;
  detail = {.others = std::move(detail.others)};
  detail.others.clear();
  atomics_[cell] = {};
  return detail;
}

void Shadow::split(uint32_t word) {
  const Detail* detail = detailOf(word);
  for (uint32_t cell = words_ + word * kWord; cell < words_ + (word + 1) * kWord; ++cell) {
    cells_[cell].write = 0;
    if (detail) {
      attend(cell) = *detail;
      atomics_[cell] = atomics_[word];
    }
    cells_[cell] = cells_[word];
  }
  attend(word).split = true;
  atomics_[word].write = 0;
}

template <class Visit>
void Shadow::forEachUnit(const Access& access, Visit visit) {
  const uint32_t end = access.offset + access.bytes;
  if (const uint32_t grain = grid_->variable(access.variable).grain; grain < kWord) {
    const uint32_t start = grid_->extentOf(access.variable).begin;
    for (uint32_t index = (access.offset - start) >> (grain - 1); start + index * grain < end; ++index)
      visit({words_ + start + index, start + index * grain, grain});
    return;
  }
  for (uint32_t offset = access.offset; offset < end;) {
    const uint32_t word = offset / kWord;
    const bool isSplit = detailOf(word) && details_[word].split;
    const bool whole = !isSplit && offset % kWord == 0 && end - offset >= kWord;
    if (!whole && !isSplit) split(word);
    const Unit unit{whole ? word : words_ + offset, offset, whole ? kWord : 1};
    visit(unit);
    offset += unit.bytes;
  }
}

void Shadow::report(const Unit& unit, const Access& access, Record earlier, bool isSameValue) {
  const bool isCopy = grid_->site(siteOf(earlier)).role == Role::AsyncCopy && isCopying(unit.cell);
  const bool oneWarp = threadOf(earlier) / kLanes == access.thread / kLanes && !isCopy;
  Fault::Kind kind = oneWarp ? Fault::WarpRace : Fault::SharedRace;
  if (isSameValue) {
    kind = Fault::SameValue;
  } else if (oneWarp && relays_.feeds(earlier, grid_->site(access.site), access.thread)) {
    kind = Fault::DependentStore;
  }
  log_.add({.kind = kind,
            .site = access.site,
            .otherSite = siteOf(earlier),
            .thread = access.thread,
            .otherThread = threadOf(earlier),
            .detail = unit.offset});
}

inline void Shadow::remember(Trail& trail, uint32_t cell, Record record) {
  const Record latest = std::exchange(trail[0], record);
  const Record change = (latest ^ record) & kThreadBits;
  if (change == 0) return;
  const Record displaced = std::exchange(trail[change < kLanes ? 1 : 2], latest);
  if (!grid_->kernel->partialOrder || order_.precedes(displaced, threadOf(record))) return;

  std::vector<Record>& others = attend(cell).others;
  if (!others.empty() && others.back() < context_.epochStart) others.clear();
  if (others.size() >= 2 * kMaxBlockThreads) {
    std::ranges::sort(others, {}, [](Record each) { return std::pair(threadOf(each), ~each); });
    others.erase(std::ranges::unique(others, {}, threadOf).begin(), others.end());
    std::ranges::sort(others);
  }
  others.push_back(displaced);
}

inline bool Shadow::isWriteOver(uint32_t cell, unsigned thread) const {
  const Record write = cells_[cell].write & ~kAttention;
  return isCopying(cell) ? order_.hasLanded(write, thread) : order_.precedes(write, thread);
}

inline void Shadow::checkRead(const Unit& unit, const Access& access, bool isAtomic) {
  if (grid_->site(access.site).polls) log_.addFlag(unit.offset);
  if (!isWriteOver(unit.cell, access.thread)) report(unit, access, cells_[unit.cell].write & ~kAttention);
  if (!detailOf(unit.cell)) return;
  atomics_[unit.cell].write = 0;
  if (isAtomic || atomics_[unit.cell].reads[0] < context_.epochStart) return;
  for (const Record atomic : othersOf(unit.cell))
    if (grid_->site(siteOf(atomic)).writesAtomically() && !order_.precedes(atomic, access.thread))
      report(unit, access, atomic);
}

bool Shadow::isWritten(uint32_t cell) const {
  return (cells_[cell].write & ~kAttention) >= context_.blockStart || (detailOf(cell) && atomics_[cell].reads[0] != 0);
}

inline Origin Shadow::originAt(const Unit& unit, const Access& access) {
  const Detail* detail = detailOf(unit.cell);
  if (detail && detail->passedOn) return detail->passedOn;
  if (detail && detail->stale)
    return originOf(Provenance::Stale, access.site, unit.offset, siteOf(cells_[unit.cell].write));
  if (detail && detail->garbageSince)
    return originOf(Provenance::Unwritten, access.site, unit.offset, detail->garbageSince);
  if (isWritten(unit.cell)) return 0;
  std::memset(context_.shared + unit.offset, 0, unit.bytes);
  return originOf(Provenance::Unwritten, access.site, unit.offset);
}

Origin Shadow::read(const Access& access) {
  Origin origin = ~Origin{0};
  forEachUnit(access, [&](const Unit& unit) {
    checkRead(unit, access, false);
    origin = std::min(origin, originAt(unit, access));
    remember(cells_[unit.cell].reads, unit.cell, recordOf(access));
  });
  // Padding follows a field, and never starts a pair of words.
  if (origin && grid_->site(access.site).mayBePadding && access.offset % (2 * kWord) != 0) {
    Access before = access;
    --before.offset;
    before.bytes = 1;
    forEachUnit(before, [&](const Unit& unit) { origin = isWritten(unit.cell) ? 0 : origin; });
  }
  return origin;
}

bool Shadow::holdsAlready(const Unit& unit, const Access& access, uint64_t value) const {
  const Site& site = grid_->site(access.site);
  const uint32_t skipped = unit.offset - access.offset;
  if (unit.offset < access.offset || skipped % unit.bytes != 0) return false;
  const auto stored = [&](uint32_t offset) {
    return site.valueIsSource ? std::bit_cast<const std::byte*>(value) + offset
                              : reinterpret_cast<const std::byte*>(&value) + offset % sizeof value;
  };
  const std::byte* held = context_.shared + access.offset;
  if (std::memcmp(stored(skipped), held + skipped, unit.bytes) == 0) return true;
  if (site.floatBytes == 0) return false;
  // All NaNs are one value: a GPU's arithmetic gives one, where the CPU's keeps an operand's payload.
  for (uint32_t start = llvm::alignDown(skipped, site.floatBytes); start < skipped + unit.bytes;
       start += site.floatBytes)
    if (std::memcmp(stored(start), held + start, site.floatBytes) != 0 &&
        !(isNan(stored(start), site.floatBytes) && isNan(held + start, site.floatBytes)))
      return false;
  return true;
}

inline void Shadow::writeUnit(const Unit& unit, const Access& access, uint64_t value) {
  Cell& cell = cells_[unit.cell];
  const Detail* detail = detailOf(unit.cell);
  const auto isSameValue = [&](Record earlier) {
    return !(earlier & kSuperseded) && grid_->site(siteOf(earlier)).role == Role::Store &&
           grid_->site(access.site).role == Role::Store && holdsAlready(unit, access, value);
  };
  const auto check = [&](Record earlier) {
    if (!order_.precedes(earlier, access.thread)) report(unit, access, earlier, isSameValue(earlier));
  };

  const Record write = cell.write & ~kAttention;
  const bool overtakes = !isWriteOver(unit.cell, access.thread);
  if (overtakes) report(unit, access, write, isSameValue(write));
  for (const Record read : cell.reads) check(read);
  if (detail) {
    llvm::for_each(othersOf(unit.cell), check);
    atomics_[unit.cell].write = 0;
  }
  // A store of the same value is harmless so far, but races with the next one that differs.
  if (overtakes && isSameValue(write)) {
    // It cannot stand in for a superseded store, which other warps must still find.
    if (cell.reads[0] & kSuperseded && cell.reads[2] < context_.epochStart) cell.reads[2] = cell.reads[0];
    remember(cell.reads, unit.cell, write);
  }
  // One that its thread overwrites still races with a store of the new value.
  const bool hasReadSince =
      threadOf(cell.reads[0]) == access.thread && cell.reads[0] >> kTimeShift >= write >> kTimeShift;
  if (write >= context_.epochStart && threadOf(write) == access.thread && !hasReadSince && !isSameValue(write))
    remember(cell.reads, unit.cell, write | kSuperseded);
  cell.write = recordOf(access);
}

void Shadow::write(const Access& access, uint64_t value) {
  forEachUnit(access, [&](const Unit& unit) { writeUnit(unit, access, value); });
}

Origin Shadow::accessAtomically(const Access& access) {
  const Role role = grid_->site(access.site).role;
  Origin origin = ~Origin{0};
  forEachUnit(access, [&](const Unit& unit) {
    checkRead(unit, access, true);
    const Origin found = originAt(unit, access);
    origin = std::min(origin, found);
    if (role == Role::AtomicLoad) return remember(cells_[unit.cell].reads, unit.cell, recordOf(access));

    Detail& detail = attend(unit.cell);
    const auto check = [&](Record read) {
      if (!order_.precedes(read, access.thread) && !grid_->site(siteOf(read)).isAtomic()) report(unit, access, read);
    };
    if (const Trail& reads = cells_[unit.cell].reads; reads[0] >= context_.epochStart)
      llvm::for_each(llvm::concat<const Record>(reads, std::as_const(detail.others)), check);
    detail.garbageSince = found && role == Role::AtomicUpdate ? access.site : 0;
    detail.stale = false;
    if (role == Role::AtomicStore) detail.passedOn = 0;
    remember(atomics_[unit.cell].reads, unit.cell, recordOf(access));
    const Cell& cell = cells_[unit.cell];
    if (!detail.garbageSince && !detail.copying &&
        std::max(cell.write & ~kAttention, cell.reads[0]) < context_.epochStart)
      atomics_[unit.cell].write = context_.epochStart;
  });
  return origin;
}

void Shadow::passOn(const Access& access, Origin origin) {
  forEachUnit(access, [&](const Unit& unit) {
    attend(unit.cell).passedOn = origin;
    // An atomic that gives the slot a new value must not go unseen.
    atomics_[unit.cell].write = 0;
  });
}

Record Shadow::startCopy(const Access& access) {
  forEachUnit(access, [&](const Unit& unit) {
    writeUnit(unit, access, 0);
    attend(unit.cell).copying = true;
  });
  return recordOf(access);
}

void Shadow::finishCopy(const Access& access, Record start) {
  forEachUnit(access, [&](const Unit& unit) {
    if (isCopying(unit.cell) && cells_[unit.cell].write == (start | kAttention))
      cells_[unit.cell].write = recordOf(access);
  });
}

void Shadow::markStale(unsigned leavers, llvm::function_ref<bool(unsigned)> hasLeft) {
  if (std::exchange(leavers_, leavers) == leavers && !hasOrphans_) return;
  llvm::SmallDenseSet<uint32_t> repeated;
  llvm::SmallVector<uint32_t> orphans;
  hasOrphans_ = false;
  const auto sort = [&](const Unit& unit) {
    const Record write = cells_[unit.cell].write & ~kAttention;
    const Detail* detail = detailOf(unit.cell);
    if (write < context_.blockStart || (detail && (detail->stale || atomics_[unit.cell].reads[0] != 0))) return;
    if (hasLeft(threadOf(write))) {
      hasOrphans_ = true;
      if (write < context_.epochStart) orphans.push_back(unit.cell);
    } else if (write >= context_.epochStart) {
      repeated.insert(siteOf(write));
    }
  };
  for (const uint32_t variable : grid_->kernel->variables) {
    const Span extent = grid_->extentOf(variable);
    forEachUnit({.offset = uint32_t(extent.begin), .bytes = uint32_t(extent.end - extent.begin), .variable = variable},
                sort);
  }
  for (const uint32_t cell : orphans)
    if (repeated.contains(siteOf(cells_[cell].write))) attend(cell).stale = true;
}

}  // namespace warpsafe::rt
