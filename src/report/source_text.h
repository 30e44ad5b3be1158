#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/MemoryBuffer.h>

#include <optional>
#include <string>

#include "report/finding.h"

namespace warpsafe {

/// A line of source, cut round the token that a location points at.
struct SourceLine {
  llvm::StringRef before;
  llvm::StringRef token;
  llvm::StringRef after;
};

/// The files that a report quotes, each read once.
class SourceText {
 public:
  /// With no byte-order mark and no line end. Nothing if the file or the line is gone.
  std::optional<SourceLine> lineAt(const Location& at);

 private:
  struct File {
    std::unique_ptr<llvm::MemoryBuffer> buffer;
    std::vector<llvm::StringRef> lines;
  };

  llvm::StringMap<File> files_;
};

/// Valid UTF-8 that cannot steer a terminal: tabs become spaces, and stray bytes and control characters U+FFFD.
std::string printable(llvm::StringRef text);

}  // namespace warpsafe
