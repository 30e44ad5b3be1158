#include "analysis/site_finder.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

#include "kernel/gpu_meaning.h"
#include "kernel/memory_op.h"

namespace warpsafe {
namespace {

/// The variable that an operand names, through any constant casts and offsets.
const llvm::Value* variableIn(const llvm::Value* operand) {
  while (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(operand)) operand = expression->getOperand(0);
  return llvm::isa<llvm::GlobalVariable>(operand) ? operand : nullptr;
}

}  // namespace

SiteFinder::Contents SiteFinder::scan(const llvm::Function& function) {
  // Within a recursion, the answer so far is the cautious one.
  if (const auto [known, fresh] = contents_.try_emplace(&function, Contents{true, true}); !fresh) return known->second;
  Contents found;
  for (const llvm::Instruction& instruction : instructions(function)) {
    for (const llvm::Value* operand : instruction.operand_values()) {
      const llvm::Value* variable = variableIn(operand);
      const auto known = variable ? code_.sharedVariables.find(variable->getName()) : code_.sharedVariables.end();
      if (known != code_.sharedVariables.end())
        (known->second.declarations.empty() ? found.hasLibraryBuffer : found.hasSite) = true;
    }
    found.hasSite |= copiesSharedAddresses(instruction);
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (!call) continue;
    if (const llvm::Function* callee = call->getCalledFunction(); callee && !callee->isDeclaration()) {
      const Contents inner = scan(*callee);
      found = {found.synchronizes || inner.synchronizes, found.hasSite || inner.hasSite,
               found.hasLibraryBuffer || inner.hasLibraryBuffer, found.lendsToUser || inner.lendsToUser};
    } else {
      const std::optional<HiddenEffects> effects = hiddenEffectsOf(*call);
      found.synchronizes |= syncOpOf(*call) || call->isIndirectCall() || (effects && effects->site());
    }
  }
  const bool isUsers = sources_.isUserCode(function);
  found.lendsToUser |= isUsers && llvm::any_of(function.args(), [](const llvm::Argument& each) {
                         return each.getType()->isPointerTy() && each.getName() != "this";
                       });
  found.hasSite |= (isUsers && found.synchronizes) || (found.hasLibraryBuffer && (isUsers || found.lendsToUser));
  return contents_[&function] = found;
}

std::optional<Site> SiteFinder::siteOf(const SyncOp& op) const {
  std::optional<Location> at = op.kind == SyncKind::ActiveMask ? std::nullopt : sources_.locate(*op.call);
  return at ? std::optional<Site>({op.isBarrier() ? SiteKind::Barrier : SiteKind::WarpCall, std::move(*at)})
            : std::nullopt;
}

std::optional<Site> SiteFinder::siteOf(const llvm::Instruction& call, const HiddenEffects& effects) const {
  std::optional<Location> at = effects.site() ? sources_.locate(call) : std::nullopt;
  return at ? std::optional<Site>({*effects.site(), std::move(*at)}) : std::nullopt;
}

/// Every kernel may declare `extern __shared__` under the same name, so a use takes the nearest declaration above it.
std::optional<Site> SiteFinder::siteOf(const llvm::Value& variable, const llvm::Instruction& user) const {
  const auto known = code_.sharedVariables.find(variable.getName());
  if (known == code_.sharedVariables.end() || known->second.declarations.empty()) return std::nullopt;
  const std::vector<Location>& declarations = known->second.declarations;
  const Location* nearest = &declarations.front();
  unsigned distance = UINT_MAX;
  for (const Location& use : declarations.size() > 1 ? sources_.chain(user) : std::vector<Location>()) {
    for (const Location& declaration : declarations) {
      if (declaration.file != use.file || declaration.line > use.line || use.line - declaration.line >= distance)
        continue;
      nearest = &declaration;
      distance = use.line - declaration.line;
    }
  }
  return Site{SiteKind::SharedBuffer, *nearest};
}

std::vector<Site> SiteFinder::sitesOf(const KernelModel& model, unsigned buffer) const {
  std::vector<Site> sites;
  auto names = model.objects[buffer].names;
  for (const llvm::BasicBlock* block : model.flow.blocks()) {
    for (const llvm::Instruction& user : *block) {
      for (const llvm::Value* operand : user.operand_values()) {
        const auto* name = llvm::find(names, variableIn(operand));
        if (name == names.end()) continue;
        if (const std::optional<Site> site = siteOf(**name, user)) sites.push_back(*site);
        names.erase(name);
        if (names.empty() && !sites.empty()) return sites;
      }
    }
  }
  if (!sites.empty()) return sites;
  const auto touchesIt = [&](const llvm::Value* operand) {
    return llvm::is_contained(model.objects.targets(operand), buffer);
  };
  for (const llvm::BasicBlock* block : model.flow.blocks())
    for (const llvm::Instruction& access : *block)
      if (access.mayReadOrWriteMemory() && llvm::any_of(access.operand_values(), touchesIt))
        if (std::optional<Location> at = sources_.locate(access)) return {{SiteKind::SharedBuffer, std::move(*at)}};
  return {};
}

void SiteFinder::forEachSite(const llvm::Function& function, llvm::function_ref<void(const Site&)> visit) const {
  llvm::DenseSet<const llvm::Function*> seen{&function};
  for (const llvm::Instruction& instruction : instructions(function)) walk(instruction, visit, seen);
}

void SiteFinder::forEachHiddenSite(const llvm::Instruction& call, llvm::function_ref<void(const Site&)> visit) const {
  llvm::DenseSet<const llvm::Function*> seen;
  walk(call, visit, seen);
}

void SiteFinder::forEachHiddenInstruction(const llvm::Instruction& call,
                                          llvm::function_ref<void(const llvm::Instruction&)> visit) const {
  llvm::DenseSet<const llvm::Function*> seen;
  walk(call, [](const Site&) {}, seen);
  for (const llvm::Function* callee : seen) llvm::for_each(instructions(*callee), visit);
}

void SiteFinder::walk(const llvm::Instruction& instruction, llvm::function_ref<void(const Site&)> visit,
                      llvm::DenseSet<const llvm::Function*>& seen) const {
  const auto add = [&](const std::optional<Site>& site) {
    if (site) visit(*site);
  };
  for (const llvm::Value* operand : instruction.operand_values())
    if (const llvm::Value* variable = variableIn(operand); variable && !seen.empty())
      add(siteOf(*variable, instruction));
  if (const std::optional<SyncOp> op = syncOpOf(instruction)) return add(siteOf(*op));
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (!call) return;
  if (const std::optional<HiddenEffects> effects = hiddenEffectsOf(*call)) add(siteOf(*call, *effects));
  if (call->isInlineAsm()) return;
  const auto enter = [&](const llvm::Function& callee) {
    if (!isKernel(callee) && seen.insert(&callee).second)
      for (const llvm::Instruction& each : instructions(callee)) walk(each, visit, seen);
  };
  if (call->getCalledFunction()) return enter(*call->getCalledFunction());
  for (const llvm::Function& callee : *code_.module)
    if (callee.getFunctionType() == call->getFunctionType() && callee.hasAddressTaken()) enter(callee);
}

}  // namespace warpsafe
