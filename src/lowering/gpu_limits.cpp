#include "lowering/gpu_limits.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>

#include "lowering/builder.h"
#include "lowering/prepare.h"

namespace warpsafe::lowering {
namespace {

using namespace llvm;

constexpr uint64_t kConstantBytes = 64 << 10;

uint64_t sizeOf(const GlobalVariable& variable) {
  return variable.isDeclaration() ? 0 : variable.getDataLayout().getTypeAllocSize(variable.getValueType());
}

/// Code for one architecture alone, such as sm_90a, may declare all that a block of it can have.
uint64_t sharedLimit(const Function& kernel, unsigned architecture) {
  if (!kernel.getFnAttribute("target-cpu").getValueAsString().ends_with("a")) return 48 << 10;
  return (architecture >= 120 ? 99 : 227) << 10;
}

/// nvcc drops a variable that is only written.
bool mayBeRead(const GlobalVariable& variable) {
  GlobalStatus status;
  return GlobalStatus::analyzeGlobal(&variable, status) || status.IsLoaded;
}

uint64_t staticSharedBytes(const Function& kernel) {
  SmallSetVector<const Value*, 16> reached;
  reached.insert(&kernel);
  const auto addConstants = [&](const User& user) {
    reached.insert_range(make_filter_range(user.operand_values(), IsaPred<GlobalObject, ConstantExpr>));
  };
  uint64_t bytes = 0;
  for (size_t index = 0; index < reached.size(); ++index) {
    const Value* each = reached[index];
    if (const auto* function = dyn_cast<Function>(each)) for_each(instructions(*function), addConstants);
    if (const auto* expression = dyn_cast<ConstantExpr>(each)) addConstants(*expression);
    if (isSharedVariable(each) && each->getName() != kReservedShared && mayBeRead(*cast<GlobalVariable>(each)))
      bytes += sizeOf(*cast<GlobalVariable>(each));
  }
  return bytes;
}

}  // namespace

Error checkGpuLimits(Module& module, unsigned architecture) {
  for (const Function& kernel : make_filter_range(module, isKernel))
    if (const uint64_t bytes = staticSharedBytes(kernel); bytes > sharedLimit(kernel, architecture))
      return createStringError(
          formatv("`{0}` has {1} bytes of static shared memory, and a GPU allows {2}; more must "
                  "be dynamic (`extern __shared__`)",
                  demangle(kernel.getName()), bytes, sharedLimit(kernel, architecture)));
  uint64_t bytes = 0;
  for (const GlobalVariable& variable : module.globals())
    if (variable.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_CONST && variable.isExternallyInitialized() &&
        !variable.use_empty())
      bytes += sizeOf(variable);
  if (bytes <= kConstantBytes) return Error::success();
  return createStringError(
      formatv("the `__constant__` variables come to {0} bytes, and a GPU allows {1}", bytes, kConstantBytes));
}

}  // namespace warpsafe::lowering
