#include "analysis/check.h"

namespace warpsafe {

Report checkDeviceCode(DeviceCode& code, const CheckOptions& /*options*/) {
  Report report;
  for (const llvm::Function& function : *code.module)
    report.kernels += !function.isDeclaration() && function.getCallingConv() == llvm::CallingConv::PTX_Kernel;
  return report;
}

}  // namespace warpsafe
