#pragma once

#include <llvm/Support/Error.h>

#include <string>

#include "report/report.h"

namespace warpsafe {

/// For another process of the same program to read. Any bytes in paths and texts come through unchanged.
std::string serialize(const Report& report);
llvm::Expected<Report> deserializeReport(llvm::StringRef bytes);

}  // namespace warpsafe
