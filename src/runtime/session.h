#pragma once

#include <llvm/ADT/Twine.h>

#include "runtime/detect/fault_log.h"
#include "runtime/detect/profile.h"

/// What the program's run comes to. The report is written when the program ends, however it ends.
namespace warpsafe::rt {

/// Whatever `log` holds when the program ends goes into the report. It must live that long.
void watch(const FaultLog& log);
/// Empties `log` into the report.
void recordFaults(FaultLog& log);
void recordProfile(Profile& profile);

/// Prints an error, writes the report and ends the program.
[[noreturn]] void stopProgram(const llvm::Twine& message, int status);
/// Stops with status 2, since `feature` is not supported.
[[noreturn]] void refuse(const llvm::Twine& feature);

}  // namespace warpsafe::rt
