// Shuffles, votes, matches, reductions and `__syncwarp`.
#include "runtime/exec/block.h"

namespace warpsafe::rt {
namespace {

uint32_t reduce(SyncKind kind, uint32_t a, uint32_t b) {
  switch (kind) {
    case SyncKind::ReduceMin:
      return std::min<int32_t>(a, b);
    case SyncKind::ReduceMax:
      return std::max<int32_t>(a, b);
    case SyncKind::ReduceUMin:
      return std::min(a, b);
    case SyncKind::ReduceUMax:
      return std::max(a, b);
    case SyncKind::ReduceAnd:
      return a & b;
    case SyncKind::ReduceOr:
      return a | b;
    case SyncKind::ReduceXor:
      return a ^ b;
    default:
      return a + b;
  }
}

/// That of a result to which all of `lanes` contribute.
Origin originOfAll(const Parcel* given, uint32_t lanes) {
  Origin origin = 0;
  // There is seldom any, which a loop with no branch finds faster.
  for (unsigned lane = 0; lane < kLanes; ++lane) origin |= given[lane].origin;
  if (std::exchange(origin, 0) == 0) return 0;
  for (const unsigned lane : Bits{lanes}) origin = std::max(origin, given[lane].origin);
  return origin;
}

}  // namespace

uint32_t Block::partners(const Warp& warp, const Thread& caller) {
  return lanesWhere(warp, warp.calling, [&](const Thread& each) {
    return each.mask == caller.mask && (positions_.same(each, caller) ||
                                        (siteOf(each).sync == siteOf(caller).sync && positions_.abreast(each, caller)));
  });
}

void Block::tryWarpCalls(Warp& warp) {
  for (uint32_t rest = warp.calling; rest != 0;) {
    const Thread& caller = thread(warp, lowest(rest));
    const uint32_t group = partners(warp, caller);
    const uint32_t missing = caller.mask & warp.present & ~group;
    rest &= ~group;
    if (const uint32_t strangers = group & ~caller.mask) {
      const Thread& stranger = thread(warp, lowest(strangers));
      log.derail({.kind = Fault::NotInMask, .site = stranger.site, .thread = stranger.rank, .detail = stranger.mask});
      completeWarpCall(warp, group);
    } else if ((missing & ~warp.left) == 0) {
      const uint32_t skipped = skippers(warp, missing, caller);
      skipped != 0 ? forceWarpCall(warp, caller, skipped) : completeWarpCall(warp, group);
    }
  }
}

void Block::forceWarpCall(Warp& warp, const Thread& caller, uint32_t missing) {
  const Thread& other = thread(warp, lowest(missing));
  log.derail({Fault::SkippedWarpCall, caller.site, other.site, caller.rank, other.rank, caller.mask,
              positions_.same(caller, other) ? other.mask : 0});
  completeWarpCall(warp, partners(warp, caller));
}

void Block::completeWarpCall(Warp& warp, uint32_t lanes) {
  warp.calling &= ~lanes;
  warp.ready |= lanes;
  const Thread& first = thread(warp, lowest(lanes));
  const SyncKind kind = siteOf(first).sync;
  const Parcel* in = &given[warp.index * kLanes];
  Parcel* out = &received[warp.index * kLanes];
  if (siteOf(first).relays) relays.add(warp.index, lanes, first.site, order.tick(), in);
  const uint64_t firstValue = in[lowest(lanes)].value;
  const auto lanesHolding = [&](uint64_t value) {
    uint32_t holding = 0;
    for (unsigned lane = 0; lane < kLanes; ++lane) holding |= uint32_t{in[lane].value == value} << lane;
    return holding & lanes;
  };
  uint32_t result = 0;
  using enum SyncKind;
  switch (kind) {
    case SyncWarp:
      return order.syncWarp(warp.index, lanes | (first.mask & warp.left), (lanes | warp.left) == warp.present);
    case ShuffleIndex:
    case ShuffleUp:
    case ShuffleDown:
    case ShuffleXor:
      if (lanes == ~0U && first.mask == lanes) return void(std::copy_n(in, kLanes, out));
      for (const unsigned lane : Bits{lanes}) {
        out[lane] = in[lane];
        thread(warp, lane).mask = lanes;
      }
      return;
    case MatchAny: {
      const Origin origin = originOfAll(in, lanes);
      for (uint32_t rest = lanes; rest != 0; rest &= ~result) {
        result = lanesHolding(in[lowest(rest)].value);
        for (const unsigned lane : Bits{result}) out[lane] = {result, origin};
      }
      return;
    }
    case MatchAll:
      result = lanesHolding(firstValue) == lanes ? lanes : 0;
      break;
    case VoteAll:
      result = lanesHolding(1) == lanes;
      break;
    case VoteAny:
      result = lanesHolding(1) != 0;
      break;
    case VoteUniform:
      result = lanesHolding(firstValue) == lanes;
      break;
    case Ballot:
      result = lanesHolding(1);
      break;
    case Elect:
      result = lowest(lanes);
      break;
    default:
      result = firstValue;
      for (const unsigned lane : Bits{lanes & (lanes - 1)}) result = reduce(kind, result, in[lane].value);
  }
  const Parcel outcome{result, originOfAll(in, lanes)};
  for (const unsigned lane : Bits{lanes}) out[lane] = outcome;
}

}  // namespace warpsafe::rt
