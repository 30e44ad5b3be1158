#pragma once

#include "cli/build_options.h"

namespace warpsafe {

/// nvcc's -M flags, which list a source's headers as a rule for make.
class DependencyFile {
 public:
  std::vector<Option> options();

  HeaderList list() const { return list_; }
  /// Whether the rule is all that is to be written.
  bool isAll() const { return list_ != HeaderList::None && !compiles_; }

  /// Does nothing unless it is wanted. `output` is the value of -o, if any.
  llvm::Error write(llvm::StringRef source, llvm::ArrayRef<std::string> headers, llvm::StringRef output,
                    llvm::StringRef folder) const;

 private:
  HeaderList list_ = HeaderList::None;
  bool compiles_ = false;
  bool phonyTargets_ = false;
  std::string file_;
  std::string target_;
};

}  // namespace warpsafe
