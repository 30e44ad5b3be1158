#include "lowering/symbols.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "lowering/builder.h"
#include "lowering/shared_layout.h"

namespace warpsafe::lowering {
namespace {

using namespace llvm;

constexpr StringLiteral kAttribute = "warpsafe.symbol";
constexpr StringLiteral kExternal = "warpsafe.external";
/// Follows a variable's symbol, in that of the host's stand-in.
constexpr StringLiteral kStandIn = ".host";
/// After each variable, so that an overrun does not land in the next.
constexpr unsigned kGuardBytes = 64;
/// So that whether a vector access is misaligned depends on its offset, and not on where the linker put the variable.
constexpr Align kVariableAlignment = Align::Constant<16>();

std::string symbolFor(StringRef tag, StringRef name) { return ("warpsafe." + tag + "." + name).str(); }

bool isManaged(const GlobalVariable& variable) { return variable.getSection() == "warpsafe.managed"; }

GlobalVariable* define(Module& module, Constant* value, const Twine& name = "") {
  return new GlobalVariable(module, value->getType(), true,
                            name.isTriviallyEmpty() ? GlobalValue::PrivateLinkage : GlobalValue::ExternalLinkage, value,
                            name);
}

/// Their host code knows the stand-in by the variable's own `name`. And of a template's instances, which merge, all
/// but one have lost their symbols, so those files find it under no tag.
void shareWithOtherFiles(GlobalVariable& variable, StringRef name) {
  GlobalVariable* standIn = &variable;
  if (!isManaged(variable))
    standIn = new GlobalVariable(*variable.getParent(), variable.getValueType(), false, GlobalValue::ExternalLinkage,
                                 Constant::getNullValue(variable.getValueType()), variable.getName() + kStandIn);
  GlobalAlias::create(GlobalValue::WeakAnyLinkage, name, standIn);
  GlobalAlias::create(GlobalValue::WeakAnyLinkage, symbolFor("", name), &variable);
}

void guard(GlobalVariable& variable) {
  Module& module = *variable.getParent();
  Constant* padding = ConstantAggregateZero::get(ArrayType::get(Type::getInt8Ty(module.getContext()), kGuardBytes));
  Constant* value = variable.getInitializer();
  variable.replaceInitializer(ConstantStruct::getAnon({value, padding}));
  variable.setConstant(false);
  variable.setLinkage(GlobalValue::ExternalLinkage);
  const std::string name = variable.getName().str();
  variable.setName(variable.getAttribute(kAttribute).getValueAsString());
  if (variable.hasAttribute(kExternal)) shareWithOtherFiles(variable, name);
  variable.setSection("");
}

std::vector<CallInst*> callsOf(Module& module, StringRef name) {
  std::vector<CallInst*> calls;
  if (Function* function = module.getFunction(name))
    append_range(calls, map_range(function->users(), CastTo<CallInst>));
  return calls;
}

}  // namespace

void tagDeviceSymbols(Module& module, StringRef tag, bool relocatable) {
  for (Function& function : module) {
    if (!isKernel(function)) continue;
    function.addFnAttr(kAttribute, symbolFor(tag, function.getName()));
    if (!relocatable || !function.hasComdat()) continue;
    // Clang lets a static kernel merge with its namesakes, as if it were a template's.
    function.setComdat(nullptr);
    function.setLinkage(GlobalValue::InternalLinkage);
    appendToUsed(module, &function);
  }
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.isExternallyInitialized() || variable.isDeclaration()) continue;
    variable.addAttribute(kAttribute, symbolFor(tag, variable.getName()));
    if (relocatable && !variable.hasLocalLinkage()) variable.addAttribute(kExternal);
  }
}

std::string symbolOf(const Function& kernel) { return kernel.getFnAttribute(kAttribute).getValueAsString().str(); }

void exportDeviceSymbols(Module& module, const rt::Program& program,
                         ArrayRef<std::pair<std::string, Function*>> entries) {
  Builder builder(module.getContext());
  SmallVector<Constant*> spans;
  // Gathered first, since stand-ins join them.
  const SmallVector<GlobalVariable*> variables(make_pointer_range(module.globals()));
  for (GlobalVariable& variable : make_pointee_range(variables)) {
    if (isSharedVariable(&variable) || variable.isDeclaration()) continue;
    Constant* begin = ConstantExpr::getPtrToInt(&variable, builder.getInt64Ty());
    spans.append({begin, ConstantExpr::getAdd(begin, builder.getInt64(module.getDataLayout().getTypeAllocSize(
                                                         variable.getValueType())))});
    // Merged with the tail of another string, a constant would hide that one from the runtime.
    variable.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    variable.setAlignment(std::max(module.getDataLayout().getPreferredAlign(&variable), kVariableAlignment));
    if (variable.hasAttribute(kAttribute)) guard(variable);
  }
  std::string bytes;
  archive::write(bytes, program);
  Constant* image = define(
      module,
      ConstantStruct::getAnon(
          {define(module, ConstantDataArray::getString(module.getContext(), bytes)), builder.getInt64(bytes.size()),
           define(module, ConstantArray::get(ArrayType::get(builder.getInt64Ty(), spans.size()), spans)),
           builder.getInt64(spans.size() / 2)}));
  for (const auto& [index, entry] : enumerate(entries))
    define(module, ConstantStruct::getAnon({image, builder.getInt64(index), entry.second}), entry.first);
}

void importDeviceSymbols(Module& host, StringRef tag) {
  const auto nameAt = [](const CallInst& call) {
    StringRef name;
    getConstantStringInfo(call.getArgOperand(2), name);
    return name;
  };
  const auto imported = [&](const std::string& symbol) {
    return new GlobalVariable(host, Type::getInt8Ty(host.getContext()), false, GlobalValue::ExternalWeakLinkage,
                              nullptr, symbol);
  };
  for (CallInst* call : callsOf(host, "__cudaRegisterFunction"))
    call->setArgOperand(2, imported(symbolFor(tag, nameAt(*call))));
  for (CallInst* call : callsOf(host, "__cudaRegisterVar")) {
    auto* standIn = cast<GlobalVariable>(call->getArgOperand(1));
    if (standIn->isDeclaration()) {
      call->eraseFromParent();  // The file that defines it registers it.
      continue;
    }
    const std::string symbol = symbolFor(tag, nameAt(*call));
    call->setArgOperand(3, imported(symbolFor("", nameAt(*call))));
    call->setArgOperand(2, isManaged(*standIn) ? standIn : imported(symbol));
    // A definition on the device's side overrides this one.
    standIn->setName(isManaged(*standIn) ? symbol : symbol + kStandIn.str());
    standIn->setLinkage(GlobalValue::WeakAnyLinkage);
    standIn->setComdat(nullptr);
    standIn->setConstant(false);
    standIn->setSection("");
  }
}

}  // namespace warpsafe::lowering
