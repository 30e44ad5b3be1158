#include "lowering/fast_paths.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace warpsafe::lowering {
namespace {

using namespace llvm;
using rt::Cell;

constexpr uint64_t kWord = 4;
constexpr uint64_t kMaxInlineBytes = 16;
/// Beyond this many in one function, shadow checks cost more to compile than they are likely to save.
constexpr size_t kMaxInlineChecks = 400;

/// Builds a chain of tests ahead of a `kAccess` call, any of which falls back on that call.
class FastPath : public Builder {
 public:
  FastPath(CallInst& call, Frame& frame) : Builder(call.getContext()), call_(call), frame_(frame) {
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
    // The address may be anything, so nothing is added to it.
    require(CreateICmpULT(address(), end));
    require(CreateICmpULE(bytes(), CreateSub(end, address())));
    grant(CreateIntToPtr(address(), getPtrTy()));
  }

  /// Without `site`, it checks only the bounds.
  void shared(const rt::SharedVariable& variable, uint64_t size, const rt::Site* site) {
    const bool isDynamic = variable.offset == rt::kDynamic;
    const auto field = [&](size_t offset) { return bitsOf(frame_.ofBlock(getInt32Ty(), offset)); };
    Value* start = isDynamic ? field(offsetof(rt::Context, dynamicOffset)) : getInt64(variable.offset);
    Value* extent = isDynamic ? field(offsetof(rt::Context, dynamicBytes)) : getInt64(variable.bytes);
    // Rotating makes an offset that is not a whole word's a huge index.
    const uint64_t grain = site ? kWord : 1;
    Value* index =
        site ? CreateIntrinsic(Intrinsic::fshr, {getInt64Ty()}, {address(), address(), getInt64(Log2_64(kWord))})
             : address();
    Value* count = CreateAShr(CreateSub(extent, getInt64(size - grain)), Log2_64(grain));
    require(CreateICmpULT(index, CreateSelect(CreateIsNeg(count), getInt64(0), count)));
    if (site) {
      Value* cells = CreatePtrAdd(frame_.ofBlock(getPtrTy(), offsetof(rt::Context, cells)),
                                  CreateMul(CreateAdd(start, address()), getInt64(sizeof(Cell) / kWord)));
      const auto words =
          to_vector(map_range(seq(size / kWord), [&](uint64_t word) { return at(cells, word * sizeof(Cell)); }));
      site->role == rt::Role::Load ? read(words) : write(words);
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

  void requireOrdered(Value* earlier) {
    require(CreateICmpULT(earlier, time(offsetof(rt::Context, epochStart))),
            [&] { return CreateIsNull(change(earlier)); });
  }

  void read(ArrayRef<Value*> cells) {
    for (Value* cell : cells) {
      Value* written = load(getInt64Ty(), cell, offsetof(Cell, write));
      require(CreateICmpUGE(written, time(offsetof(rt::Context, blockStart))));
      requireOrdered(written);
    }
    for (Value* cell : cells) {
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
  }

  void write(ArrayRef<Value*> cells) {
    for (Value* cell : cells) {
      requireOrdered(load(getInt64Ty(), cell, offsetof(Cell, write)));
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
  BasicBlock* slow_;
  BasicBlock* join_;
};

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

void addFastPaths(Function& function, Frame& frame, const rt::Kernel* kernel, const rt::Program& program) {
  const std::vector<CallInst*> accesses = callsTo(function, kAccess);
  const bool inlineShadow = kernel && !kernel->partialOrder && accesses.size() <= kMaxInlineChecks;
  for (CallInst* call : reverse(accesses)) {
    call->removeFnAttr(Attribute::Memory);
    const rt::Site& site = program.sites[cast<ConstantInt>(call->getArgOperand(3))->getZExtValue()];
    const auto* bytes = dyn_cast<ConstantInt>(call->getArgOperand(2));
    const uint64_t size = bytes ? bytes->getZExtValue() : 0;
    const bool plain = site.role == rt::Role::Load || site.role == rt::Role::Store;
    const bool onlyBounds = kernel && kernel->isLibrary && size != 0;
    if (site.variable != 0 && !onlyBounds &&
        !(inlineShadow && plain && size != 0 && size % kWord == 0 && size <= kMaxInlineBytes))
      continue;
    takeFieldsAtOnce(*call);
    FastPath path(*call, frame);
    site.variable == 0 ? path.global(site)
                       : path.shared(program.variables[site.variable - 1], size, onlyBounds ? nullptr : &site);
  }
  const std::vector<CallInst*> uses = callsTo(function, kUse);
  for (CallInst* call : reverse(uses)) {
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
