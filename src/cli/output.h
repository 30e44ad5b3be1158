#pragma once

#include <string>
#include <vector>

#include "cli/options.h"
#include "report/render.h"

namespace warpsafe {

/// How a report is written, and where to.
struct Output {
  RenderOptions render;
  std::string path;

  /// --format, --output and --notes, which fill this in.
  std::vector<Option> options();
  /// Writes to `path`, or if there is none to `standard`.
  llvm::Error write(const Report& report, llvm::raw_fd_ostream& standard) const;
};

/// On standard error. `message` may have several lines.
void printError(const llvm::Twine& message);

}  // namespace warpsafe
