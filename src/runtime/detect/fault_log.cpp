#include "runtime/detect/fault_log.h"

namespace warpsafe::rt {
namespace {

uint32_t wordOf(const Fault& fault) { return fault.detail / kWord; }

}  // namespace

void FaultLog::start(const Grid& grid, uint64_t block) {
  const std::scoped_lock lock(mutex_);
  grid_ = &grid;
  block_ = block;
  raced_.clear();
  flags_.clear();
  derailed_ = false;
}

void FaultLog::insert(Faults& faults, const Fault& fault) {
  // Unwritten words are kept apart, since a race may yet explain some of them and not others.
  const auto [known, fresh] =
      faults.try_emplace(fault.key() | (fault.kind == Fault::Unwritten ? wordOf(fault) : 0), fault);
  if (!fresh) known->second.count += fault.count;
}

bool FaultLog::isRaceOnFlag(const Fault& fault) const {
  const auto suitsFlag = [&](uint32_t site) { return grid_->site(site).isVolatile || grid_->site(site).isAtomic(); };
  return (fault.isRace() || fault.isHarmlessRace()) && suitsFlag(fault.site) && suitsFlag(fault.otherSite) &&
         flags_.contains(wordOf(fault));
}

void FaultLog::add(const Fault& fault) {
  if (isRaceOnFlag(fault)) return;
  const std::scoped_lock lock(mutex_);
  if (fault.isBadAccess()) return insert(settled_, fault);
  if (fault.isRace()) raced_.insert(wordOf(fault));
  if (!derailed_ && !grid_->site(fault.site).chain.empty()) insert(sinceBarrier_, fault);
}

void FaultLog::addFlag(uint32_t offset) {
  const uint32_t word = offset / kWord;
  if (!flags_.insert(word).second) return;
  const std::scoped_lock lock(mutex_);
  for (Faults* faults : {&settled_, &sinceBarrier_})
    faults->remove_if([&](const Faults::value_type& entry) {
      const bool isOnFlag = isRaceOnFlag(entry.second);
      if (isOnFlag) raced_.erase(word);
      return isOnFlag;
    });
}

void FaultLog::derail(const Fault& fault) {
  const Site& site = grid_->site(fault.site);
  if (site.chain.empty() || std::exchange(derailed_, true)) return;
  const std::scoped_lock lock(mutex_);
  const auto steers = [&](const Faults::value_type& entry) {
    const Fault& earlier = entry.second;
    return !earlier.isHarmlessRace() && (grid_->site(earlier.site).steers || grid_->site(earlier.otherSite).steers);
  };
  // Threads that skip a barrier run on unordered, and so race before their absence shows.
  const bool ordersMemory = site.role != Role::Sync || site.sync <= SyncKind::SyncWarp;
  sinceBarrier_.remove_if([&](const Faults::value_type& entry) {
    const Fault::Kind kind = entry.second.kind;
    return kind == Fault::AbsentLane || (ordersMemory && kind != Fault::Maskless && !steers(entry));
  });
  passBarrier();
  const bool hasOwnCause = site.perThread || (fault.kind == Fault::NotInMask && site.branch.file.empty());
  if (hasOwnCause || llvm::none_of(settled_, steers)) insert(settled_, fault);
}

void FaultLog::passBarrier() {
  if (sinceBarrier_.empty()) return;
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, fault] : sinceBarrier_) insert(settled_, fault);
  sinceBarrier_.clear();
}

std::vector<Sighting> FaultLog::sightings() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Sighting> all;
  for (const Faults* faults : {&settled_, &sinceBarrier_})
    for (const auto& [key, fault] : *faults)
      // A read that came ahead of the store that it races with found nothing. That is the race, and no second fault.
      if (fault.kind != Fault::Unwritten || !raced_.contains(wordOf(fault))) all.push_back({fault, *grid_, block_});
  return all;
}

void FaultLog::clear() {
  const std::scoped_lock lock(mutex_);
  settled_.clear();
  sinceBarrier_.clear();
}

}  // namespace warpsafe::rt
