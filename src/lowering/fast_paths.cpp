#include "lowering/fast_paths.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace warpsafe::lowering {
namespace {

using namespace llvm;
using rt::Cell;

constexpr uint64_t kMaxInlineCells = 4;
/// Beyond this many in one function, shadow checks cost more to compile than they are likely to save.
constexpr size_t kMaxInlineChecks = 400;

/// Builds a chain of tests ahead of a `kAccess` call, any of which falls back on that call.
class FastPath : public Builder {
 public:
  FastPath(CallInst& call, Frame& frame, bool inRankOrder)
      : Builder(call.getContext()), call_(call), frame_(frame), inRankOrder_(inRankOrder) {
    BasicBlock* head = call.getParent();
    slow_ = head->splitBasicBlock(&call, "slow");
    join_ = slow_->splitBasicBlock(call.getNextNode(), "checked");
    head->getTerminator()->eraseFromParent();
    SetInsertPoint(head);
  }

  void global(const rt::Site& site) {
    const size_t span = offsetof(rt::Context, spans) + site.slot * sizeof(rt::Span);
    require(CreateICmpUGE(address(), load(getInt64Ty(), frame_.context(), span + offsetof(rt::Span, begin))));
    Value* end = load(getInt64Ty(), frame_.context(), span + offsetof(rt::Span, end));
    requireAligned(site.alignment);
    if (const auto* size = dyn_cast<ConstantInt>(bytes()); size && size->equalsInt(site.alignment)) {
      // The address of its last byte cannot wrap round, since it is aligned to its size.
      require(CreateICmpULT(CreateAdd(address(), getInt64(site.alignment - 1)), end));
    } else {
      // The address may be anything, so nothing is added to it.
      require(CreateICmpULT(address(), end));
      require(CreateICmpULE(bytes(), CreateSub(end, address())));
    }
    grant(CreateIntToPtr(address(), getPtrTy()));
  }

  /// Without `site`, it checks only the bounds and the alignment.
  void shared(const rt::SharedVariable& variable, uint64_t size, uint32_t alignment, const rt::Site* site) {
    const bool isDynamic = variable.offset == rt::kDynamic;
    const auto field = [&](size_t offset) { return bitsOf(frame_.ofBlock(getInt32Ty(), offset)); };
    Value* start = isDynamic ? field(offsetof(rt::Context, dynamicOffset)) : getInt64(variable.offset);
    Value* extent = isDynamic ? field(offsetof(rt::Context, dynamicBytes)) : getInt64(variable.bytes);
    // Rotating makes an offset that is not a whole grain's a huge index.
    const uint64_t grain = site ? variable.grain : 1;
    Value* index = CreateIntrinsic(Intrinsic::fshr, {getInt64Ty()}, {address(), address(), getInt64(Log2_64(grain))});
    Value* count = CreateAShr(CreateSub(extent, getInt64(size - grain)), Log2_64(grain));
    require(CreateICmpULT(index, CreateSelect(CreateIsNeg(count), getInt64(0), count)));
    if (alignment > grain) requireAligned(alignment);
    if (site) {
      const bool plain = site->role == rt::Role::Load || site->role == rt::Role::Store;
      const size_t array = grain < rt::kWord ? offsetof(rt::Context, fineCells)
                                             : (plain ? offsetof(rt::Context, cells) : offsetof(rt::Context, atomics));
      Value* first = CreateAdd(CreateMul(start, getInt64(sizeof(Cell) / (grain < rt::kWord ? 1 : grain))),
                               CreateMul(address(), getInt64(sizeof(Cell) / grain)));
      first = CreatePtrAdd(frame_.ofBlock(getPtrTy(), array), first);
      const auto cells =
          to_vector(map_range(seq(size / grain), [&](uint64_t each) { return at(first, each * sizeof(Cell)); }));
      !plain ? update(cells) : (site->role == rt::Role::Load ? read(cells) : write(cells));
    }
    grant(CreatePtrAdd(frame_.ofBlock(getPtrTy(), offsetof(rt::Context, shared)), CreateAdd(start, address())));
  }

 private:
  Value* address() const { return call_.getArgOperand(1); }
  Value* bytes() const { return call_.getArgOperand(2); }
  Value* time(size_t offset) { return frame_.ofBlock(getInt64Ty(), offset); }
  Value* record() { return CreateOr(frame_.record(), CreateShl(bitsOf(call_.getArgOperand(3)), rt::kSiteShift)); }
  Value* change(Value* earlier) { return CreateAnd(CreateXor(earlier, frame_.record()), rt::kThreadBits); }
  Value* readAt(Value* cell, size_t index) {
    return load(getInt64Ty(), cell, offsetof(Cell, reads) + index * sizeof(rt::Record));
  }

  BasicBlock* addBlock() { return BasicBlock::Create(getContext(), "fast", slow_->getParent(), slow_); }

  /// `otherwise` makes a second test, which is tried if the first fails.
  void require(Value* condition, function_ref<Value*()> otherwise = nullptr) {
    BasicBlock* second = otherwise ? addBlock() : slow_;
    BasicBlock* passed = addBlock();
    MDNode* likely = MDBuilder(getContext()).createLikelyBranchWeights();
    CreateCondBr(condition, passed, second, otherwise ? MDBuilder(getContext()).createBranchWeights(4, 1) : likely);
    if (otherwise) {
      SetInsertPoint(second);
      CreateCondBr(otherwise(), passed, slow_, likely);
    }
    SetInsertPoint(passed);
  }

  void requireAligned(uint32_t alignment) {
    if (alignment > 1) require(CreateIsNull(CreateAnd(address(), alignment - 1)));
  }

  void requireOrdered(Value* earlier) {
    require(CreateICmpULT(earlier, time(offsetof(rt::Context, epochStart))),
            [&] { return CreateIsNull(change(earlier)); });
  }

  void read(ArrayRef<Value*> cells) {
    for (Value* cell : cells) {
      Value* written = load(getInt64Ty(), cell, offsetof(Cell, write));
      Value* start = time(offsetof(rt::Context, blockStart));
      require(CreateICmpULT(CreateSub(written, start), time(offsetof(rt::Context, epochAge))),
              [&] { return CreateAnd(CreateICmpUGE(written, start), CreateIsNull(change(written))); });
    }
    for (Value* cell : cells) inRankOrder_ ? noteFirstRead(cell) : noteRead(cell);
  }

  /// Where threads run in the order of their ranks, a write that races with any read races with the first.
  void noteFirstRead(Value* cell) {
    BasicBlock* first = addBlock();
    BasicBlock* done = addBlock();
    CreateCondBr(CreateICmpULT(readAt(cell, 0), time(offsetof(rt::Context, epochStart))), first, done,
                 MDBuilder(getContext()).createBranchWeights(1, 4));
    SetInsertPoint(first);
    store(record(), cell, offsetof(Cell, reads));
    CreateBr(done);
    SetInsertPoint(done);
  }

  void noteRead(Value* cell) {
    Value* latest = readAt(cell, 0);
    Value* differs = change(latest);
    BasicBlock* moves = addBlock();
    BasicBlock* done = addBlock();
    CreateCondBr(CreateIsNull(differs), done, moves);
    SetInsertPoint(moves);
    // Branches, since a store whose address waits for a load holds up every later load.
    const std::array<BasicBlock*, 2> places{addBlock(), addBlock()};
    CreateCondBr(CreateICmpULT(differs, getInt64(rt::kLanes)), places[0], places[1]);
    for (const auto [index, place] : enumerate(places)) {
      SetInsertPoint(place);
      store(latest, cell, offsetof(Cell, reads) + (index + 1) * sizeof(rt::Record));
      CreateBr(done);
    }
    SetInsertPoint(done);
    store(record(), cell, offsetof(Cell, reads));
  }

  void update(ArrayRef<Value*> cells) {
    for (Value* cell : cells)
      require(CreateICmpEQ(load(getInt64Ty(), cell, offsetof(Cell, write)), time(offsetof(rt::Context, epochStart))));
    // Atomics tend to go to scattered slots, where branches could not be predicted.
    for (Value* cell : cells) {
      Value* latest = readAt(cell, 0);
      Value* differs = change(latest);
      const std::array<Value*, 2> moves{CreateICmpULT(CreateSub(differs, getInt64(1)), getInt64(rt::kLanes - 1)),
                                        CreateICmpUGE(differs, getInt64(rt::kLanes))};
      for (const auto [index, move] : enumerate(moves)) {
        auto* kept = cast<Instruction>(CreateSelect(move, latest, readAt(cell, index + 1)));
        kept->setMetadata(LLVMContext::MD_unpredictable, MDBuilder(getContext()).createUnpredictable());
        store(kept, cell, offsetof(Cell, reads) + (index + 1) * sizeof(rt::Record));
      }
      store(record(), cell, offsetof(Cell, reads));
    }
  }

  void write(ArrayRef<Value*> cells) {
    for (Value* cell : cells) {
      // A thread's own recent store may be forgotten only if it has a read here, which races with as much.
      Value* written = load(getInt64Ty(), cell, offsetof(Cell, write));
      Value* start = time(offsetof(rt::Context, epochStart));
      require(CreateICmpULT(written, start),
              [&] { return CreateAnd(CreateIsNull(change(written)), CreateICmpUGE(readAt(cell, 0), start)); });
      requireOrdered(readAt(cell, 0));
      for (const size_t index : {1, 2})
        require(CreateICmpULT(readAt(cell, index), time(offsetof(rt::Context, epochStart))));
    }
    for (Value* cell : cells) store(record(), cell, offsetof(Cell, write));
  }

  void grant(Value* place) {
    BasicBlock* fast = GetInsertBlock();
    CreateBr(join_);
    for (User* user : make_early_inc_range(call_.users())) {
      auto* field = cast<ExtractValueInst>(user);
      field->moveBefore(slow_->getTerminator()->getIterator());
      SetInsertPoint(join_->begin());
      PHINode* merged = CreatePHI(field->getType(), 2);
      field->replaceAllUsesWith(merged);
      merged->addIncoming(field->getType()->isPointerTy() ? place : getInt64(0), fast);
      merged->addIncoming(field, slow_);
    }
  }

  CallInst& call_;
  Frame& frame_;
  bool inRankOrder_;
  BasicBlock* slow_;
  BasicBlock* join_;
};

bool fitsInline(rt::Role role, uint64_t size, uint64_t grain) {
  const bool updates = (role == rt::Role::AtomicUpdate || role == rt::Role::AtomicStore) && grain == rt::kWord;
  return (updates || role == rt::Role::Load || role == rt::Role::Store) && size != 0 && size % grain == 0 &&
         size <= kMaxInlineCells * grain;
}

/// Makes every use of a call's result one of two fields taken right after it.
void takeFieldsAtOnce(CallInst& call) {
  const SmallVector<Use*> uses(make_pointer_range(call.uses()));
  Builder builder(call.getNextNode());
  const std::array<Value*, 2> fields{builder.CreateExtractValue(&call, 0), builder.CreateExtractValue(&call, 1)};
  Value* whole = nullptr;
  for (Use* use : uses) {
    if (auto* field = dyn_cast<ExtractValueInst>(use->getUser())) {
      field->replaceAllUsesWith(fields[field->getIndices().front()]);
      continue;
    }
    if (!whole)
      whole = builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(call.getType()), fields[0], 0),
                                        fields[1], 1);
    use->set(whole);
  }
}

}  // namespace

void addFastPaths(Function& function, Frame& frame, const rt::Kernel* kernel, bool inRankOrder, const Tables& tables) {
  const std::vector<CallInst*> accesses = callsTo(function, kAccess);
  const bool inlineShadow = kernel && !kernel->partialOrder && accesses.size() <= kMaxInlineChecks;
  for (CallInst* call : reverse(accesses)) {
    call->removeFnAttr(Attribute::Memory);
    const rt::Site& site = tables.siteOf(*call);
    const rt::SharedVariable* variable = site.variable != 0 ? &tables.program.variables[site.variable - 1] : nullptr;
    const auto* bytes = dyn_cast<ConstantInt>(call->getArgOperand(2));
    const uint64_t size = bytes ? bytes->getZExtValue() : 0;
    const bool onlyBounds = kernel && kernel->isLibrary && size != 0;
    if (variable && !onlyBounds && !(inlineShadow && !site.polls && fitsInline(site.role, size, variable->grain)))
      continue;
    takeFieldsAtOnce(*call);
    FastPath path(*call, frame, inRankOrder);
    !variable ? path.global(site) : path.shared(*variable, size, site.alignment, onlyBounds ? nullptr : &site);
  }
  const std::vector<CallInst*> uses = callsTo(function, kUse);
  for (CallInst* call : reverse(uses)) {
    call->removeFnAttr(Attribute::Memory);
    Builder builder(call);
    builder.seldomIf(builder.CreateIsNotNull(call->getArgOperand(1)));
    call->moveBefore(builder.GetInsertPoint());
  }
  for (Instruction* each :
       gather(function, [](Instruction& each) { return getAtomicSyncScopeID(&each) == SyncScope::SingleThread; })) {
    if (auto* update = dyn_cast<AtomicRMWInst>(each))
      lowerAtomicRMWInst(update);
    else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(each))
      lowerAtomicCmpXchgInst(exchange);
  }
}

}  // namespace warpsafe::lowering
