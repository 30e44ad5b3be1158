#include "lowering/waits.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "kernel/exits.h"
#include "kernel/memory_op.h"
#include "kernel/sync_op.h"

namespace warpsafe::lowering {
namespace {

using namespace llvm;
using rt::Role;
using rt::Thread;

bool seesOtherThreads(const Instruction& each) {
  if (each.use_empty()) return false;
  const auto* call = dyn_cast<CallInst>(&each);
  if (!call) return each.isAtomic() || each.isVolatile();
  const Function* callee = call->getCalledFunction();
  return !callee || !callee->isDeclaration() || callee->getName().contains(".mbarrier.");
}

bool exitDependsOnMemory(const Loop& loop) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  SmallSetVector<const Instruction*, 16> slice;
  for (const BasicBlock* block : exiting) slice.insert(block->getTerminator());
  for (size_t index = 0; index < slice.size(); ++index) {
    const Instruction* each = slice[index];
    // A flag that is set under a branch may depend on anything.
    if (each->mayReadFromMemory() || (isa<PHINode>(each) && each->getParent() != loop.getHeader())) return true;
    for (const Value* operand : each->operands())
      if (isa<Instruction>(operand) && loop.contains(cast<Instruction>(operand)))
        slice.insert(cast<Instruction>(operand));
  }
  return exiting.empty() || any_of(loop.blocks(), [](const BasicBlock* block) { return isExit(*block); });
}

bool mayPoll(const Loop& loop) {
  const auto holds = [&](auto test) {
    return any_of(loop.blocks(), [&](const BasicBlock* block) { return any_of(*block, test); });
  };
  // A loop that changes nothing can only be waiting, even if it does so with plain loads.
  const bool idle =
      loop.getHeader()->phis().empty() && !holds([](const Instruction& each) { return each.mayWriteToMemory(); });
  return idle || (holds(seesOtherThreads) && exitDependsOnMemory(loop));
}

size_t tripsAt(size_t depth) { return offsetof(Thread, trips) + depth * sizeof(uint32_t); }

/// The lane that a shuffle reads, and whether that is within its segment.
std::pair<Value*, Value*> sourceOf(const SyncOp& op, Builder& builder) {
  Value* lane = builder.lane();
  Value* distance = builder.CreateAnd(op.lane, rt::kLanes - 1);
  Value* segment = builder.CreateAnd(builder.CreateLShr(op.clamp, 8), rt::kLanes - 1);
  const auto withinSegment = [&](Value* place) {
    return builder.CreateOr(builder.CreateAnd(lane, segment), builder.CreateAnd(place, builder.CreateNot(segment)));
  };
  Value* edge = withinSegment(builder.CreateAnd(op.clamp, rt::kLanes - 1));
  Value* source = nullptr;
  switch (op.kind) {
    case SyncKind::ShuffleUp:
      source = builder.CreateSub(lane, distance);
      break;
    case SyncKind::ShuffleDown:
      source = builder.CreateAdd(lane, distance);
      break;
    case SyncKind::ShuffleXor:
      source = builder.CreateXor(lane, distance);
      break;
    default:
      source = withinSegment(distance);
  }
  Value* inRange =
      op.kind == SyncKind::ShuffleUp ? builder.CreateICmpSGE(source, edge) : builder.CreateICmpSLE(source, edge);
  return {builder.CreateSelect(inRange, source, lane), inRange};
}

/// Lets the runtime see the iteration of each loop, and returns a hash of them all.
Value* showTrips(Builder& builder, ArrayRef<Value*> counters) {
  Value* hash = builder.getInt64(0);
  uint64_t factor = 1;
  for (const auto [level, counter] : enumerate(counters)) {
    Value* trips = builder.CreateLoad(builder.getInt32Ty(), counter);
    builder.store(trips, builder.thread(), tripsAt(level));
    hash = builder.CreateAdd(builder.CreateMul(builder.bitsOf(trips), builder.getInt64(factor *= 0x9e3779b97f4a7c15)),
                             hash);
  }
  return hash;
}

CallInst* wait(Builder& builder, uint32_t site, ArrayRef<Value*> counters, Value* mask) {
  Value* key = builder.CreateAdd(showTrips(builder, counters),
                                 builder.CreateOr(builder.CreateShl(builder.bitsOf(mask), 32), site));
  CallInst* waiting = builder.call(kWait, builder.getVoidTy(), {builder.getInt32(site), key});
  // Reading them back spares the frame a second copy.
  for (const auto [level, counter] : enumerate(counters))
    builder.CreateStore(builder.load(builder.getInt32Ty(), builder.thread(), tripsAt(level)), counter);
  return waiting;
}

/// The parcel of a lane of this warp, or with none of this thread.
Value* parcel(Builder& builder, size_t array, Value* lane = nullptr) {
  Value* rank = builder.ofThread(offsetof(Thread, rank));
  if (lane) rank = builder.CreateOr(builder.CreateAnd(rank, -rt::kLanes), lane);
  return builder.CreatePtrAdd(builder.at(builder.context(), array),
                              builder.CreateMul(builder.bitsOf(rank), builder.getInt64(sizeof(rt::Parcel))));
}

/// `Thread::mask` for a barrier. An id or a count that is too large stays too large.
Value* idAndCountOf(const SyncOp& op, Builder& builder) {
  const auto field = [&](Value* value) {
    return builder.CreateBinaryIntrinsic(Intrinsic::umin, value, builder.getInt32((1U << rt::kCountShift) - 1));
  };
  return op.count ? builder.CreateOr(field(op.id), builder.CreateShl(field(op.count), rt::kCountShift)) : field(op.id);
}

/// Hands in the thread's value with its origin, and returns the store of the value.
StoreInst* contribute(const SyncOp& op, const rt::Site& site, Builder& builder, Taint& taint) {
  Value* given = parcel(builder, offsetof(rt::Context, given));
  Value* bits = builder.bitsOf(op.value);
  if (site.relays && op.isShuffle())
    bits = builder.CreateOr(bits, builder.CreateShl(builder.bitsOf(sourceOf(op, builder).first), rt::kSourceShift));
  taint.carry(op.value, builder.store(builder.getInt64(0), given, offsetof(rt::Parcel, origin)));
  return builder.store(bits, given, offsetof(rt::Parcel, value));
}

void synchronize(const Stop& stop, const rt::Site& site, ArrayRef<Value*> counters, Taint& taint) {
  const SyncOp op = *syncOpOf(*stop.at);
  Builder builder(stop.at);
  Value* self = builder.thread();
  Value* mask = op.mask ? op.mask : builder.getInt32(0);
  if (op.isBarrier()) mask = idAndCountOf(op, builder);
  builder.store(mask, self, offsetof(Thread, mask));
  StoreInst* given = op.value ? contribute(op, site, builder, taint) : nullptr;
  CallInst* waiting = wait(builder, stop.site, counters, mask);
  for (Value* operand : {mask, op.lane})
    if (operand) taint.addUse(operand, *waiting);

  Type* type = stop.at->getType();
  if (type->isVoidTy()) return replace(*stop.at, nullptr);
  Type* first = type->isStructTy() ? type->getStructElementType(0) : type;
  auto [source, inRange] = op.isShuffle() ? sourceOf(op, builder) : std::pair<Value*, Value*>();
  Value* received = parcel(builder, offsetof(rt::Context, received), source);
  Value* word = builder.load(builder.getInt32Ty(), received, offsetof(rt::Parcel, value));
  if (source) {
    Value* lanes = builder.load(builder.getInt32Ty(), self, offsetof(Thread, mask));
    Value* takesPart = builder.CreateTrunc(builder.CreateLShr(lanes, source), builder.getInt1Ty());
    Value* absent = builder.CreateOr(builder.bitsOf(source), rt::originOf(rt::Provenance::AbsentLane, stop.site, 0));
    Value* origin = builder.CreateSelect(
        takesPart, builder.load(builder.getInt64Ty(), received, offsetof(rt::Parcel, origin)), absent);
    word = builder.CreateSelect(takesPart, word, builder.getInt32(0));
    taint.addSource(word, origin);
  } else if (given) {
    taint.addEcho(given, word, builder.load(builder.getInt64Ty(), received, offsetof(rt::Parcel, origin)));
  }
  Value* result = builder.CreateTruncOrBitCast(word, first);
  if (!type->isStructTy()) return replace(*stop.at, result);
  if (!inRange)
    inRange = op.kind == SyncKind::Elect ? builder.CreateICmpEQ(word, builder.lane()) : builder.CreateIsNotNull(word);
  // The predicate is sound whatever the value is, so the two must not share an origin.
  for (User* user : make_early_inc_range(stop.at->users()))
    if (auto* field = dyn_cast<ExtractValueInst>(user))
      replace(*field, field->getIndices().front() == 0 ? result : inRange);
  replace(*stop.at,
          builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(type), result, 0), inRange, 1));
}

void poll(const Stop& stop, ArrayRef<Value*> counters) {
  Builder builder(stop.at);
  constexpr size_t kField = offsetof(rt::Context, patience);
  Value* left = builder.CreateSub(builder.load(builder.getInt32Ty(), builder.context(), kField), builder.getInt32(1));
  builder.store(left, builder.context(), kField);
  builder.seldomIf(builder.CreateIsNeg(left));
  builder.store(builder.getInt32(rt::kPatience), builder.context(), kField);
  wait(builder, stop.site, counters, builder.getInt32(0));
}

void leave(const Stop& stop, ArrayRef<Value*> counters) {
  Builder builder(stop.at);
  showTrips(builder, counters);
  builder.call(kLeave, builder.getVoidTy(), {builder.getInt32(stop.site), builder.getInt64(rt::kMaxSites + stop.site)});
  if (stop.site == 0) return;
  Instruction* ghost = stop.at->getNextNode();
  ghost->getSuccessor(0)->removePredecessor(ghost->getParent(), /*KeepOneInputPHIs=*/true);
  builder.CreateRetVoid();
  ghost->eraseFromParent();
  stop.at->eraseFromParent();
}

}  // namespace

bool synchronizesInPart(Function& function) {
  return any_of(instructions(function), [](const Instruction& each) {
    const std::optional<SyncOp> op = syncOpOf(each);
    if (!op || op->kind != SyncKind::SyncWarp) return op && op->count;
    return !isa<ConstantInt>(op->mask) || !cast<ConstantInt>(op->mask)->isMinusOne();
  });
}

std::vector<const Loop*> loopsOf(Function& function, const Flow& flow) {
  std::vector<const Loop*> loops;
  for (const BasicBlock& block : function)
    if (flow.isHeader(&block)) loops.push_back(flow.loopOf(&block));
  return loops;
}

Instruction& backEdgeOf(const Loop& loop) {
  Instruction& edge = *loop.getLoopLatch()->getTerminator();
  if (loop.getLoopID() && loop.getStartLoc()) edge.setDebugLoc(loop.getStartLoc());
  return edge;
}

std::vector<Stop> findStops(Function& kernel, const Flow& flow, const Steering& steering, Tables& tables) {
  std::vector<Stop> stops;
  for (BasicBlock& block : kernel) {
    for (Instruction& each : block) {
      const std::optional<SyncOp> op = syncOpOf(each);
      if (!op) continue;
      rt::Site site{.role = Role::Sync, .sync = op->kind, .perThread = op->mask && steering.isPerThread(op->mask)};
      if (const Instruction* branch = steering.decidingBranch(&block)) {
        site.branch = tables.sources.locate(*branch).value_or(Location{});
        site.perThread |= steering.isPerThread(branch);
      }
      stops.push_back({&each, tables.addSite(each, site)});
    }
    Instruction* last = block.getTerminator();
    if (isa<ReturnInst>(last)) stops.push_back({last, 0});
    if (isExit(block)) stops.push_back({last->getPrevNode(), tables.addSite(*last, {.role = Role::Exit})});
  }
  for (const Loop* loop : loopsOf(kernel, flow))
    if (mayPoll(*loop))
      stops.push_back({&backEdgeOf(*loop), tables.addSite(backEdgeOf(*loop), {.role = Role::Poll, .perThread = true})});
  return stops;
}

std::vector<Value*> locateStops(Function& kernel, ArrayRef<Stop> stops, const Flow& flow, rt::Kernel& described,
                                Tables& tables) {
  DenseMap<const BasicBlock*, uint32_t> nodes;
  for (const BasicBlock& block : kernel) nodes.try_emplace(&block, nodes.size());
  for (const BasicBlock& block : kernel) {
    std::vector<uint32_t>& next = described.successors.emplace_back();
    if (!isExit(block))
      append_range(next, map_range(successors(&block), [&](const BasicBlock* to) { return nodes[to]; }));
  }

  SetVector<const Loop*> counted;
  for (const Stop& stop : stops)
    if (!is_contained({Role::Exit, Role::Poll}, tables.program.sites[stop.site].role))
      for (const Loop* loop = flow.loopOf(stop.at->getParent()); loop; loop = loop->getParentLoop())
        if (loop->getLoopDepth() <= rt::kMaxLoopDepth) counted.insert(loop);
  for (const Stop& stop : stops) {
    if (stop.site == 0) continue;
    rt::Site& site = tables.program.sites[stop.site];
    site.node = nodes[stop.at->getParent()];
    for (const Loop* loop = flow.loopOf(stop.at->getParent()); loop; loop = loop->getParentLoop())
      if (counted.contains(loop)) site.loops.insert(site.loops.begin(), nodes[loop->getHeader()]);
  }
  std::vector<Value*> counters;
  for (const Loop* loop : counted) {
    Builder builder(&kernel.getEntryBlock().front());
    while (counters.size() < loop->getLoopDepth()) counters.push_back(builder.CreateAlloca(builder.getInt32Ty()));
    Value* counter = counters[loop->getLoopDepth() - 1];
    builder.SetInsertPoint(loop->getLoopPreheader()->getTerminator());
    builder.CreateStore(builder.getInt32(0), counter);
    builder.SetInsertPoint(loop->getHeader()->getFirstInsertionPt());
    builder.CreateStore(builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), counter), builder.getInt32(1)),
                        counter);
  }
  described.localsOffset = tripsAt(counters.size());
  return counters;
}

void instrumentStops(ArrayRef<Stop> stops, ArrayRef<Value*> counters, Taint& taint, const Tables& tables) {
  for (const Stop& stop : stops) {
    const rt::Site& site = tables.program.sites[stop.site];
    const ArrayRef<Value*> around = counters.take_front(site.loops.size());
    if (site.role == Role::Sync) {
      synchronize(stop, site, around, taint);
    } else if (site.role == Role::Poll) {
      poll(stop, around);
    } else if (site.role == Role::Exit) {
      leave(stop, around);
    } else {
      Builder builder(stop.at);
      wait(builder, stop.site, around, builder.getInt32(0));
    }
  }
}

}  // namespace warpsafe::lowering
