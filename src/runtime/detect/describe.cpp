#include <llvm/Support/FormatVariadic.h>

#include "runtime/detect/findings.h"

namespace warpsafe::rt {
namespace {

using llvm::formatv;

std::string hex(uint64_t mask) { return formatv("{0:x8}", mask); }

const char* verbOf(Role role) {
  switch (role) {
    case Role::Load:
      return "reads";
    case Role::AtomicLoad:
      return "atomically reads";
    case Role::AtomicStore:
    case Role::AtomicUpdate:
      return "atomically updates";
    case Role::AsyncCopy:
      return "asynchronously copies to";
    default:
      return "writes";
  }
}

class Describer {
 public:
  explicit Describer(const Sighting& sighting)
      : fault(sighting.fault),
        grid(sighting.grid),
        site(grid.site(fault.site)),
        otherSite(grid.site(fault.otherSite)),
        one("thread " + spellRank(fault.thread, grid.blockSize)),
        other("thread " + spellRank(fault.otherThread, grid.blockSize)) {
    finding.count = fault.count;
    finding.cause = finding.primary.at = site.chain.empty() ? grid.kernel->at : site.chain.front();
    finding.witness.push_back(formatv("in block {0} of {1}<<<{2}, {3}>>>", spellRank(sighting.block, grid.gridSize),
                                      grid.kernel->name, spellShape(grid.gridSize), spellShape(grid.blockSize)));
  }

  Finding run() {
    switch (fault.kind) {
      case Fault::SkippedBarrier:
        skippedBarrier();
        break;
      case Fault::SkippedGridBarrier:
      case Fault::OtherGridBarrier:
        skippedGridBarrier();
        break;
      case Fault::NoSuchBarrier:
        noSuchBarrier();
        break;
      case Fault::BarrierIdInUse:
        barrierIdInUse();
        break;
      case Fault::WrongTotal:
        wrongTotal();
        break;
      case Fault::Deadlock:
        deadlock();
        break;
      case Fault::NotInMask:
        notInMask();
        break;
      case Fault::SkippedWarpCall:
        skippedWarpCall();
        break;
      case Fault::Maskless:
        maskless();
        break;
      case Fault::AbsentLane:
        absentLane();
        break;
      case Fault::WarpRace:
      case Fault::SharedRace:
      case Fault::SameValue:
      case Fault::DependentStore:
        race();
        break;
      case Fault::Unwritten:
      case Fault::Stale:
        unwritten();
        break;
      case Fault::OutOfBounds:
        badAccess();
        break;
      case Fault::Misaligned:
        misaligned();
        break;
      case Fault::LocalAtomic:
        localAtomic();
        break;
      case Fault::EarlyExit:
        earlyExit();
        break;
    }
    addCalls(site);
    return finding;
  }

 private:
  void say(Rule rule, std::string message, std::string label, std::string help) {
    finding.rule = rule;
    finding.message = std::move(message);
    finding.primary.text = std::move(label);
    finding.help = std::move(help);
  }

  void add(Label label) {
    if (!llvm::is_contained(finding.related, label)) finding.related.push_back(std::move(label));
  }

  void addCalls(const Site& to) {
    for (size_t index = 1; index < to.chain.size(); ++index) add({to.chain[index], "called from here"});
  }

  void relate(const Site& to, std::string text) {
    if (to.chain.empty()) return;
    add({to.chain.front(), std::move(text)});
    addCalls(to);
  }

  /// Labels the branch that parted the two threads, and says what became of the other.
  void showAbsence() {
    if (site.branch.line != 0) {
      finding.cause = site.branch;
      add({site.branch, "threads can part here"});
    }
    if (fault.otherSite == 0) return finding.witness.push_back(other + " runs to the end of the kernel without it");
    if (fault.otherSite == fault.site) return finding.witness.push_back(other + " gets here in a later iteration");
    const char* does = otherSite.role == Role::Exit ? " goes past it and returns" : " goes past it and waits";
    relate(otherSite, other + does + " here");
    finding.witness.push_back(other + does + " elsewhere");
  }

  void skippedBarrier() {
    say(Rule::DivergentBarrier, formatv("only {0} of {1} threads reach this barrier", fault.detail, fault.amount),
        one + " waits here",
        "keep every thread on the way to the barrier: guard the work with a flag, and leave loops on a block-wide "
        "vote such as __syncthreads_or");
    if (otherSite.role == Role::Exit) finding.level = Level::Warning;
    showAbsence();
  }

  void skippedGridBarrier() {
    const std::string block = "block " + spellRank(fault.otherThread, grid.gridSize);
    const bool hasLeft = fault.kind == Fault::SkippedGridBarrier;
    say(Rule::DivergentBarrier,
        hasLeft ? formatv("only {0} of {1} blocks reach this grid barrier", fault.detail, fault.amount).str()
                : "blocks disagree on reaching this grid barrier",
        one + " waits here",
        "keep every block on the way to the barrier: give loops the same bounds in all blocks, and guard the work");
    if (site.branch.line != 0) add({site.branch, "blocks can part here"});
    if (hasLeft) return finding.witness.push_back(block + " ends without it");
    if (fault.otherSite == fault.site) return finding.witness.push_back(block + " is here in another iteration");
    relate(otherSite, block + " waits here");
    if (!otherSite.chain.empty()) finding.cause = otherSite.chain.front();
  }

  void noSuchBarrier() {
    say(Rule::DivergentBarrier, formatv("there is no barrier {0}", fault.detail), one + " names it here",
        formatv("use an id from 0 to {0}; a GPU takes a larger one for one of those", kBarriers - 1));
  }

  void barrierIdInUse() {
    say(Rule::DivergentBarrier,
        formatv("groups of threads share barrier {0}, so the wrong warps can complete it", fault.detail),
        one + " arrives here",
        "give each group an id of its own, or make a warp wait for one use of the barrier to end before the next");
    relate(otherSite, other + " arrives here");
    finding.witness.push_back(
        formatv("{0} is meant for an earlier use, but nothing keeps {1} from arriving first", other, one));
  }

  void wrongTotal() {
    say(Rule::DivergentBarrier,
        formatv("this barrier waits for {0} threads, but {1} arrive with that count", fault.amount, fault.detail),
        one + " waits here", "give every arrival the same count: 32 for each warp that takes part");
    if (fault.otherThread != fault.thread) relate(otherSite, other + " is here");
  }

  void deadlock() {
    say(Rule::DivergentBarrier, "deadlock: threads wait here for a change that no thread can make", one + " spins here",
        "make the change before the wait that holds its writer back, or arrive at the barrier object as often as its "
        "count says");
    if (fault.otherThread != fault.thread) relate(otherSite, other + " waits here");
  }

  void notInMask() {
    say(Rule::WarpMask,
        formatv("lane {0} makes this call, but is not in its mask {1}", fault.thread % kLanes, hex(fault.detail)),
        one + " calls it", "name every calling lane in the mask");
  }

  void skippedWarpCall() {
    const unsigned lane = fault.otherThread % kLanes;
    if (fault.amount != 0) {
      return say(Rule::WarpMask,
                 formatv("lane {0} is in the mask {1}, but calls with the mask {2}", lane, hex(fault.detail),
                         hex(fault.amount)),
                 one + " waits here for " + other, "give all the lanes of a mask the same mask");
    }
    say(Rule::WarpMask, formatv("lane {0} is in the mask {1}, but does not make this call", lane, hex(fault.detail)),
        one + " waits here",
        "make the call in every lane of the mask, or take the mask from a __ballot_sync ahead of the branch");
    showAbsence();
  }

  void maskless() {
    say(Rule::WarpMask, "this warp call has no mask, and so does not exist from sm_70 on", one + " calls it",
        "call its _sync form, with a mask of the lanes that take part");
  }

  void absentLane() {
    say(Rule::WarpMask, formatv("a value shuffled from lane {0} is used, but that lane takes no part", fault.detail),
        formatv("lane {0} has left, is missing from the block or is outside the mask", fault.detail),
        "let every source lane take part with a neutral value, or ignore what comes from the others");
    relate(otherSite, one + " uses it here");
  }

  /// The number of the variable that the site indexes, or else of the one nearest to the fault; zero if there is none.
  uint32_t variableNumber() const {
    const auto distance = [&](uint32_t number) {
      const Span extent = grid.extentOf(number);
      return std::max<int64_t>({int64_t(extent.begin - fault.detail), int64_t(fault.detail + 1 - extent.end), 0});
    };
    const std::vector<uint32_t>& all = grid.kernel->variables;
    return site.variable != 0 || all.empty() ? site.variable : std::ranges::min(all, {}, distance);
  }

  std::string slot() const {
    const uint32_t number = variableNumber();
    if (number == 0) return formatv("byte {0} of shared memory", fault.detail);
    const SharedVariable* variable = &grid.variable(number);
    int64_t offset = fault.detail - grid.extentOf(number).begin;
    std::string text = variable->name;
    for (const int64_t stride : variable->strides) {
      const int64_t index = llvm::divideFloorSigned(offset, stride);
      text += formatv("[{0}]", index);
      offset -= index * stride;
    }
    return offset == 0 ? "`" + text + "`" : formatv("byte {0} of `{1}`", offset, text).str();
  }

  void race() {
    const std::string mine = one + " " + verbOf(site.role) + " it";
    if (fault.kind == Fault::SameValue) {
      say(Rule::SameValueWrite, "several threads store the same value to " + slot(), mine, "let one thread store it");
      finding.level = Level::Note;
    } else if (fault.kind == Fault::DependentStore) {
      say(Rule::SameValueWrite, "this store to " + slot() + " is computed from the load that it races with", mine,
          "the store cannot come first; put __syncwarp() ahead of it to say so");
      finding.level = Level::Note;
    } else if (fault.kind == Fault::WarpRace) {
      say(Rule::WarpRace, "lanes of one warp race on " + slot(), mine,
          "put __syncwarp() between the two accesses; lanes do not run in lockstep");
    } else {
      const bool copies = site.role == Role::AsyncCopy || otherSite.role == Role::AsyncCopy;
      say(Rule::SharedRace, "threads race on " + slot(), mine,
          copies ? "wait for the copy, and then pass a barrier, between the two accesses"
                 : "put __syncthreads() between the two accesses, or make both atomic");
    }
    relate(otherSite, other + " " + verbOf(otherSite.role) + " it");
    finding.witness.push_back(formatv("{0} {1} {2}, and nothing orders that after {3}, which {4} it", one,
                                      verbOf(site.role), slot(), other, verbOf(otherSite.role)));
  }

  void unwritten() {
    const bool stale = fault.kind == Fault::Stale;
    say(Rule::UninitShared, slot() + (stale ? " is used, but is stale" : " is used, but no thread has set it"),
        "read here",
        stale ? "keep the thread in the loop to do its stores, and mask its work with a flag"
              : "store a neutral value in every slot that is read, also from threads that have no work");
    relate(otherSite, one + " uses it here");
    relate(grid.site(fault.thirdSite), stale ? "its writer has returned, and the others have since repeated this store"
                                             : "this updates it, but gives it no first value");
    // Reads of one variable in one kernel have one cause if they are wrong in the same way.
    finding.cause = {formatv("{0}:{1}:{2}", grid.kernel->at.file, grid.variable(variableNumber()).name, stale),
                     grid.kernel->at.line};
  }

  std::string place() const {
    if (fault.isShared) {
      const uint32_t number = variableNumber();
      if (number == 0) return slot();
      const Span extent = grid.extentOf(number);
      return formatv("{0}, and `{1}` has {2} bytes", slot(), grid.variable(number).name, extent.end - extent.begin);
    }
    if (fault.isOnStandIn()) return "the host's address of a device variable; cudaGetSymbolAddress gives the device's";
    if (!fault.nearest || fault.nearest->kind == MemoryKind::StandIn)
      return fault.detail < 4096 ? "a null pointer" : "an address that no CUDA call allocated";
    const Span span = fault.nearest->span;
    return formatv("offset {0} of {1} allocation of {2} bytes", static_cast<int64_t>(fault.detail - span.begin),
                   fault.nearest->live ? "an" : "a freed", span.end - span.begin);
  }

  std::string access() const {
    const bool reads = site.role == Role::Load || site.role == Role::AtomicLoad;
    return formatv("this {0} of {1} bytes", reads ? "read" : "write", fault.amount);
  }

  void badAccess() {
    say(Rule::BadAccess,
        access() + (fault.isShared ? " is outside its shared buffer" : " is outside any live allocation"), "by " + one,
        "check the index against the size of the buffer");
    finding.witness.push_back(one + " " + verbOf(site.role) + " " + place());
  }

  void misaligned() {
    say(Rule::BadAccess, formatv("this access is not aligned to {0} bytes", site.alignment), "by " + one,
        "keep the address a multiple of the type's size, or access it through a narrower type");
    finding.witness.push_back(one + " " + verbOf(site.role) + " " + (fault.isShared ? slot() : place()));
  }

  void localAtomic() {
    say(Rule::BadAccess, "this atomic is on the thread's local memory", "by " + one,
        "atomics work on shared and global memory; update a local with plain code");
  }

  void earlyExit() {
    say(Rule::EarlyExit, "threads return ahead of a barrier or warp call that others reach", one + " returns here", "");
    finding.level = Level::Note;
    relate(otherSite, other + " goes on to here");
  }

  const Fault& fault;
  const Grid& grid;
  const Site& site;
  const Site& otherSite;
  const std::string one;
  const std::string other;
  Finding finding;
};

}  // namespace

Finding describe(const Sighting& sighting) { return Describer(sighting).run(); }

}  // namespace warpsafe::rt
