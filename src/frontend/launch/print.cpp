#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/IR/Verifier.h>

#include "frontend/launch/launches.h"

namespace warpsafe {

void printLaunches(llvm::ArrayRef<Launch> launches, llvm::raw_ostream& out) {
  if (launches.empty()) return;
  llvm::buffer_ostream stream(out);
  llvm::ModuleSlotTracker slots(launches.front().setup->getParent(), false);
  for (const Launch& launch : launches) {
    stream << "; " << llvm::demangle(launch.kernel->getName()) << " at line " << launch.at.line << "\n";
    launch.setup->Value::print(stream, slots);
    if (llvm::verifyFunction(*launch.setup, &out)) llvm::reportFatalInternalError("a launch's setup is not valid IR");
  }
}

}  // namespace warpsafe
