#include "lowering/alignment.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include <bit>

#include "kernel/memory_op.h"

namespace warpsafe::lowering {
namespace {

using namespace llvm;

constexpr uint64_t kWidestAccess = 16;

/// Neighbours that may be merged: they have one block, opcode and base address.
using Run = std::tuple<const BasicBlock*, unsigned, const Value*>;

std::pair<Run, int64_t> placeOf(const Instruction& access) {
  int64_t offset = 0;
  const Value* base =
      GetPointerBaseWithConstantOffset(getLoadStorePointerOperand(&access), offset, access.getDataLayout());
  return {{access.getParent(), access.getOpcode(), base}, offset};
}

uint32_t widthOf(Align promised, uint64_t bytes) {
  return std::max<uint64_t>(1, std::min({promised.value(), std::bit_floor(bytes), kWidestAccess}));
}

bool isPlain(const Instruction& each) {
  return isa<LoadInst, StoreInst>(each) && !each.isVolatile() && !each.isAtomic();
}

}  // namespace

Alignments findAlignments(ArrayRef<Instruction*> instructions) {
  DenseMap<std::pair<Run, int64_t>, uint64_t> pieces;
  for (const Instruction* each : instructions)
    if (isPlain(*each)) pieces[placeOf(*each)] = memoryOpsOf(*each).front().size;

  Alignments alignments;
  for (const Instruction* each : instructions) {
    if (isa<LoadInst, StoreInst>(each)) {
      uint64_t bytes = memoryOpsOf(*each).front().size;
      if (isPlain(*each) && bytes < getLoadStoreAlignment(each).value())
        for (const auto [run, offset] = placeOf(*each); bytes < kWidestAccess;) {
          const uint64_t next = pieces.lookup({run, offset + bytes});
          if (next == 0) break;
          bytes += next;
        }
      alignments[&each->getOperandUse(isa<StoreInst>(each) ? 1 : 0)] = widthOf(getLoadStoreAlignment(each), bytes);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(each)) {
      alignments[&each->getOperandUse(0)] = memoryOpsOf(*each).front().size;
    } else if (const auto* copy = dyn_cast<MemTransferInst>(each); copy && isa<ConstantInt>(copy->getLength())) {
      const uint64_t bytes = cast<ConstantInt>(copy->getLength())->getZExtValue();
      alignments[&copy->getRawDestUse()] = widthOf(copy->getDestAlign().valueOrOne(), bytes);
      alignments[&copy->getRawSourceUse()] = widthOf(copy->getSourceAlign().valueOrOne(), bytes);
    }
  }
  return alignments;
}

}  // namespace warpsafe::lowering
