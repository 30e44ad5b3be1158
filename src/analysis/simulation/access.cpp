#include "analysis/simulation/access.h"

#include <llvm/IR/IntrinsicInst.h>

#include <numeric>

namespace warpsafe {
namespace {

class Placer {
 public:
  Placer(BlockState& state, const MemoryOp& op, std::vector<SharedAccess>& found)
      : state_(state), objects_(state.model.objects), op_(op), found_(found) {}

  void place(SharedAccess access, Term address, unsigned depth = 0) {
    constexpr unsigned kMaxChoices = 3;
    Terms& terms = state_.terms;
    if (access.guard.isFalse()) return;
    if (address.isConstant()) return placeIn(objectAt(address.offset), access, address, depth > 0);
    if (const Terms::Node& node = terms.node(address); node.op == Op::Select && depth < kMaxChoices) {
      const Term guard = access.guard;
      for (unsigned side = 0; side < 2; ++side) {
        access.guard = terms.both(guard, node.operands[0].plus(side));
        place(access, node.operands[1 + side].plus(address.offset), depth + 1);
      }
      return;
    }
    const Term guard = access.guard;
    for (const unsigned object : objects_.targets(op_.pointer)) {
      // Where the pointer may lead elsewhere too, whether it leads here is unknown.
      access.guard = objects_.targets(op_.pointer).size() == 1 ? guard : terms.both(guard, terms.symbol(1));
      placeIn(object, access, address, depth > 0);
    }
  }

 private:
  /// A wild index may lead into the window of another object than the pointer can.
  unsigned objectAt(uint64_t address) const {
    const llvm::ArrayRef<unsigned> targets = objects_.targets(op_.pointer);
    const unsigned object = objects_.objectAt(address);
    return llvm::is_contained(targets, object) ? object : targets.front();
  }

  /// `isChosen` says that the address is only one arm of a choice.
  void noteOverrun(const SharedAccess& access, Term size, bool isChosen) {
    Terms& terms = state_.terms;
    const Term isOutside = terms.either(terms.binary(Op::ULt, size, access.size),
                                        terms.binary(Op::ULt, size.plus(-uint64_t{access.size}), access.offset));
    if (isOutside.isFalse()) return;
    const Subject subject = subjectOf(state_.model, access.object);
    if (!bounding_) bounding_ = state_.model.indexSources->of(*access.instruction);
    // No data can excuse a thread whose row is outside already. Trials only confirm what a proof has seen of that.
    const bool isBeyondData = !bounding_->ofLimits().data && (state_.isTrial() || (isOutside.isTrue() && !isChosen));
    if (bounding_->isUpToData() && !isBeyondData) {
      state_.outcome.trustsData.insert(subject);
      return;
    }
    const Term when = terms.both(access.guard, isOutside);
    if (when.isFalse()) return;
    state_.outcome.strays |= when.isTrue() && !bounding_->ofAll().data;
    std::vector<Term>& unguarded = state_.outcome.overruns[access.instruction].unguarded;
    if (unguarded.empty() || unguarded.back() != isOutside) unguarded.push_back(isOutside);
    state_.outcome.add({.fault = Fault::Overrun,
                        .subject = subject,
                        .at = access.instruction,
                        .thread = access.thread,
                        .partner = access.thread,
                        .detail = static_cast<uint64_t>(access.offset.signedOffset()),
                        .bufferBytes = static_cast<uint32_t>(size.offset),
                        .when = when});
  }

  void placeIn(unsigned object, SharedAccess access, Term address, bool isChosen) {
    if (!state_.focus.buffers.contains(object) || state_.givenUp.contains(object) || access.size == 0) return;
    const Objects::Object& buffer = objects_[object];
    access.object = object;
    access.offset = state_.terms.resize(address.plus(-buffer.address), 32);
    const Term bytes = state_.sizeOf(buffer);
    noteOverrun(access, bytes, isChosen);
    // The other checks see only what is inside.
    const uint64_t size = bytes.isConstant() ? std::min(bytes.offset, buffer.size) : buffer.size;
    if (access.size > size) return;
    uint64_t least = access.offset.offset, greatest = least;
    if (!access.offset.isConstant()) {
      const llvm::ConstantRange inside(llvm::APInt(32, 0), llvm::APInt(32, size - access.size + 1));
      const llvm::ConstantRange range =
          state_.terms.range(access.offset).intersectWith(inside, llvm::ConstantRange::Unsigned);
      if (range.isEmptySet()) return;
      least = range.getUnsignedMin().getZExtValue();
      greatest = std::min(range.getUnsignedMax().getZExtValue(), size - access.size);
    }
    if (greatest + access.size > size) {
      if (access.writes && !access.guard.isTrue() && !state_.isTrial() && !state_.ruledOut && state_.isUnrolling)
        state_.ruledOut = access.guard;
      return;
    }
    access.begin = least;
    access.end = greatest + access.size;
    found_.push_back(access);
  }

  BlockState& state_;
  const Objects& objects_;
  const MemoryOp& op_;
  std::vector<SharedAccess>& found_;
  std::optional<Bounding> bounding_;
};

}  // namespace

std::vector<SharedAccess> sharedAccesses(BlockState& state, const llvm::Instruction& instruction, const MemoryOp& op,
                                         const Group& group) {
  Terms& terms = state.terms;
  std::vector<SharedAccess> found;
  found.reserve(group.size());
  Placer placer(state, op, found);
  const Register& pointer = state[op.pointer];
  const bool isAtomic = op.atomic || state.model.isFlagAccess(instruction);
  for (const auto& [thread, guard] : group) {
    const unsigned lane = thread % kWarpSize;
    if (op.rows && lane >= op.rows) continue;
    Term address = terms.given(guard, pointer[thread]);
    if (op.stride)
      address = terms.add(
          address, terms.binary(Op::Mul, terms.resize(state[op.stride][thread], address.width), lane * op.elementSize));
    const Term size = op.length ? state[op.length][thread] : Term::of(64, op.size);
    if (!size.isConstant()) {
      for (const unsigned object : state.model.objects.targets(op.pointer))
        if (state.focus.buffers.contains(object))
          state.outcome.doubt(subjectOf(state.model, object), "the length of a copy is not known");
      continue;
    }
    placer.place({.instruction = &instruction,
                  .guard = guard,
                  .size = static_cast<uint32_t>(size.offset),
                  .thread = static_cast<uint16_t>(thread),
                  .reads = op.reads,
                  .writes = op.writes,
                  .atomic = isAtomic,
                  .async = op.async,
                  .collective = op.rows != 0},
                 address);
  }
  return found;
}

const llvm::Value* contentOf(const KernelModel& model, const llvm::Instruction& instruction, const MemoryOp& op) {
  const bool isBulk = op.writes && (op.async || llvm::isa<llvm::MemIntrinsic>(instruction));
  return isBulk && !model.objects.mayPointTo(instruction.getOperand(1), Objects::Space::Local)
             ? instruction.getOperand(1)
             : op.stored;
}

unsigned granuleOf(const KernelModel& model, const Slice& slice) {
  uint64_t granule = 4;
  for (const llvm::BasicBlock* block : model.flow.blocks()) {
    for (const llvm::Instruction* step : slice.steps(block)) {
      for (const MemoryOp& op : memoryOpsOf(*step)) {
        if (!slice.watches(op.pointer)) continue;
        granule = std::gcd(granule, op.length ? 1 : op.size);
        if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(step))
          granule = std::gcd(granule, llvm::getLoadStoreAlignment(step).value());
        if (const auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(step))
          granule = std::gcd(granule, bulk->getParamAlign(op.reads).valueOrOne().value());
      }
    }
  }
  return granule;
}

}  // namespace warpsafe
