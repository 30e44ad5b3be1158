#include "kernel/memory_op.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/Regex.h>

#include "kernel/libdevice.h"
#include "kernel/ptx/effects.h"
#include "kernel/ptx/inline_ptx.h"
#include "kernel/sync_op.h"

namespace warpsafe {
namespace {

using llvm::StringRef;

/// The rest of the name, if the instruction calls an NVVM intrinsic whose name starts so.
std::optional<StringRef> nvvm(const llvm::Instruction& instruction, StringRef start) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  StringRef name = call ? call->getCalledOperand()->getName() : "";
  return name.consume_front("llvm.nvvm.") && name.consume_front(start) ? std::optional(name) : std::nullopt;
}

StringRef asmText(const llvm::CallBase& call) {
  const auto* code = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
  return code ? code->getAsmString().trim() : "";
}

bool isSingleStatement(StringRef text) { return text.count(';') == 1; }

unsigned number(StringRef digits) {
  unsigned value = 0;
  digits.getAsInteger(10, value);
  return value;
}

std::optional<MemoryOp> matrixOp(const llvm::CallBase& call) {
  if (const StringRef text = asmText(call);
      text.starts_with("ldmatrix") && isSingleStatement(text) && text.contains(".b16") && !text.contains('+'))
    return MemoryOp{.pointer = call.getArgOperand(call.arg_size() - 1),
                    .size = 16,
                    .reads = true,
                    .rows = text.contains(".x4")   ? 32U
                            : text.contains(".x2") ? 16U
                                                   : 8U};
  const std::optional<StringRef> name = nvvm(call, "wmma.");
  static const llvm::Regex kForm(
      R"(^m([0-9]+)n([0-9]+)k([0-9]+)\.(load|store)\.([abcd])\.(row|col)\.stride\.[a-z]+(8|16|32|64))");
  llvm::SmallVector<StringRef, 8> parts;
  if (!name || !kForm.match(*name, &parts)) return std::nullopt;
  unsigned rows = number(parts[parts[5] == "b" ? 3 : 1]), columns = number(parts[parts[5] == "a" ? 3 : 2]);
  if (parts[6] == "col") std::swap(rows, columns);
  const unsigned elementSize = number(parts[7]) / 8;
  return MemoryOp{.pointer = call.getArgOperand(0),
                  .size = columns * elementSize,
                  .reads = parts[4] == "load",
                  .writes = parts[4] == "store",
                  .rows = rows,
                  .stride = call.getArgOperand(call.arg_size() - 1),
                  .elementSize = elementSize};
}

uint64_t sizeOf(const llvm::Instruction& instruction, const llvm::Value* value) {
  return instruction.getDataLayout().getTypeStoreSize(value->getType());
}

llvm::SmallVector<MemoryOp, 2> callOps(const llvm::CallBase& call) {
  if (const auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(bulk->getLength());
    const MemoryOp write{.pointer = bulk->getRawDest(),
                         .size = size ? size->getZExtValue() : 0,
                         .length = size ? nullptr : bulk->getLength(),
                         .writes = true};
    const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(bulk);
    if (!copy) return {write};
    return {{.pointer = copy->getRawSource(), .size = write.size, .length = write.length, .reads = true}, write};
  }
  for (const StringRef form : {"cp.async.ca.shared.global.", "cp.async.cg.shared.global."})
    if (const auto size = nvvm(call, form))
      return {
          {.pointer = call.getArgOperand(0), .size = number(size->split('.').first), .writes = true, .async = true}};
  if (const auto action = nvvm(call, "mbarrier.");
      action && call.arg_size() > 0 && call.getArgOperand(0)->getType()->isPointerTy()) {
    const bool initializes = action->starts_with("init");
    return {
        {.pointer = call.getArgOperand(0), .size = 8, .reads = !initializes, .writes = true, .atomic = !initializes}};
  }
  if (const std::optional<MemoryOp> matrix = matrixOp(call)) return {*matrix};
  return {};
}

}  // namespace

llvm::SmallVector<MemoryOp, 2> memoryOpsOf(const llvm::Instruction& instruction) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return {
        {.pointer = load->getPointerOperand(), .size = sizeOf(*load, load), .reads = true, .atomic = load->isAtomic()}};
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return {{.pointer = store->getPointerOperand(),
             .size = sizeOf(*store, store->getValueOperand()),
             .stored = store->getValueOperand(),
             .writes = true,
             .atomic = store->isAtomic()}};
  if (const auto* swap = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
      swap && swap->getOperation() == llvm::AtomicRMWInst::Xchg && swap->use_empty())
    return {{.pointer = swap->getPointerOperand(),
             .size = sizeOf(*swap, swap),
             .stored = swap->getValOperand(),
             .writes = true,
             .atomic = true}};
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
    return {{.pointer = instruction.getOperand(0),
             .size = sizeOf(instruction, instruction.getOperand(1)),
             .reads = true,
             .writes = true,
             .atomic = true}};
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) return callOps(*call);
  return {};
}

bool isPure(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (!call)
    return !instruction.mayReadOrWriteMemory() && !instruction.isTerminator() && !llvm::isa<llvm::PHINode>(instruction);
  if (call->isInlineAsm()) return ptx::onlyComputes(asmText(*call));
  const llvm::Function* callee = call->getCalledFunction();
  if (!callee) return false;
  if (isLibdevice(*callee))
    return llvm::none_of(call->args(), [](const llvm::Use& each) { return each->getType()->isPointerTy(); });
  if (nvvm(*call, "read.ptx.sreg.envreg")) return true;
  // `mapa` gives an address in another block, which no access of this one would be compared with.
  return callee->isIntrinsic() && callee->doesNotAccessMemory() && !callee->isConvergent() && !call->arg_empty() &&
         !nvvm(*call, "wmma") && !nvvm(*call, "mma") && !nvvm(*call, "mapa");
}

std::optional<std::string> describeOpaqueCall(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (!call || isPure(*call) || syncOpOf(*call) || !memoryOpsOf(*call).empty()) return std::nullopt;
  if (call->isInlineAsm()) return "unknown PTX `" + unknownMnemonic(*call) + "`";
  const llvm::Function* callee = call->getCalledFunction();
  if (!callee) return "a call through a pointer";
  if (callee->getName().starts_with("warpsafe.") || llvm::isa<llvm::AssumeInst>(call) ||
      nvvm(*call, "cp.async.mbarrier"))
    return std::nullopt;
  if (const std::optional<StringRef> name = nvvm(*call, "")) return "the instruction `" + name->str() + "`";
  const std::string name = StringRef(llvm::demangle(callee->getName())).split('(').first.str();
  return "the call to `" + name +
         (callee->isDeclaration() ? "`, which has no body" : "`, which is recursive or too large to follow");
}

llvm::AtomicOrdering orderingOfAtomic(const llvm::Instruction& atomic) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic)) return load->getOrdering();
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&atomic)) return store->getOrdering();
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic);
  const llvm::AtomicOrdering stated =
      update ? update->getOrdering() : llvm::cast<llvm::AtomicCmpXchgInst>(atomic).getSuccessOrdering();
  return stated == llvm::AtomicOrdering::SequentiallyConsistent ? llvm::AtomicOrdering::Monotonic : stated;
}

Ordering orderingOf(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
    return orderingOfAtomic(instruction) == llvm::AtomicOrdering::Monotonic ? Ordering::None : Ordering::Fence;
  if (instruction.isAtomic() || nvvm(instruction, "membar") || nvvm(instruction, "fence")) return Ordering::Fence;
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (!call) return Ordering::None;
  if (nvvm(*call, "cp.async.commit.group")) return Ordering::CommitCopies;
  if (nvvm(*call, "cp.async.wait.group")) return Ordering::WaitForCopies;
  if (nvvm(*call, "cp.async.wait.all")) return Ordering::WaitForAllCopies;
  if (nvvm(*call, "mbarrier") || nvvm(*call, "cp.async.mbarrier") || nvvm(*call, "barrier.cluster"))
    return Ordering::BarrierObject;
  if (call->isInlineAsm())
    return llvm::any_of(std::array{"bar", "fence", "wait"},
                        [&](StringRef part) { return asmText(*call).contains(part); })
               ? Ordering::BarrierObject
               : Ordering::None;
  const llvm::Function* callee = call->getCalledFunction();
  const bool known = callee && (callee->isIntrinsic() || isLibdevice(*callee) || callee->getName() == "vprintf" ||
                                callee->getName().starts_with("warpsafe."));
  return known ? Ordering::None : Ordering::BarrierObject;
}

}  // namespace warpsafe
