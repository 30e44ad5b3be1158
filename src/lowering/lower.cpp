#include "lowering/lower.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/Local.h>

#include "kernel/instance.h"
#include "kernel/sync_op.h"
#include "lowering/accesses.h"
#include "lowering/backend.h"
#include "lowering/fast_paths.h"
#include "lowering/gpu_limits.h"
#include "lowering/maskless.h"
#include "lowering/portable.h"
#include "lowering/prepare.h"
#include "lowering/profile.h"
#include "lowering/relayed_stores.h"
#include "lowering/resumable.h"
#include "lowering/shared_layout.h"
#include "lowering/symbols.h"
#include "report/paths.h"

namespace warpsafe::lowering {
namespace {

using namespace llvm;

constexpr unsigned kMaxInstructions = 200'000;

/// Short, since compile time counts too. With checks and waits as opaque calls, the heavier passes find little.
constexpr StringLiteral kOptimize =
    "always-inline,globaldce,function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop-mssa(loop-rotate,licm),loop(indvars),sroa,early-cse,instcombine<no-verify-fixpoint>,adce,simplifycfg,lcssa),"
    "globaldce";
constexpr StringLiteral kTidy = "function(early-cse,adce),globaldce";

rt::Kernel describe(const Function& kernel) {
  rt::Kernel described{
      .name = kernel.getName().str(), .symbol = kernel.getName().str(), .maxThreads = launchBound(kernel)};
  if (const DISubprogram* source = kernel.getSubprogram()) {
    described.name = source->getName();
    described.at = {absolutePath(source->getFilename()), source->getLine(), 1};
  }
  return described;
}

bool isLibraryKernel(Function& kernel, const SourceMap& sources) {
  return !sources.isUserCode(kernel) && none_of(instructions(kernel), [&](const Instruction& each) {
    return (syncOpOf(each) || any_of(each.operand_values(), isSharedVariable)) && sources.locate(each);
  });
}

void watchForTimeout(ArrayRef<Instruction*> backEdges, Tables& tables) {
  for (Instruction* edge : backEdges) {
    Builder builder(edge);
    Value* flag = builder.ofBlock(builder.getPtrTy(), offsetof(rt::Context, expired));
    builder.seldomIf(builder.CreateIsNotNull(builder.CreateLoad(builder.getInt8Ty(), flag, /*isVolatile=*/true)));
    builder.hook("warpsafeExpired", {builder.getInt32(tables.addSite(*edge))});
  }
}

/// Its blocks would otherwise run as clusters of one, and compute something else.
void refuseClusters(Function& kernel, Tables& tables) {
  const StringRef shape = kernel.getFnAttribute("nvvm.cluster_dim").getValueAsString();
  if (shape.empty() || shape == "1,1,1") return;
  Builder builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  tables.program.sites.push_back({.text = "a kernel with thread block clusters"});
  builder.hook("warpsafeUnsupported", {builder.getInt32(tables.program.sites.size() - 1)});
}

/// `kernel` is null for any other function.
void instrument(Function& function, rt::Kernel* kernel, bool othersOrder, SharedLayout& layout, Tables& tables) {
  layout.place(function, kernel);
  const bool checked = !kernel || !kernel->isLibrary;
  // Order matters to shared memory, and to who may arrive at a named barrier.
  const bool ordering = checked && (othersOrder || ordersThroughMemory(function)) &&
                        (!kernel || !kernel->variables.empty() || synchronizesInPart(function));
  if (kernel) {
    kernel->partialOrder = ordering || synchronizesInPart(function);
    copyChangedArguments(function);
    refuseClusters(function, tables);
  }

  const Flow flow(function);
  const Steering steering(function);
  const Polls polls = checked ? findPolls(function, flow, steering) : Polls();
  const std::vector<Instruction*> original = gather(function);
  Taint taint(function, tables);
  std::vector<Instruction*> backEdges;
  if (tables.program.timeoutMilliseconds != 0)
    for (const Loop* loop : loopsOf(function, flow)) backEdges.push_back(&backEdgeOf(*loop));
  std::vector<Stop> stops;
  std::vector<Value*> counters;
  if (kernel) {
    // A profile's stops stand ahead of instructions that the others replace, so they come first.
    if (tables.program.profile && checked) stops = addProfileStops(function, flow, steering, tables);
    append_range(stops, findStops(function, flow, steering, tables));
    counters = locateStops(function, stops, flow, *kernel, tables);
  }
  const RelayedStores relayed(function, steering, checked ? ArrayRef(stops) : ArrayRef<Stop>(), tables);
  const std::vector<WeakVH> handles(original.begin(), original.end());
  instrumentStops(stops, counters, taint, tables);
  std::vector<Instruction*> survivors;
  for (const WeakVH& handle : handles)
    if (handle) survivors.push_back(cast<Instruction>(handle));
  relayed.describe(instrumentAccesses(survivors, {steering, polls, ordering}, taint, tables), tables);
  reportMaskless(function, tables);
  if (kernel) layout.chooseGrains(function, *kernel);
  if (checked) taint.instrument();
  watchForTimeout(backEdges, tables);
  layout.rewrite(function);
  defineArithmetic(function);
}

/// Whether threads wait only at block barriers. An atomic load must not be taken for a slot's first plain read.
bool runsInRankOrder(Function& kernel, const Tables& tables) {
  return none_of(instructions(kernel), [&](const Instruction& each) {
    if (calleeName(each) != kWait) return isa<LoadInst>(each) && each.isAtomic();
    const rt::Site& site = tables.program.sites[cast<ConstantInt>(each.getOperand(0))->getZExtValue()];
    return site.role != rt::Role::Sync || site.sync >= SyncKind::BarrierArrive;
  });
}

/// A virtual table may name a function that has no body.
void trapMissingFunctions(Module& module) {
  for (Function& function : module) {
    if (!function.isDeclaration() || function.isIntrinsic() || function.getName().starts_with("warpsafe")) continue;
    Builder builder(BasicBlock::Create(module.getContext(), "", &function));
    builder.call("warpsafeTrap", builder.getVoidTy(), {});
    builder.CreateUnreachable();
    function.setLinkage(GlobalValue::InternalLinkage);
    function.setCallingConv(CallingConv::C);
  }
}

std::vector<Function*> definitions(Module& module) {
  std::vector<Function*> found;
  for (Function& function : module)
    if (!function.isDeclaration()) found.push_back(&function);
  return found;
}

}  // namespace

Expected<std::string> lowerDevice(DeviceCode& code, const Options& options) {
  Module& module = *code.module;
  const SourceMap sources(code.userFiles);
  Tables tables(sources);
  rt::Program& program = tables.program;
  program.architecture = options.architecture;
  program.timeoutMilliseconds = options.timeoutMilliseconds;
  program.profile = options.profile;
  DenseMap<const Function*, rt::Kernel*> described;
  std::vector<Function*> kernels = definitions(module);
  erase_if(kernels, [](const Function* each) { return !isKernel(*each); });
  program.kernels.reserve(kernels.size());
  for (Function* kernel : kernels) described[kernel] = &program.kernels.emplace_back(describe(*kernel));

  prepare(module, sources);
  for (const Function& function : module)
    if (options.limited && function.getInstructionCount() > kMaxInstructions)
      return createStringError("`" + demangle(function.getName()) + "` comes to more than " + Twine(kMaxInstructions) +
                               " instructions once its calls are inlined; --no-limits goes on regardless");
  if (Error error = checkGpuLimits(module, options.architecture)) return error;
  SharedLayout layout(module, tables);
  const bool othersOrder = any_of(module, [](Function& each) { return !isKernel(each) && ordersThroughMemory(each); });
  for (Function* kernel : kernels) described[kernel]->isLibrary = isLibraryKernel(*kernel, sources);
  for (Function* function : definitions(module))
    instrument(*function, described.lookup(function), othersOrder, layout, tables);
  if (Error error = linkLibdevice(module, options.libdevice)) return error;
  for (Function* function : definitions(module)) makePortable(*function, tables);
  if (program.sites.size() > rt::kMaxSites) return createStringError("the file has too much device code; split it up");
  trapMissingFunctions(module);
  StripDebugInfo(module);
  retargetToHost(module);
  runPasses(module, kOptimize);

  std::vector<std::pair<std::string, Function*>> entries;
  for (Function* function : definitions(module)) {
    if (isKernel(*function)) continue;
    Frame frame = Frame::ask(*function);
    frame.bind(*function);
    addFastPaths(*function, frame, nullptr, false, tables);
  }
  for (const auto [kernel, description] : zip(kernels, program.kernels)) {
    std::string symbol = symbolOf(*kernel);
    const bool inRankOrder = runsInRankOrder(*kernel, tables);
    auto [entry, frame] = makeResumable(*kernel, description);
    frame.bind(*entry);
    addFastPaths(*entry, frame, &description, inRankOrder, tables);
    frame.announceThread(*entry);
    removeUnreachableBlocks(*entry);
    entries.emplace_back(std::move(symbol), entry);
  }
  exportDeviceSymbols(module, program, entries);
  runPasses(module, kTidy);
  return emitObject(module, 2);
}

Expected<std::string> lowerHost(Module& module, StringRef tag, unsigned optimization) {
  importDeviceSymbols(module, tag);
  // A stream for each host thread changes nothing where every call finishes before it returns.
  for (Function& function : make_early_inc_range(module)) {
    StringRef name = function.getName();
    if (!name.starts_with("cuda") || !function.isDeclaration() ||
        !(name.consume_back("_ptsz") || name.consume_back("_ptds")))
      continue;
    function.replaceAllUsesWith(module.getOrInsertFunction(name, function.getFunctionType()).getCallee());
    function.eraseFromParent();
  }
  runPasses(module, "default<O" + std::to_string(optimization) + ">");
  return emitObject(module, optimization);
}

}  // namespace warpsafe::lowering
