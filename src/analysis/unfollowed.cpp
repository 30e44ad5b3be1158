#include "analysis/unfollowed.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include "kernel/hidden_effects.h"
#include "kernel/memory_op.h"

namespace warpsafe {
namespace {

using Touches = HiddenEffects::Touches;

llvm::SmallVector<unsigned> buffersOf(const Objects& objects) {
  return llvm::filter_to_vector(llvm::seq(objects.size()),
                                [&](unsigned object) { return objects[object].space == Objects::Space::Shared; });
}

void markBuffers(Unfollowed& found, const Objects& objects, const llvm::Instruction& call,
                 const HiddenEffects& effects) {
  if (effects.touches == Touches::None) return;
  bool isHandedOne = false;
  for (const llvm::Value* operand : operandsOf(call)) {
    for (const unsigned object : objects.reachableFrom(operand)) {
      if (objects[object].space != Objects::Space::Shared) continue;
      found.buffers[object] = "it is handed to " + effects.what;
      isHandedOne = true;
    }
  }
  for (const unsigned buffer : buffersOf(objects)) {
    const bool isExtern = llvm::cast<llvm::GlobalValue>(objects[buffer].names.front())->hasExternalLinkage();
    if (effects.touches == Touches::EveryBuffer || (effects.touches == Touches::ExternsToo && isExtern) ||
        (effects.touches == Touches::SomeShared && !isHandedOne))
      found.buffers.try_emplace(buffer, "it may be touched by " + effects.what);
  }
}

/// As where PTX is given a bare number for a shared address, or one that was packed into fewer bits.
bool leadsToUnknownBuffer(const Objects& objects, const llvm::Instruction& access) {
  return llvm::any_of(memoryOpsOf(access), [&](const MemoryOp& op) {
    return objects.targets(op.pointer).empty() && !llvm::isa<llvm::ConstantData>(op.pointer) &&
           op.pointer->stripPointerCasts()->getType() != llvm::PointerType::getUnqual(access.getContext());
  });
}

}  // namespace

Unfollowed findUnfollowed(const KernelModel& model, const SiteFinder& sites) {
  Unfollowed found;
  for (const llvm::BasicBlock* block : model.flow.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      if (leadsToUnknownBuffer(model.objects, instruction))
        for (const unsigned buffer : buffersOf(model.objects))
          found.buffers.try_emplace(buffer, "an access has a shared address that could not be traced to any buffer");
      const std::optional<HiddenEffects> effects = hiddenEffectsOf(instruction);
      if (!effects) continue;
      const std::optional<Site> own = sites.siteOf(instruction, *effects);
      sites.forEachHiddenSite(instruction, [&](const Site& site) {
        const char* how = site == own                           ? "warpsafe cannot tell which threads meet in "
                          : site.kind == SiteKind::SharedBuffer ? "it is also used by "
                                                                : "it lies behind ";
        found.sites.try_emplace(site, how + effects->what);
      });
      markBuffers(found, model.objects, instruction, *effects);
      if (effects->mayLeave) found.everything = "threads may leave or jump in " + effects->what;
      if (own && effects->isMaskless) found.masklessCalls.push_back(&instruction);
      if (own && effects->needsWarpgroup) found.warpgroupCalls.push_back(&instruction);
    }
  }
  return found;
}

}  // namespace warpsafe
