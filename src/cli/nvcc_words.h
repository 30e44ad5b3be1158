#pragma once

#include "cli/options.h"

namespace warpsafe {

/// nvcc's command line as `parseArguments` takes it: with `-Xcompiler` in front of what nvcc would hand on to the
/// host's compiler. It refuses a flag that asks for an output which none of `options` gives.
llvm::Expected<std::vector<std::string>> normalizeNvccWords(llvm::ArrayRef<std::string> words,
                                                            llvm::ArrayRef<Option> options);

}  // namespace warpsafe
