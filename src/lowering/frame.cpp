#include "lowering/frame.h"

namespace warpsafe::lowering {

using namespace llvm;

Frame Frame::ask(Function& function) {
  Builder builder(&function.getEntryBlock().front());
  CallInst* context = builder.call("warpsafeContext", builder.getPtrTy(), {});
  context->setOnlyReadsMemory();
  context->addFnAttr(Attribute::WillReturn);
  auto* thread = cast<Instruction>(builder.load(builder.getPtrTy(), context, offsetof(rt::Context, current)));
  return {context, thread, cast<Instruction>(builder.load(builder.getInt32Ty(), thread, offsetof(rt::Thread, rank))),
          thread};
}

Value* Frame::ofBlock(Type* type, size_t offset) {
  Value*& field = fields_[offset];
  if (!field) field = Builder(blockSetup_).load(type, context_, offset);
  return field;
}

Value* Frame::record() {
  if (record_) return record_;
  Builder builder(rank_->getNextNode());
  return record_ = builder.CreateOr(ofBlock(builder.getInt64Ty(), offsetof(rt::Context, now)), builder.bitsOf(rank_));
}

void Frame::announceThread(Function& function) {
  for (CallInst* call : gather<CallInst>(function))
    if (!calleeName(*call).starts_with("llvm.")) Builder(call).store(thread_, context_, offsetof(rt::Context, current));
}

void Frame::bind(Function& function) {
  for (CallInst* call : callsTo(function, "warpsafe.")) {
    const StringRef name = calleeName(*call);
    if (name == kContext || name == kThread) {
      replace(*call, name == kContext ? context_ : thread_);
      continue;
    }
    const size_t offset = cast<ConstantInt>(call->getArgOperand(0))->getZExtValue();
    if (name != kOfThread || offset == offsetof(rt::Thread, rank)) {
      replace(*call, name == kOfThread ? rank_ : ofBlock(call->getType(), offset));
      continue;
    }
    // Loading it anew at each use is cheaper than keeping it across a wait.
    SmallDenseMap<Instruction*, Value*> loads;
    for (Use& use : make_early_inc_range(call->uses())) {
      auto* user = cast<Instruction>(use.getUser());
      if (auto* phi = dyn_cast<PHINode>(user)) user = phi->getIncomingBlock(use)->getTerminator();
      Value*& load = loads[user];
      if (!load) load = Builder(user).load(call->getType(), thread_, offset);
      use.set(load);
    }
    call->eraseFromParent();
  }
}

}  // namespace warpsafe::lowering
